//go:build harness || live

package e2e

import (
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

var linkedHarnesses = []linkedHarness{
	{
		name:         "claude",
		env:          []string{"CLAUDE_CODE_MAX_RETRIES=0"},
		subscription: []string{"ANTHROPIC_AUTH_TOKEN=", "CLAUDE_CODE_OAUTH_TOKEN=for-loopback-only"},
		limit:        model.Limit,
	},
	{name: "codex", limit: model.CodexLimit},
}

func onEachLinkedHarness(t *testing.T, options rig.Options, scenario func(*testing.T, rig.Options, linkedHarness)) {
	options.RealHarnesses = true
	options.Slow = true
	options.Shell = "bash"
	for _, h := range linkedHarnesses {
		t.Run(h.name, func(t *testing.T) { scenario(t, options, h) })
	}
}

func TestHarnessLinkConformance(t *testing.T) { onEachLinkedHarness(t, rig.Options{}, linkConformance) }

func TestHarnessLinkOutlastsAUsageLimit(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{}, limitLifts)
}

// Codex's are tested in its own folder: its link needs the launcher.
func TestHarnessLinkCarriesApprovalsAndInterrupts(t *testing.T) {
	linkOrders(t, rig.Options{RealHarnesses: true, Shell: "bash"}, linkedHarness{name: "claude"})
}
