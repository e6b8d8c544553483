//go:build live

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestJourneyLive(t *testing.T) {
	for _, cast := range []string{"claude", "codex", "mixed"} {
		t.Run(cast, func(t *testing.T) { journey(t, rig.Options{Herdr: rig.Real, RealHarnesses: true, Shell: "bash"}, cast) })
	}
}
