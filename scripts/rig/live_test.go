//go:build live

package rig_test

import (
	"testing"

	"maestro/scripts/rig"
)

func TestFakeHarnessesOnRealHerdr(t *testing.T) { harnessContract(t, rig.Options{Herdr: rig.Real}) }

func TestRealHarnessesOnRealHerdr(t *testing.T) {
	harnessContract(t, rig.Options{Herdr: rig.Real, RealHarnesses: true})
}
