//go:build harness

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"maestro/scripts/rig"
)

// Claude reads its policy from /etc alone, so the test runs itself again with an /etc of its own.
func TestHarnessClaudeIsTypedToWithSideloadingForbidden(t *testing.T) {
	const inside = "RIG_OWN_ETC"
	if os.Getenv(inside) != "" {
		finishByTyping(t, "disableSideloadFlags is set in", func(*rig.World) {})
		return
	}
	etc := t.TempDir()
	if err := os.Mkdir(filepath.Join(etc, "claude-code"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(etc, "claude-code", "managed-settings.json"), []byte(`{"disableSideloadFlags": true}`), 0o644); err != nil {
		t.Fatal(err)
	}
	const script = `mount -t overlay overlay -o "lowerdir=$0:/etc" /etc && exec "$@"`
	cmd := exec.Command("unshare", "--mount", "--map-root-user", "sh", "-c", script, etc, os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=1")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
