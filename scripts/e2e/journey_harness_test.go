//go:build harness

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestHarnessJourney(t *testing.T) {
	for _, cast := range []string{"mixed", "mixed the other way"} {
		t.Run(cast, func(t *testing.T) { journey(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash"}, cast) })
	}
}
