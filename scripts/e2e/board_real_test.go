//go:build harness || live

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestHarnessApprovalGivenAtTheBoardRuns(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{}, approvesAtTheBoard, asks)
}
