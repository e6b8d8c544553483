//go:build harness || live

package rig_test

import (
	"strings"
	"testing"

	"maestro/scripts/rig"
)

func TestRealHarnesses(t *testing.T) { harnessContract(t, rig.Options{RealHarnesses: true}) }

// A test that passes in a sandbox proves something only if the sandbox is really on.
func TestRealSandboxesConfine(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			w := rig.New(t, withoutMaestro(rig.Options{RealHarnesses: true, ClaudeSandbox: true}))
			w.Write("code/shop/greet.sh", `touch inside && echo wrote inside
touch ../outside || echo denied outside
herdr agent list 2>&1 | grep -q "not permitted" && echo denied Herdr`)
			got := w.StartAgent(w.OpenPane("person", w.Project), name).Do("sh greet.sh Ada")
			for _, want := range []string{"wrote inside", "denied outside", "denied Herdr"} {
				if !strings.Contains(got.Output, want) {
					t.Errorf("want %q in %+v", want, got)
				}
			}
		})
	}
}
