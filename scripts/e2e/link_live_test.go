//go:build live

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestLiveTeamsFinishHandsOff(t *testing.T) { handsOffCasts(t, realHerdr) }

func TestLiveLinkConformance(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{Herdr: rig.Real}, linkConformance)
}

func TestLiveFiveHarnessesFinishOneJob(t *testing.T) { fiveHarnesses(t, rig.Options{Herdr: rig.Real}) }
