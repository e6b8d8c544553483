package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"maestro/scripts/rig"
)

// TestScripts runs each script in testdata in a world of its own, where the project is $PROJECT.
// Its commands are the methods of script.
func TestScripts(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/*.txtar")
	if len(files) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Env: []string{"TZ=Asia/Tokyo"}})
			s := &script{w: w, caller: w.Hub}
			testscript.RunT(inPlace{t}, testscript.Params{
				Files: []string{file},
				Setup: func(env *testscript.Env) error {
					env.Setenv("PROJECT", w.Project)
					env.Setenv("RIG_HOME", w.Home)
					return nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"as": s.as, "maestro": s.maestro, "sh": s.sh, "exits": s.exits,
					"fields": s.fields, "completes": s.completes, "terminal": s.terminal,
				},
			})
		})
	}
}

// inPlace runs a script in the test that owns its world, so that the rig may end that test.
type inPlace struct{ *testing.T }

func (t inPlace) Run(_ string, run func(testscript.T)) { run(t) }
func (inPlace) Parallel()                              {}
func (inPlace) Verbose() bool                          { return testing.Verbose() }

type script struct {
	w      *rig.World
	caller rig.Caller
	last   rig.Result
}

// as hub|SEAT [FOLDER] says who runs the commands that follow, and where. It waits for the seat.
func (s *script) as(_ *testscript.TestScript, _ bool, args []string) {
	s.caller = s.w.Hub
	if args[0] != "hub" {
		s.caller = s.w.Seat(args[0]).Caller
	}
	if len(args) > 1 {
		s.caller = s.caller.In(args[1])
	}
}

// [!] maestro ARGS... runs maestro.
func (s *script) maestro(ts *testscript.TestScript, mustFail bool, args []string) {
	s.show(ts, mustFail, s.caller.Run(args...))
}

// [!] sh LINE runs a shell line.
func (s *script) sh(ts *testscript.TestScript, mustFail bool, args []string) {
	s.show(ts, mustFail, s.caller.Sh(args[0]))
}

func (s *script) show(ts *testscript.TestScript, mustFail bool, result rig.Result) {
	s.last = result
	fmt.Fprint(ts.Stdout(), result.Stdout)
	fmt.Fprint(ts.Stderr(), result.Stderr)
	if failed := result.Exit != 0; failed != mustFail {
		ts.Fatalf("exit status %d", result.Exit)
	}
}

// exits STATUS checks the last command's exit status.
func (s *script) exits(ts *testscript.TestScript, _ bool, args []string) {
	if strconv.Itoa(s.last.Exit) != args[0] {
		ts.Fatalf("exit status %d", s.last.Exit)
	}
}

// completes PATTERN ARGS... presses Tab after the arguments until the answer begins with the
// pattern, since a Tab gives nothing rather than wait for a busy machine.
func (s *script) completes(ts *testscript.TestScript, _ bool, args []string) {
	pattern, err := regexp.Compile("^" + args[0])
	ts.Check(err)
	line := append([]string{"__complete"}, args[1:]...)
	line = append(line, "")
	s.w.Wait(fmt.Sprintf("%q to complete to %q", args[1:], pattern), func() bool {
		answer := s.caller.Must(line...)
		if hasControls(answer) {
			ts.Fatalf("completion prints control bytes: %q", answer)
		}
		return pattern.MatchString(answer)
	})
}

// terminal NAME[=VALUE] ARGS... runs maestro on a terminal, with the variable set or unset.
func (s *script) terminal(ts *testscript.TestScript, _ bool, args []string) {
	cmd := s.caller.With(args[0]).Command(args[1:]...)
	terminal, err := pty.Start(cmd)
	ts.Check(err)
	defer terminal.Close()
	_, _ = io.Copy(ts.Stdout(), terminal) // it ends in an error on Linux
	ts.Check(cmd.Wait())
}

// fields PREFIX NAMES... checks that the last command's JSON data has each field, where [] marks
// a list, and that all its times are UTC. An argument may hold several names.
func (s *script) fields(ts *testscript.TestScript, _ bool, args []string) {
	data, err := rig.ParseData(s.last.Stdout)
	ts.Check(err)
	var all any
	ts.Check(json.Unmarshal(data.Raw, &all))

	utc := regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`)
	found := map[string]bool{}
	walkJSON("", all, func(path string, value any) {
		found[path] = true
		text, isText := value.(string)
		if isText && strings.HasSuffix(path, "At") && !utc.MatchString(text) {
			ts.Fatalf("%s is %s", path, text)
		}
	})
	for name := range strings.FieldsSeq(strings.Join(args[1:], " ")) {
		if !found[args[0]+name] {
			ts.Fatalf("%s%s is missing", args[0], name)
		}
	}
}

func walkJSON(path string, value any, visit func(path string, value any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			walkJSON(strings.TrimPrefix(path+"."+key, "."), inner, visit)
		}
	case []any:
		visit(path+"[]", value)
		for _, inner := range value {
			walkJSON(path+"[]", inner, visit)
		}
	}
}
