//go:build harness

package e2e

import (
	"strings"
	"testing"

	"maestro/scripts/rig"
)

// script puts the harness on a terminal of its own, where Herdr does not look. It is behind this
// tag because it needs util-linux's script.
func TestHarnessHiddenFromHerdrFailsATypedStart(t *testing.T) {
	t.Parallel()
	rc := `[ -n "$INSIDE" ] || INSIDE=1 exec script -qfc bash /dev/null` + "\n"
	w := rig.New(t, rig.Options{Shell: "bash", Files: map[string]string{".bashrc": rc, ".bash_profile": ". ~/.profile; . ~/.bashrc\n"}})
	w.WriteProfile("lead", "link: false\n")
	result := w.Hub.Run("team", "start", w.Project, "Fix the till")
	if result.Exit == 0 || !strings.Contains(result.Stderr, "Herdr detects no agent") {
		t.Errorf("got %v", result)
	}
	faultNeeds(w, "lead", "Herdr detects no agent")
}
