//go:build live

package e2e

import (
	"slices"
	"testing"

	"maestro/scripts/rig"
)

func TestLiveRenamedPanesAreKnownAfterARestart(t *testing.T) {
	renamedPanes(t, rig.Options{Herdr: rig.Real})
}

// A typed seat needs Herdr to see its harness, here below the script that stands for an alias.
func TestLiveHerdrDetectsAHarnessBehindAnAlias(t *testing.T) {
	t.Parallel()
	files := map[string]string{".bashrc": `alias claude="$RIG_DIR/bin/claude --verbose"`, ".bash_profile": ". ~/.profile; . ~/.bashrc\n"}
	w := realWorld(t, rig.Options{Herdr: rig.Real, Typed: true, Files: files}, "harness: claude\n")
	w.Hub.Must("doctor")
	if lead := realStart(w); !slices.Contains(lead.Launch.Args, "--verbose") {
		t.Errorf("the Lead was started with %q", lead.Launch.Args)
	}
}
