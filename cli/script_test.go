package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"maestro/runtime/slp"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"maestro": func() { os.Exit(Main(os.Args[1:])) },
	})
}

// TestScripts runs the command lines in testdata, where there is no Hub room. Scripts that need
// a team are in scripts/e2e/testdata.
func TestScripts(t *testing.T) { runScripts(t, "testdata") }

func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv(slp.EnvHome, filepath.Join(env.WorkDir, "room"))
			env.Setenv("TAB", "\t")
			env.Setenv("NOT_UTF8", "\xff")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"refused": refused,
		},
	})
}

// exits STATUS ARGS... runs maestro, which must fail with that status, print nothing on standard
// output, and make no Hub room.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("maestro", args[1:]...)
	failure, failed := errors.AsType[*exec.ExitError](err)
	if !failed || strconv.Itoa(failure.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
	if ts.ReadFile("stdout") != "" {
		ts.Fatalf("it printed on standard output")
	}
	if _, err := os.Stat(ts.Getenv(slp.EnvHome)); err == nil {
		ts.Fatalf("it made the Hub room")
	}
}

// refused STATUS CODE ARGS... is exits, first with --json and then without. Both must give the
// code, and the same message and hint.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	status, code, line := args[0], slp.Code(args[1]), args[2:]

	exits(ts, false, append([]string{status, "--json"}, line...))
	var reply struct {
		OK    *bool
		Error slp.Error
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stderr")), &reply))
	if reply.OK == nil || *reply.OK || reply.Error.Code != code || reply.Error.Hint == "" {
		ts.Fatalf("want ok false, and %s with a hint", code)
	}

	exits(ts, false, append([]string{status}, line...))
	want := fmt.Sprintf("error: %s: %s\nhint: %s\n", code, reply.Error.Message, reply.Error.Hint)
	if ts.ReadFile("stderr") != want {
		ts.Fatalf("want %q", want)
	}
}
