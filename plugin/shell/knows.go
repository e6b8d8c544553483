package shell

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"maestro/runtime/slp"
)

// Knows returns those of the programs that the person's interactive shell can run, though they
// may be aliases, or on a PATH that only its rc file sets. It runs that file, so ask it last.
func Knows(programs []string) []string {
	shell := os.Getenv("SHELL")
	test := "command -v NAME && echo known:NAME"
	readsRC := "-i"
	switch DialectOf(filepath.Base(shell)) {
	case Fish:
		test = "type -q NAME; and echo known:NAME"
	case Nu:
		readsRC = "--login"
		test = "if (which NAME | is-not-empty) { print known:NAME }"
	case Csh:
		test = "which NAME && echo known:NAME"
	case Other, "":
		return nil
	}
	var tests []string
	for _, program := range programs {
		tests = append(tests, strings.ReplaceAll(test, "NAME", program))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, shell, readsRC, "-c", strings.Join(tests, "; "))
	cmd.Env = append(os.Environ(), slp.EnvLauncher+"=none") // which rc files are told to look for
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}    // or it would take the person's terminal
	cmd.WaitDelay = time.Second
	output, _ := cmd.Output()
	return slices.DeleteFunc(slices.Clone(programs), func(program string) bool {
		return !strings.Contains(string(output), "known:"+program+"\n")
	})
}
