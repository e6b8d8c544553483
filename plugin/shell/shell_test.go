package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestShellsAreKnownByTheirNames(t *testing.T) {
	for name, want := range map[string]Dialect{
		"-zsh": Zsh, "zsh-5.9": Zsh, ".fish-wrapped": Fish, "bash5": Bash, "dash": Posix, "tcsh": Csh, "xonsh": Other,
		"tmux: client": "", "ssh": "", "mosh": "", "zellij": "", "": "",
	} {
		if got := DialectOf(name); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
}

func TestATraceShowsWhatAScriptAdds(t *testing.T) {
	start := Start{Instance: "id", Program: "agent"}
	want := Additions{Flags: []string{"--rule", "Don't\npush", "-v"}, Variables: map[string]string{"DIR": "/my work"}}
	for shell, trace := range map[string]string{
		"bash": "+ agent --version id\n+ DIR='/my work'\n+ OTHER=1\nit's noise\n++ exec /opt/agent --rule 'Don'\\''t\npush' --version id -v\n",
		"zsh":  "+agent:1> DIR='/my work' npx @some/agent-cli --rule $'Don\\'t\\npush' -v --version id\n",
		"fish": "> agent --version id\n--> set -lx DIR '/my work'\n--> /opt/agent --rule $'Don\\'t\\npush' -v --version id\n",
	} {
		if got := start.readTrace(trace, []string{"DIR"}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v", shell, got)
		}
	}
}

func TestAFolderWithAnyNameStaysText(t *testing.T) {
	folder := filepath.Join(t.TempDir(), `it's $(exit 9) "SEAT" \ PROGRAM`)
	launcher := filepath.Join(folder, "launcher")
	start := Start{Folder: folder, Instance: "id", Program: "agent"}
	line, err := start.Write(Posix, launcher)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(launcher, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\""), 0o700); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("sh", "-c", line).CombinedOutput()
	if want := strings.Join([]string{"slp", "seat", "id", "agent", folder, ""}, "\n"); err != nil || string(output) != want {
		t.Errorf("got %q, %v", output, err)
	}
}
