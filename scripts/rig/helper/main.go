// Helper acts as a harness, herdr or the program that keeps a machine awake, by the name that it is run under.
package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"maestro/plugin/herdr/herdrtest"
	"maestro/scripts/rig/harness"
)

// Only the first thread has the signal for its parent's death, so only its exec hands that on.
func init() { runtime.LockOSThread() }

func main() {
	name := filepath.Base(os.Args[0])
	if name == "herdr" {
		os.Exit(herdrtest.CLI(os.Args[1:]))
	}
	if name == "caffeinate" || name == "systemd-inhibit" {
		stayAwake()
		return
	}
	if err := harness.Main(name, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// stayAwake lasts as long as the cat that it is told to run would, and has a file say so meanwhile.
func stayAwake() {
	mark := filepath.Join(filepath.Dir(os.TempDir()), fmt.Sprint("awake-", os.Getpid()))
	_ = os.WriteFile(mark, nil, 0o600)
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = os.Remove(mark)
}
