//go:build live

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestLivePauseHoldsThroughAHerdrRestart(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{Herdr: rig.Real}, pollsToItsBudget)
}
