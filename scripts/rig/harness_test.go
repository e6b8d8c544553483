//go:build harness

package rig_test

import (
	"testing"

	"maestro/scripts/rig"
)

func TestRealHarnesses(t *testing.T) { harnessContract(t, rig.Options{RealHarnesses: true}) }
