//go:build live

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestLiveCodexEndsWithItsPane(t *testing.T) {
	codexEndsWithItsPane(t, rig.Options{Herdr: rig.Real})
}
