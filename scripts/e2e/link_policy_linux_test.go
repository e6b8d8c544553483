//go:build harness

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles/harness"
	"maestro/profiles/harness/codex"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// inOwnEtc runs the test again with these files laid over /etc, from which alone the harnesses
// read a policy. It reports whether this is that run.
func inOwnEtc(t *testing.T, files map[string]string) bool {
	const inside = "RIG_OWN_ETC"
	if os.Getenv(inside) != "" {
		return true
	}
	etc := t.TempDir()
	for name, content := range files {
		if err := harness.WriteFile(filepath.Join(etc, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	const script = `mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"`
	cmd := exec.Command("unshare", "--mount", "--map-root-user", "sh", "-c", script, etc, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=1")
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()) {
		t.Fatalf("%v\n%s", err, output)
	}
	return false
}

func TestHarnessClaudeIsTypedToWithSideloadingForbidden(t *testing.T) {
	if inOwnEtc(t, map[string]string{"claude-code/managed-settings.json": `{"disableSideloadFlags": true}`}) {
		finishByTyping(t, "disableSideloadFlags is set in", func(*rig.World) {})
	}
}

func TestHarnessCodexUnderManagedConfiguration(t *testing.T) {
	const (
		managed, required = "codex/managed_config.toml", "codex/requirements.toml"

		firm     = "default_permissions = 'firm'\npermissions.firm = {extends = ':workspace', filesystem = {'~/secret' = 'deny'}}\n"
		onlyFirm = firm + "allowed_permission_profiles = {firm = true, ':read-only' = true}"
		modes    = "allowed_sandbox_modes = ['read-only', 'workspace-write']"
	)
	// A seat that wants nothing is refused.
	for name, c := range map[string]struct{ file, content, sandbox, want string }{
		"modes":                         {required, modes, "", "project channel secret"},
		"modes and a read-only seat":    {required, modes, "read-only", "channel secret"},
		"modes and a full seat":         {required, modes, "danger-full-access", ""},
		"profiles":                      {required, onlyFirm, "", "project channel"},
		"profiles and a read-only seat": {required, onlyFirm, "read-only", ""},
		"a fixed profile":               {managed, firm, "", "project channel"},
		"fixed roots":                   {managed, "sandbox_workspace_write.writable_roots = ['~/extra']", "", "project channel extra secret"},
		"full access":                   {managed, personFull, "", "project git channel extra home secret network"},
		"read-only":                     {managed, personReadOnly, "", ""},
		"instructions":                  {managed, "developer_instructions = 'Be brief.'", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !inOwnEtc(t, map[string]string{c.file: c.content}) {
				return
			}
			if c.want == "" {
				w := realWorld(t, rig.Options{}, "harness: codex\nsandbox: "+c.sandbox+"\n")
				if got := w.Hub.Run("team", "start", w.Project, "Fix the till"); !strings.Contains(got.Stderr, "INVALID_PROFILE: Codex's managed configuration") {
					t.Errorf("a start gives %v", got)
				}
				return
			}
			w := newCodexWorld(t, rig.Options{}, "")
			w.Check(os.Setenv("HOME", w.Home)) // this process runs no other test
			w.Check(os.Unsetenv("CODEX_HOME"))
			w.policy = codex.Harness{}.ReadPolicy("codex")
			for _, linked := range []bool{false, true} {
				s := w.newSeat(fmt.Sprint("linked-", linked), harness.Profile{Sandbox: c.sandbox}, linked)
				first := s.start("", w.sandboxProbe())
				s.quit()
				for _, e := range []*model.Exchange{first, s.start(first.Session, w.sandboxProbe())} {
					if could, _ := s.abilities(e); could != c.want {
						t.Errorf("%s can %q, want %q", s.seat.Profile.Name, could, c.want)
					}
				}
				if linked {
					s.wantLinked()
				}
			}
		})
	}
}
