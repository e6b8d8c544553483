//go:build harness

package e2e

import (
	"slices"
	"strings"
	"testing"

	"maestro/profiles/harness"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessClaudeIsNudgedOnceItsApprovalIsRefused(t *testing.T) {
	for name, keys := range map[string]string{"Esc": "\x1b", "No": "4"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nudgedAfterRefusal(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash"}, keys)
		})
	}
}

// This also shows that the hands-off journeys would not finish by typing.
func TestHarnessANoticeThatEnterHasNotSentIsNoDraft(t *testing.T) {
	realOnBoth(t, rig.Options{Typed: true}, func(t *testing.T, w *rig.World, _ string) {
		rebindEnter(w)
		w.Start("Fix the till")
		lead := w.Seat("lead")
		supervisor := w.Seat("team-supervisor")
		supervisor.Must("work", "note", "w1", "Mind the coins")
		w.Wait("a notice to lie in the box", func() bool { return lead.Box() == harness.BoxDraft })
		supervisor.Must("work", "note", "w1", "Mind the till")
		w.Wait("a notice to be held behind the unsent one", func() bool {
			return slices.ContainsFunc(w.Hub.JSON("slp", "status").Pending, func(q rig.Queued) bool {
				return strings.Contains(q.Reason, "Enter has not sent the notice")
			})
		})
		if prompts := strings.Join(lead.Prompts(), "\n"); strings.Contains(prompts, "Mind the coins") {
			t.Errorf("Enter still sends: %s", prompts)
		}
	})
}

func TestHarnessClaudesSubagentCounts(t *testing.T) {
	t.Parallel()
	const task = "Count the coins for me"
	team := startLinkedTeam(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash"}, linkedHarness{name: "claude"})
	team.Model.CompactionUsage = model.Usage{} // there is none
	input := map[string]any{"description": "Count", "prompt": task, "subagent_type": "general-purpose"}
	team.lead.Order(rig.Counted(model.Call{Tool: "Agent", Input: input}))
	team.Wait("the subagent's reply", func() bool {
		return slices.ContainsFunc(team.Model.Of(rig.Team, "lead"), func(e model.Exchange) bool {
			return e.Reply != nil && e.Reply.Usage.Total() > 0 && len(e.Steps) == 1 && strings.Contains(e.Steps[0].Prompt, task)
		})
	})
	team.checkTokens()
}
