//go:build harness

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

// Codex asks nothing before a request, so only an interrupt stops it.
func TestHarnessCodexIsHaltedOnAFullDisk(t *testing.T) {
	t.Parallel()
	haltsOnAFullDisk(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash"}, linkedHarness{name: "codex"})
}
