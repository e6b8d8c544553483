//go:build harness || live

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

var linkedHarnesses = []linkedHarness{
	{
		name:            "claude",
		model:           "claude-opus-4-6",
		ownInstructions: ".claude/CLAUDE.md",
		env:             []string{"CLAUDE_CODE_MAX_RETRIES=0"},
		subscription:    []string{"ANTHROPIC_AUTH_TOKEN=", "CLAUDE_CODE_OAUTH_TOKEN=for-loopback-only"},
		limit:           model.Limit,
	},
	{name: "codex", model: "gpt-6-sol", ownInstructions: ".codex/AGENTS.md", limit: model.CodexLimit, lacks: []ability{endsTurns}},
	{name: "pi", model: "rig/other", ownInstructions: ".pi/agent/APPEND_SYSTEM.md", lacks: []ability{knowsLimit, asks}},
	{
		name: "opencode", model: "anthropic/claude-opus-4-6", ownInstructions: ".config/opencode/AGENTS.md",
		escTwice: true, compacted: "next move",
		lacks: []ability{knowsLimit, endsTurns},
	},
	{
		name: "copilot", model: "claude-opus-4-6", ownInstructions: ".copilot/copilot-instructions.md",
		escTwice: true, compacted: "compaction completed",
		lacks: []ability{notesMidTurn, knowsLimit, endsTurns, allowsAtBoard},
	},
}

// onEachLinkedHarness leaves out only a harness that is declared to lack what the scenario needs, and says so.
func onEachLinkedHarness(t *testing.T, options rig.Options, scenario func(*testing.T, rig.Options, linkedHarness), needs ...ability) {
	options.RealHarnesses = true
	options.Slow = true
	options.Shell = "bash"
	for _, h := range linkedHarnesses {
		if i := slices.IndexFunc(needs, func(a ability) bool { return !h.can(a) }); i >= 0 {
			t.Logf("%s lacks this ability: %s", h.name, needs[i])
			continue
		}
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			scenario(t, options, h)
		})
	}
}

func TestHarnessLinkConformance(t *testing.T) { onEachLinkedHarness(t, rig.Options{}, linkConformance) }

func TestHarnessLinkRepeatsTheHubsNoteAfterAFailedTurn(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{}, hubsNoteOutlastsAFailure)
}

func TestHarnessLinkOutlastsAUsageLimit(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{}, limitLifts, knowsLimit)
}

// Codex's are tested in its own folder: its link needs the launcher.
func TestHarnessLinkCarriesApprovalsAndInterrupts(t *testing.T) {
	linkOrders(t, rig.Options{RealHarnesses: true, Shell: "bash"}, linkedHarness{name: "claude"})
}

func TestHarnessTeamsFinishHandsOff(t *testing.T) { handsOffCasts(t, rig.Options{Slow: true}) }

func handsOffCasts(t *testing.T, options rig.Options) {
	options.RealHarnesses = true
	options.Shell = "bash"
	for _, cast := range []string{"claude", "codex", "mixed the other way"} {
		t.Run(cast, func(t *testing.T) { handsOff(t, options, cast) })
	}
}

func TestHarnessClaudeIsTypedToWithHooksDisabled(t *testing.T) {
	finishByTyping(t, "disableAllHooks is set in", func(w *rig.World) {
		w.Write(".claude/settings.json", strings.Replace(w.Read(".claude/settings.json"), "{", `{"disableAllHooks": true,`, 1))
	})
}

func TestHarnessClaudeIsTypedToInAnOlderRelease(t *testing.T) {
	old, err := exec.LookPath("claude-old")
	if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	bin := t.TempDir()
	if err := os.Symlink(old, filepath.Join(bin, "claude")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	finishByTyping(t, "and a link needs", func(*rig.World) {})
}

// finishByTyping wants a team of Claudes to do its task with no link, and doctor to say why.
func finishByTyping(t *testing.T, why string, prepare func(*rig.World)) {
	w := rig.New(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash", Harnesses: []string{"claude"}, Script: rig.TaskTeam()})
	w.Patience *= 2
	prepare(w)
	w.Start(rig.TaskObjective)
	w.Wait("the work to be done", func() bool { return w.Status(rig.Team).WorkCounts["DONE"] == 3 })
	for _, role := range w.Status(rig.Team).Roles {
		if role.Delivery != "typed" || role.WhyTyped == "" {
			t.Errorf("%s has the delivery %q, because %q", role.Name, role.Delivery, role.WhyTyped)
		}
	}
	if doctor := w.Hub.Run("doctor").Stdout; !strings.Contains(doctor, why) {
		t.Errorf("doctor does not say %q:\n%s", why, doctor)
	}
}
