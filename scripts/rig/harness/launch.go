// Package harness is what runs under the names claude and codex in a rig's world. It records
// the launch, and then becomes the real harness or plays a fake one.
//
// The fake answers to the keys of the real ones: /model opens a menu, ! shell mode and Ctrl+R
// a search, Esc leaves them or interrupts, Ctrl+U drops a draft; /clear, /compact and /exit work.
// The fake Claude has a link, which /hang-up silences and /dial opens again.
package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"maestro/scripts/rig/model"
)

// The variables through which a world speaks to its harnesses.
const (
	DirVariable    = "RIG_DIR"    // holds launches/, real/<harness> and broken/<harness>
	LaunchVariable = "RIG_LAUNCH" // the value of model.LaunchHeader, for Codex's config to send
)

// A Launch is one start of a harness.
type Launch struct {
	Harness   string
	Args, Env []string
	Dir       string
	PID       int
	At        time.Time
}

// Getenv returns a variable of the launch.
func (l Launch) Getenv(name string) string {
	for _, pair := range l.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Launches returns all that a world has seen, oldest first.
func Launches(dir string) []Launch {
	var launches []Launch
	files, _ := filepath.Glob(filepath.Join(dir, "launches", "*.json"))
	for _, file := range files {
		var l Launch
		if data, _ := os.ReadFile(file); json.Unmarshal(data, &l) == nil {
			launches = append(launches, l)
		}
	}
	return launches
}

// Main runs the harness of that name.
func Main(name string, args []string) error {
	dir, line := os.Getenv(DirVariable), parseLine(name, args)
	cwd, _ := os.Getwd()
	isServer := len(args) > 0 && args[0] == "app-server" // a linked Codex's launch is its TUI
	if !line.query && !isServer {
		l := Launch{name, args, os.Environ(), cwd, os.Getpid(), time.Now()}
		record, _ := json.Marshal(l)
		if err := os.WriteFile(filepath.Join(dir, "launches", fmt.Sprint(l.At.UnixNano(), "-", l.PID, ".json")), record, 0o600); err != nil {
			return err
		}
	}
	if lastWords, err := os.ReadFile(filepath.Join(dir, "broken", name)); err == nil {
		return fmt.Errorf("%s", lastWords)
	}
	if program, err := os.Readlink(filepath.Join(dir, "real", name)); err == nil {
		who := os.Getenv("MAESTRO_INSTANCE") + "/" + line.profile
		header := model.LaunchHeader + ": " + who
		env := append(os.Environ(), LaunchVariable+"="+who, "ANTHROPIC_CUSTOM_HEADERS="+header, "COPILOT_PROVIDER_HEADERS="+header)
		return syscall.Exec(program, append([]string{program}, args...), env)
	}
	if line.query {
		fmt.Println(name, map[string]string{"claude": "99.0.0", "codex": "0.0.0"}[name], "(fake)") // this Codex is too old to link
		return nil
	}
	return play(name, cwd, line)
}
