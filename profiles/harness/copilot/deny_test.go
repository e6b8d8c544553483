package copilot

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"maestro/profiles/harness"
)

func TestWhatAFlagDeniesIsLeftToCopilot(t *testing.T) {
	for _, c := range []struct {
		flags, command string
		denied         bool
	}{
		{"--deny-tool=shell(make check)", "make check", true},
		{"--deny-tool shell(git push --force) write,shell(npm run:*)", "npm run lint", true},
		{"--deny-tool=shell(git push)", "/bin/git -C sub push", true},
		{"--deny-tool shell --model m", "maestro status", true},
		{"--deny-tool=write --allow-tool=shell(make:*) --deny-tool=shell(head)", "head -n 1", true},
		{"--deny-tool=write --allow-tool=shell(make:*)", "make check", false},
		{"--deny-tool=shell(git push) --plugin-dir=/shell/x", "git commit", false},
		{"--allow-tool shell", "make", false},
	} {
		matches := func(rule []string) bool { return hasAll(strings.Fields(c.command), rule) }
		if got := slices.ContainsFunc(deniedCommands("copilot "+c.flags+"\n"), matches); got != c.denied {
			t.Errorf("%s denies %q: %t", c.flags, c.command, got)
		}
	}
}

func TestAnAddressIsLeftToCopilotUnlessItIsText(t *testing.T) {
	for command, want := range map[string]bool{
		"curl example.test": true, "git fetch https://example.test": true, "git fetch": false, "maestro decide https://example.test": false,
	} {
		if got := namesAddress(strings.Fields(command)); got != want {
			t.Errorf("%q names an address: %t", command, got)
		}
	}
}

func TestAPermissionHookOfTheUsersIsFound(t *testing.T) {
	for _, name := range []string{"config/hooks/guard.json", "config/settings.json", "project/.github/hooks/guard.json"} {
		home := t.TempDir()
		seat := harness.Seat{ConfigDir: filepath.Join(home, "config"), Cwd: filepath.Join(home, "project", "sub")}
		write := func(name, content string) {
			if err := harness.WriteFile(filepath.Join(home, name), []byte(content)); err != nil {
				t.Fatal(err)
			}
		}
		write("project/.git/HEAD", "")
		write("project/sub/.git/config", "") // a sandbox's leavings, and no repository
		write(name, `{"hooks": {"sessionStart": []}}`)
		if got := (Harness{}).Hindrances(seat); got != nil {
			t.Errorf("another kind of hook gives %q", got)
		}
		write(name, `{"hooks": {"permissionRequest": []}}`)
		if got := (Harness{}).Hindrances(seat); len(got) != 1 || !strings.HasSuffix(got[0], name) {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
