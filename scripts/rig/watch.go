package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"maestro/scripts/rig/harness"
)

// Wait waits for a condition, which what names: "the Lead to take w1".
func (w *World) Wait(what string, condition func() bool) {
	w.t.Helper()
	if !within(w.Patience, condition) {
		w.Fatalf("waited %v for %s", w.Patience, what)
	}
}

func within(limit time.Duration, condition func() bool) bool {
	for start := time.Now(); !condition(); time.Sleep(min(5*time.Millisecond+time.Since(start)/10, 200*time.Millisecond)) {
		if time.Since(start) > limit {
			return false
		}
	}
	return true
}

// Fatalf ends the test with the message and a Dump.
func (w *World) Fatalf(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s\n%s", fmt.Sprintf(format, args...), w.Dump())
}

// Dump shows the end of every pane's screen, of the model's log and of the plugin's.
func (w *World) Dump() string {
	var dump, steps strings.Builder
	snapshot, err := w.Client.Snapshot()
	if err != nil {
		fmt.Fprintln(&dump, err)
	}
	for _, p := range snapshot.Panes {
		fmt.Fprintf(&dump, "--- pane %s %q: %s %s %s\n%s", p.ID, p.Label, p.Name, p.Agent, p.Status, tail(w.Pane(p.ID).Screen(), 16))
	}
	for _, e := range w.Model.Log() {
		for _, step := range e.New {
			if step.Command != "" {
				fmt.Fprintf(&steps, "%s %s $ %.160q exit %d %.200q\n", e.At.Format("05.000"), e.Seat, step.Command, step.Exit, step.Output)
			} else if step.Prompt != "" {
				fmt.Fprintf(&steps, "%s %s < %.300q\n", e.At.Format("05.000"), e.Seat, step.Prompt)
			}
		}
	}
	fmt.Fprintf(&dump, "--- model\n%s--- plugin.log\n%s", tail(steps.String(), 30), tail(w.Read("maestro/.maestro/plugin.log"), 30))
	return dump.String()
}

func tail(text string, n int) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \r\n"); line != "" {
			lines = append(lines, line+"\n")
		}
	}
	return strings.Join(lines[max(0, len(lines)-n):], "")
}

// Processes returns, by id, the command line of each living process that this world has
// started: one that runs a program in its folder, or (where /proc tells) has its environment.
// The home counts too, since the plugin process passes little else on to its children.
func (w *World) Processes() map[int]string {
	found := map[int]string{}
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			dir := filepath.Join("/proc", entry.Name())
			program, _ := os.Readlink(filepath.Join(dir, "exe"))
			env := strings.Split(w.Read(filepath.Join(dir, "environ")), "\x00")
			inherits := slices.Contains(env, harness.DirVariable+"="+w.Dir) || slices.Contains(env, "HOME="+w.Home)
			if inherits || strings.HasPrefix(program, w.Dir+"/") {
				found[pid] = strings.ReplaceAll(w.Read(filepath.Join(dir, "cmdline")), "\x00", " ")
			}
		}
	}
	if err != nil {
		listing, _ := exec.Command("ps", "-xww", "-o", "pid=,command=").Output()
		for line := range strings.Lines(string(listing)) {
			id, command, _ := strings.Cut(strings.TrimSpace(line), " ")
			if pid, err := strconv.Atoi(id); err == nil && strings.HasPrefix(command, w.Dir+"/") {
				found[pid] = command
			}
		}
	}
	return found
}

// Close ends the world's processes and removes its files, unless $RIG_KEEP is set. A race
// report, or a process that ignores SIGTERM, fails the test.
func (w *World) Close() {
	w.closed.Do(func() {
		if w.Server != nil {
			w.Server.Close()
		}
		if w.Model != nil {
			w.Model.Close()
		}
		if !w.endProcesses(syscall.SIGTERM) {
			w.t.Errorf("still there after SIGTERM: %v", w.Processes())
			w.endProcesses(syscall.SIGKILL)
		}
		reports, _ := filepath.Glob(filepath.Join(w.Dir, "race", "*"))
		for _, report := range reports {
			w.t.Errorf("a process of this world reported a race:\n%s", w.Read(report))
		}
		if os.Getenv("RIG_KEEP") != "" {
			fmt.Fprintln(os.Stderr, "rig: kept", w.Dir)
		} else if err := os.RemoveAll(w.Dir); err != nil {
			w.t.Errorf("%v", err)
		}
	})
}

// endProcesses goes on looking, since a hook that outlives Herdr may yet start a plugin process.
func (w *World) endProcesses(signal syscall.Signal) bool {
	return within(time.Minute, func() bool {
		left := w.Processes()
		if len(left) == 0 {
			left = w.Processes() // one look misses a child whose parent starts it and ends meanwhile
		}
		for pid := range left {
			_ = syscall.Kill(pid, signal)
		}
		return len(left) == 0
	})
}

// KeptAwake names each process that would keep the machine awake.
func (w *World) KeptAwake() []string {
	marks, _ := filepath.Glob(filepath.Join(w.Dir, "awake-*"))
	return marks
}
