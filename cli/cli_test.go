package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// refused runs a command line with no Hub room, and returns its exit status and standard error.
func refused(t *testing.T, args ...string) (int, string) {
	t.Helper()
	dir := t.TempDir()
	room := filepath.Join(filepath.Dir(dir), "room")
	t.Setenv(slp.EnvHome, room)
	for name, stream := range map[string]**os.File{"in": &os.Stdin, "out": &os.Stdout, "err": &os.Stderr} {
		file, err := os.Create(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		defer func(old *os.File) { *stream = old; file.Close() }(*stream)
		*stream = file
	}
	exit := Main(args)
	stdout, _ := os.ReadFile(filepath.Join(dir, "out"))
	stderr, _ := os.ReadFile(filepath.Join(dir, "err"))
	if _, absent := os.Stat(room); len(stdout) > 0 || absent == nil {
		t.Errorf("%q printed %q, or made the room", args, stdout)
	}
	return exit, string(stderr)
}

// failure checks a refusal as text and as JSON, and returns it.
func failure(t *testing.T, line string, code slp.Code, wantExit int) slp.Error {
	t.Helper()
	args := strings.Split(line, " ")
	var reply struct {
		OK    *bool
		Error slp.Error
	}
	exit, encoded := refused(t, append([]string{"--json"}, args...)...)
	if json.Unmarshal([]byte(encoded), &reply) != nil || reply.OK == nil || *reply.OK || reply.Error.Code != code || reply.Error.Hint == "" || exit != wantExit {
		t.Errorf("%s: exit %d, %s; want exit %d, %s", line, exit, encoded, wantExit, code)
	}
	want := "error: " + string(code) + ": " + reply.Error.Message + "\nhint: " + reply.Error.Hint + "\n"
	if exit, text := refused(t, args...); text != want || exit != wantExit {
		t.Errorf("%s: exit %d, %q; want %q", line, exit, text, want)
	}
	return reply.Error
}

func TestABadCommandLineIsRefusedBeforeAnythingElse(t *testing.T) {
	for _, line := range []string{
		"frobnicate", "work tak w1", "work take", "work take w1 w2", "work note w1", "work add two words", "team stop", "decide x",
		"work take w1 --proof x", "work note w1 x --to api", "work accept w1 --rework", "status --why x", "team start p o --profile x",
		"work return w1 x --stall", "work note w1 x --blocked --rework", "work return w1 x --proof a --proof b", "work add x --to=", "work note w1 -1",
		"work return w1 x --proof --risk", "completion nope",
	} {
		failure(t, line, slp.InvalidArgument, 2)
	}
	for _, line := range []string{
		"work take 3", "work take d1", "status w0", "status w1 --all", "status d1 --ready x", "work accept w1 --outcome maybe",
		"decide x --why y --scope all", "decide x --why y --work d1", "decide x --why y --replaces w1", "work add x --to a/b", "work add x --to runtime",
		"team stop shop --emergency", "report shop --generation 0", "work note w1 ", "work note w1 \t", "work note w1 \xff", "team start p ",
		"work return w1 x --risk \xff", "work note w1 -", "work return w1 - --proof -", "board",
	} {
		failure(t, line, slp.InvalidArgument, 1)
	}
	failure(t, "work note w1 x --stall", slp.StallRetired, 1)
	failure(t, "work note --stall=dialog", slp.StallRetired, 1)
	for _, line := range []string{"work", "help", "completion bash"} {
		if exit, _ := refused(t, append(strings.Fields(line), "--json")...); exit != 2 {
			t.Errorf("%s drops --json", line)
		}
	}
}

func TestAMissingHubRoomIsNotMade(t *testing.T) {
	for _, line := range []string{"status", "team start . x", "work note w1 -- -1", "report shop", "slp status"} {
		if hint := failure(t, line, slp.RoleUnproven, 1).Hint; !strings.HasPrefix(hint, "maestro install") {
			t.Errorf("%s hints %q", line, hint)
		}
	}
}

func reference(t *testing.T) string {
	page, err := os.ReadFile("../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// rows returns the cells of the table rows under a heading of the reference.
func rows(t *testing.T, heading string) (all [][]string) {
	_, section, _ := strings.Cut(reference(t), "\n## "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| `") {
			all = append(all, strings.Split(line, " | "))
		}
	}
	return all
}

func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

const quoted = "`([^`]+)`"

func TestTheHardCut(t *testing.T) {
	removed := 0
	for _, row := range rows(t, "Removed commands") {
		for _, old := range matches(quoted, row[0]) {
			removed++
			refusal := failure(t, old+" w1 --any flag", slp.Cutover, 1)
			for _, use := range matches(quoted, row[1]) {
				if !strings.Contains(refusal.Message, "maestro "+use) {
					t.Errorf("%s says %q, not %s", old, refusal.Message, use)
				}
			}
		}
	}
	if removed != 20 {
		t.Errorf("the reference lists %d removed commands", removed)
	}
}

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	documented, built := map[string][]string{}, map[string][]string{}
	for _, row := range append(rows(t, "The nine operations"), rows(t, "For people")...) {
		form := matches(quoted, row[0])[0]
		documented[strings.TrimSpace(matches(`^([a-z ]+)`, form)[0])] = slices.Sorted(slices.Values(matches(`--([a-z-]+)`, form)))
	}
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		if cmd.HasSubCommands() && cmd.Name() != "completion" {
			for _, sub := range cmd.Commands() {
				walk(sub)
			}
		} else if !cmd.Hidden {
			var flags []string
			cmd.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) { flags = append(flags, f.Name) })
			built[strings.TrimPrefix(cmd.CommandPath(), "maestro ")] = flags
		}
	}
	root := (&app{}).root()
	root.InitDefaultCompletionCmd()
	if walk(root); !reflect.DeepEqual(documented, built) {
		t.Errorf("the reference has\n%v\nand the binary\n%v", documented, built)
	}
}

func TestTheReferenceHasEveryErrorCodeInOrder(t *testing.T) {
	source, _ := os.ReadFile("../runtime/slp/errors.go")
	var documented []string
	for _, row := range rows(t, "Errors") {
		documented = append(documented, matches(quoted, row[0])...)
	}
	if built := matches(`Code = "(\w+)"`, string(source)); len(built) == 0 || !slices.Equal(documented, built) {
		t.Errorf("the reference has\n%v\nand the code\n%v", documented, built)
	}
}

func TestTheReferenceHasEveryJSONField(t *testing.T) {
	_, fromJSON, _ := strings.Cut(reference(t), "\n## JSON\n")
	words := matches(`(\w+)`, strings.Join(matches(quoted, fromJSON), " "))
	var walk func(reflect.Type)
	walk = func(kind reflect.Type) {
		if kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice {
			walk(kind.Elem())
		} else if kind.Kind() == reflect.Struct && kind != reflect.TypeFor[slp.Time]() {
			for field := range kind.Fields() {
				if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !slices.Contains(append(words, "", "-"), name) {
					t.Errorf("%s.%s is missing", kind.Name(), name)
				}
				walk(field.Type)
			}
		}
	}
	for _, data := range []any{api.Status{}, api.TeamResult{}, api.WorkResult{}, api.DecisionResult{}, api.Queues{}, api.Report{}, slp.Error{}} {
		walk(reflect.TypeOf(data))
	}
}
