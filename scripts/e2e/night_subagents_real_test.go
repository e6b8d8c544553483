//go:build harness

package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

const subagentTask = "Watch the till for me"

// inBackground has each harness start a subagent that outlasts the turn. pi has none.
func inBackground(name string) model.Reply {
	input := map[string]any{"description": "Watch", "prompt": subagentTask}
	tool := ""
	switch name {
	case "claude":
		tool = "Agent"
		input["subagent_type"] = "general-purpose"
		input["run_in_background"] = true
	case "opencode":
		tool = "subagent"
		input["agent"] = "general"
		input["background"] = true
	case "copilot":
		tool = "task"
		input["name"] = "watch"
		input["agent_type"] = "general-purpose"
		input["mode"] = "background"
	case "codex":
		return model.Reply{Subagent: subagentTask}
	}
	return model.Reply{Calls: []model.Call{{Tool: tool, Input: input}}}
}

func TestHarnessABackgroundSubagentIsStoppedAtTheBudget(t *testing.T) {
	// Claude Code calls itself busy while it waits for a subagent.
	for name, activity := range map[string]string{"claude": "working", "codex": "background", "opencode": "background", "copilot": "background"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, lead := subagentPollsToTheBudget(t, name, model.Say("It is under way"), activity)
			w.Hub.Must("team", "start", w.Project, "--budget", "1M")
			lead.WaitPrompt("the pause is over")
		})
	}
}

func TestHarnessASubagentOfARateLimitedCodexIsStoppedAtTheBudget(t *testing.T) {
	t.Parallel()
	subagentPollsToTheBudget(t, "codex", model.CodexLimit(time.Now().Add(time.Hour)), "rate-limited")
}

// subagentPollsToTheBudget lets the subagent spend once the Lead's own turn has had this ending.
func subagentPollsToTheBudget(t *testing.T, name string, ending model.Reply, activity string) (*rig.World, rig.Agent) {
	const budget = 25_000
	w := nightWorld(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash"}, linkedHarness{name: name})
	w.Start("Fix the till", "--budget", "25k")
	lead := w.Seat("lead")
	lead.WaitPrompt("w1 OPEN")
	lead.Must("work", "take", "w1")
	lead.Rest()

	var ended atomic.Bool
	begin, paused := make(chan struct{}), make(chan struct{})
	w.Use(func(r *model.Request) model.Reply {
		told := slices.IndexFunc(r.Steps, func(s model.Step) bool { return strings.Contains(s.Prompt, "Have it watched") })
		isSubagent := r.Seat == "lead" && told < 0
		switch {
		case isSubagent:
			select {
			case <-begin:
			case <-r.Done:
			}
			thinkPastBudget(w, r, budget, paused)
			return model.Run("sleep 0.3")
		case told < 0:
			return model.Reply{}
		case told == len(r.Steps)-1:
			return inBackground(name)
		}
		ended.Store(true)
		return ending
	})
	lead.Submit("Have it watched")
	w.Wait("the Lead to be "+activity, func() bool { return ended.Load() && w.Status(rig.Team).Seat("lead").Activity == activity })
	close(begin)

	w.Wait("the team to pause", func() bool { return w.Status(rig.Team).Paused })
	close(paused)
	w.Wait("the requests to end", func() bool {
		_, late := spending(w, budget)
		return late > 1 || isQuiet(lead)
	})
	if spent, late := spending(w, budget); late > 1 {
		w.Fatalf("spent %d of %d, with %d requests after the one that reached it", spent, budget, late)
	}
	return w, lead
}
