// Bench times a maestro binary in throwaway homes, and prints Markdown tables of each figure
// beside its target. A missed target is only reported; a command that fails ends the run.
//
//	go run ./scripts/bench bin/maestro [-quick] [section...]
//
// Run it from the top of the checkout, on a quiet machine. -quick shrinks every size, to show
// that the sections work, and judges nothing.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"maestro/scripts/rig"
)

type section struct {
	name, title string
	run         func(*bench)
	linuxOnly   bool
}

var sections = []section{
	{"ops", "Operations beside an empty Go program", (*bench).ops, false},
	{"beads", "Operations beside Beads", (*bench).beads, false},
	{"cost", "What a job costs in model requests", (*bench).cost, false},
	{"start", "Starting a team", (*bench).start, false},
	{"wake", "Waking a Peer", (*bench).wake, true},
	{"worktree", "Worktrees", (*bench).worktree, false},
	{"check", "A check", (*bench).teamCheck, false},
	{"store", "A large store", (*bench).store, false},
	{"callers", "Many callers at once", (*bench).callers, false},
	{"teams", "Many teams", (*bench).teams, true},
	{"idle", "One idle team", (*bench).idle, true},
	{"counting", "Counting tokens", (*bench).counting, false},
	{"leaks", "Long runs", (*bench).leaks, true},
	{"growth", "Ten times the input", (*bench).growth, false},
}

// A bench is one run.
type bench struct {
	rig.T
	report
	binary, empty string
	worlds        []*rig.World // of the running section
}

func main() {
	chosen := slices.Clone(os.Args[1:])
	quick := slices.Contains(chosen, "-quick")
	chosen = slices.DeleteFunc(chosen, func(arg string) bool { return arg == "-quick" })
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	if len(chosen) == 0 || slices.ContainsFunc(chosen[1:], func(name string) bool { return !slices.Contains(names, name) }) {
		fmt.Fprintln(os.Stderr, "usage: bench <path of maestro> [-quick] [section...]\nsections:", names)
		os.Exit(2)
	}
	if len(chosen) > 1 {
		names = chosen[1:]
	}
	err := isolate()
	if err == nil {
		err = rig.Run(func(t rig.T) { (&bench{T: t, report: report{quick: quick}, binary: chosen[0]}).run(names) })
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// isolate runs this program again with loopback as its only network, since it may start real tools.
func isolate() error {
	const script, marker = "scripts/rig/isolate.sh", "BENCH_ISOLATED"
	if os.Getenv(marker) != "" {
		return nil
	}
	self, err := os.Executable()
	if err == nil {
		err = syscall.Exec(script, append([]string{script, self}, os.Args[1:]...), append(os.Environ(), marker+"=1"))
	}
	return fmt.Errorf("%s: %w", script, err)
}

func (b *bench) run(names []string) {
	fmt.Printf("# Maestro benchmarks\n\n%s\n\n", hardware())
	fmt.Println("Times are medians of whole processes. Unless a table says otherwise, Herdr is the stand-in and the harnesses are fakes.")
	b.buildEmpty()
	began := time.Now()
	for _, s := range sections {
		if !slices.Contains(names, s.name) {
			continue
		}
		fmt.Printf("\n## %s (`%s`)\n", s.title, s.name)
		at := time.Now()
		if s.linuxOnly && runtime.GOOS != "linux" {
			b.lacks("Linux")
		} else {
			s.run(b)
		}
		b.closeWorlds()
		fmt.Printf("\nThis section took %.0f s.\n", time.Since(at).Seconds())
	}
	fmt.Printf("\n## In all\n\n%d met, %d missed, %d not judged, in %.0f s.\n", b.met, b.missed, b.unjudged, time.Since(began).Seconds())
}

func (b *bench) buildEmpty() {
	dir, err := os.MkdirTemp("/var/tmp", "bench")
	b.check(err)
	b.Cleanup(func() { _ = os.RemoveAll(dir) })
	built := filepath.Join(dir, "built")
	b.empty = filepath.Join(dir, "empty")
	// The rig copies maestro too, and how a file was written can change how fast it loads.
	b.must(exec.Command("go", "build", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", built, "maestro/scripts/bench/empty"))
	b.must(exec.Command("cp", built, b.empty))
}

func (b *bench) check(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

// size returns the full size of something, or the small one in a quick run.
func (b *bench) size(full, small int) int {
	if b.quick {
		return small
	}
	return full
}

func onPath(programs ...string) bool {
	return !slices.ContainsFunc(programs, func(name string) bool {
		_, err := exec.LookPath(name)
		return err != nil
	})
}
