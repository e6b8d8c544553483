// Package e2e tests the real binary from outside, on the rig.
package e2e

import (
	"os"
	"testing"

	"maestro/scripts/rig"
)

func TestMain(m *testing.M) {
	if file := os.Getenv(peakFile); file != "" {
		os.Exit(runAndWritePeak(file, os.Args[1:]))
	}
	if file := os.Getenv(launchFile); file != "" {
		os.Exit(launchAlone(file))
	}
	rig.Main(m)
}
