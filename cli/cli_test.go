package cli

import (
	"fmt"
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

// The script is made from the reference: each removed command must name what replaces it.
func TestTheHardCut(t *testing.T) {
	var script []byte
	removed := 0
	for _, row := range rows(t, "Removed commands") {
		for _, old := range matches(quoted, row[0]) {
			removed++
			script = fmt.Appendf(script, "refused 1 SLP_V2_CUTOVER %s w1 --any flag\n", old)
			for _, use := range matches(quoted, row[1]) {
				script = fmt.Appendf(script, "stderr '^error: .*maestro %s'\n", regexp.QuoteMeta(use))
			}
		}
	}
	if removed != 20 {
		t.Errorf("the reference lists %d removed commands", removed)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "removed.txtar"), script, 0o600); err != nil {
		t.Fatal(err)
	}
	runScripts(t, dir)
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
	walk(root)
	if !reflect.DeepEqual(documented, built) {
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
				if field.Type == reflect.TypeFor[*slp.CheckOrder]() { // the command acts on it, and never prints it
					continue
				}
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
