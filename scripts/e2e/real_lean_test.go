//go:build harness || live

package e2e

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessLeanSeatsKeepThePersonsOwn(t *testing.T) {
	t.Parallel()
	const skill = "---\nname: count-coins\ndescription: Counts the coins\n---\nCount them.\n"
	files := map[string]string{
		".claude/skills/count-coins/SKILL.md": skill,
		".codex/skills/count-coins/SKILL.md":  skill,
		".claude/agents/coin-checker.md":      "---\nname: coin-checker\ndescription: Checks the coins\n---\nCheck them.\n",
	}
	realOnBoth(t, rig.Options{Files: files}, func(t *testing.T, w *rig.World, harness string) {
		w.WriteProfile("team-supervisor", "harness: "+harness+"\nlean: false\n")
		w.Start("Fix the till")
		lean, full := w.Seat("lead").Last().Raw, w.Seat("team-supervisor").Last().Raw
		for _, own := range realPick(harness, []string{"count-coins", "coin-checker"}, []string{"count-coins"}) {
			if !bytes.Contains(lean, []byte(own)) {
				t.Errorf("a lean seat lacks the person's %s", own)
			}
		}
		for _, spare := range realPick(harness, []string{`"name":"Workflow"`, "security-review", "claude-code-guide"}, []string{`"name":"sleep"`}) {
			if bytes.Contains(lean, []byte(spare)) || !bytes.Contains(full, []byte(spare)) {
				t.Errorf("%s should be sent only with lean: false", spare)
			}
		}
	})
}

func TestHarnessALeanClaudeLoadsAToolWhenItWantsIt(t *testing.T) {
	t.Parallel()
	const task = "Count the coins for me"
	script := func(r *model.Request) model.Reply {
		switch {
		case strings.Contains(r.Fresh, "Ask the checker"):
			return model.Reply{Calls: []model.Call{{Tool: "ToolSearch", Input: map[string]any{"query": "select:Agent"}}}}
		case strings.Contains(r.Fresh, "Tool loaded."):
			input := map[string]any{"description": "Count", "prompt": task, "subagent_type": "coin-checker"}
			return model.Reply{Calls: []model.Call{{Tool: "Agent", Input: input}}}
		}
		return model.Reply{}
	}
	files := map[string]string{".claude/agents/coin-checker.md": "---\nname: coin-checker\ndescription: Checks the coins\n---\nCheck them.\n"}
	w := realWorld(t, rig.Options{Script: model.Ready(script), Files: files}, "harness: claude\n")
	w.WriteProfile("team-supervisor", "harness: claude\nlean: false\n")
	w.WriteProfile("peer", "harness: claude\ndisallowed_tools: [ToolSearch]\n")
	lead := realStart(w)
	others := []rig.Agent{w.Seat("team-supervisor"), realPeer(w, "searchless")}
	for _, tool := range []string{"Agent", "Skill"} {
		if e := lead.Last(); slices.Contains(e.Tools, tool) || !slices.Contains(strings.Split(e.Instructions, "\n"), tool) {
			t.Errorf("a lean seat should be sent %s by its name alone, and has %v", tool, e.Tools)
		}
		for _, seat := range others {
			if !slices.Contains(seat.Last().Tools, tool) {
				t.Errorf("%s lacks %s", seat.Name, tool)
			}
		}
	}

	lead.Submit("Ask the checker")
	w.Wait("the person's subagent, with its own instructions and no role", func() bool {
		return slices.ContainsFunc(w.Model.Of(rig.Team, "lead"), func(e model.Exchange) bool {
			return e.Prompt() == task && strings.Contains(e.Instructions, "Check them.") && !strings.Contains(e.Instructions, "a Maestro team")
		})
	})
}

func TestHarnessALeanClaudeWithSkillsKeepsTheSkillTool(t *testing.T) {
	t.Parallel()
	files := map[string]string{".claude/skills/count-coins/SKILL.md": "---\nname: count-coins\ndescription: Counts the coins\n---\nCount them.\n"}
	w := realWorld(t, rig.Options{Files: files}, "harness: claude\n")
	lead := realStart(w)
	check := func(when string) {
		t.Helper()
		realDo(w, lead, "maestro status")
		lead.Rest()
		if tools := lead.Last().Tools; !slices.Contains(tools, "Skill") || slices.Contains(tools, "Agent") {
			t.Errorf("%s, the Lead has %v", when, tools)
		}
	}
	check("at the start")
	realKill(w, lead)
	lead.WaitStatus("")
	w.Hub.Must("team", "start", w.Project)
	lead = realAgain(w, lead)
	check("after a resume")
	lead.Submit("/compact")
	lead.WaitScreen("ompacted")
	check("after a compaction")
	lead.Clear()
	check("after /clear")
}
