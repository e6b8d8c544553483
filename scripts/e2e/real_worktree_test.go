//go:build harness || live

package e2e

import (
	"strings"
	"testing"

	"maestro/scripts/rig"
)

// claudeEditing is the profile with which people leave Claude Code to work.
const claudeEditing = "harness: claude\npermission: acceptEdits\n"

func TestHarnessWorktrees(t *testing.T) {
	t.Parallel()
	realConflict(t, realWorld(t, rig.Options{}, claudeEditing), "claude")
}

// realConflict has a Claude Peer and a Codex Peer change one line. Both changes land, and no seat is asked anything.
func realConflict(t *testing.T, w *rig.World, leadHarness string) {
	w.WriteProfile("lead", realPick(leadHarness, claudeEditing, "harness: codex\n"))
	w.WriteProfile("other", "harness: codex\n")
	const prices = "tea 1\nmilk 2\n"
	file := w.Write("code/shop/prices", prices)
	write := func(first string) string { return "tee prices <<'EOF'\n" + first + "\nmilk 2\nEOF" }
	lead := realStart(w)
	realDo(w, lead, "maestro work take w1", "maestro work add 'Raise tea' --to api --worktree", "maestro work add 'Rename tea' --to docs --worktree --profile other")
	for _, c := range []struct{ seat, item, line string }{{"peer-api", "w2", "tea 10"}, {"peer-docs", "w3", "chai 1"}} {
		peer := realTold(w, c.seat, c.item+" OPEN")
		if seen := realDo(w, peer, "maestro work take "+c.item, "git status --short", "cat prices"); !strings.Contains(seen, "?? prices") || !strings.Contains(seen, "tea 1\nmilk 2") {
			t.Errorf("%s begins with %q", c.seat, seen)
		}
		realDo(w, peer, write(c.line), "maestro work return "+c.item+" Done && maestro status")
		lead.WaitPrompt(c.item + " RETURNED")
	}
	if got := w.Read(file); got != prices {
		t.Errorf("before any accept the project has %q", got)
	}
	if leadHarness == "codex" && realTry(w, lead, "touch .git/probe")[0].Exit == 0 {
		t.Errorf("the Lead can write to .git")
	}
	_, diff, _ := strings.Cut(lead.Must("status", "w2"), "\ndiff: ")
	diff, _, _ = strings.Cut(diff, "\n")
	treeSays(t, realDo(w, lead, diff, "maestro work accept w2"), "+tea 10", "merged into the team's folder")
	treeSays(t, realTry(w, lead, "maestro work accept w3")[0].Output, "APPLY_CONFLICT")
	realDo(w, lead, "maestro work note w3 'Keep both' --rework")
	peer := realTold(w, "peer-docs", "w3 REWORK")
	treeSays(t, realDo(w, peer, "maestro work take w3", "cat prices"), "conflict markers in: prices", "<<<<<<<", "tea 10", "chai 1")
	realDo(w, peer, write("chai 10"), "maestro work return w3 Resolved && maestro status")
	lead.WaitPrompt("Resolved")
	realDo(w, lead, "maestro work accept w3")
	treeHolds(t, w, "cat prices && git status --porcelain", "chai 10 milk 2 ?? prices")
}
