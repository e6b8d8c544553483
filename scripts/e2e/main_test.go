// Package e2e tests the real binary from outside, on the rig.
package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
