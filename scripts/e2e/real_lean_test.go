//go:build harness || live

package e2e

import (
	"bytes"
	"testing"

	"maestro/scripts/rig"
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
		for _, spare := range realPick(harness, []string{`"name":"Workflow"`, "security-review"}, []string{`"name":"sleep"`}) {
			if bytes.Contains(lean, []byte(spare)) || !bytes.Contains(full, []byte(spare)) {
				t.Errorf("%s should be sent only with lean: false", spare)
			}
		}
	})
}
