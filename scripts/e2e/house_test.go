package e2e

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. Each may import only from a later line.
var layers = []string{
	"cli/maestro",
	"cli",
	"plugin/daemon cli/check",
	"plugin/handlers",
	"plugin/supervisor plugin/pane plugin/install",
	"plugin/ops plugin/deliver plugin/notify plugin/awake",
	"plugin/worktree plugin/channel plugin/herdr",
	"plugin plugin/shell plugin/git plugin/worktree/swap",
	"profiles/meter",
	"profiles",
	"profiles/harness/*",
	"profiles/harness/*/* profiles/harness/script",
	"profiles/harness",
	"profiles/harness/linkclient plugin/deliver/linkserver",
	"packs",
	"store",
	"plugin/dialer store/failpoint store/files",
	"plugin/proc plugin/release",
	"runtime/attention",
	"runtime/show",
	"runtime/api",
	"runtime/link",
	"runtime/slp",
}

func goList(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestImportsRunOneWay(t *testing.T) {
	layer := func(pkg string) int {
		found := -1
		for i, line := range layers {
			for pattern := range strings.FieldsSeq(line) {
				if matches, _ := path.Match("maestro/"+pattern, pkg); matches {
					found = i // a name further down overrules a pattern
				}
			}
		}
		return found
	}
	format := `{{if and .Module .Module.Main}}{{.ImportPath}} {{join .Imports " "}}{{end}}`
	for line := range strings.Lines(goList(t, "-deps", "-f", format, "maestro/cli/maestro")) {
		pkg, imports, _ := strings.Cut(strings.TrimSpace(line), " ")
		if layer(pkg) < 0 {
			t.Errorf("%s is in the binary, and in no layer", pkg)
		}
		for imported := range strings.FieldsSeq(imports) {
			switch {
			case strings.HasPrefix(imported, "maestro/") && layer(imported) <= layer(pkg):
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			case strings.HasPrefix(pkg, "maestro/runtime/") && slices.Contains([]string{"os", "os/exec", "net", "io", "syscall", "database/sql"}, imported):
				t.Errorf("%s is pure, and imports %s", pkg, imported)
			case pkg == "maestro/plugin/ops" && imported == "maestro/plugin/herdr":
				t.Error("an operation must never wait on Herdr")
			}
		}
	}
}

func TestAReleasedBinaryHasNoFailpoints(t *testing.T) {
	if files := goList(t, "-f", "{{.GoFiles}} {{.Imports}}", "maestro/store/failpoint"); files != "[off.go] []\n" {
		t.Errorf("with no build tag, package failpoint is %s", files)
	}
}
