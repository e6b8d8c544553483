//go:build harness || live

package e2e

import (
	"testing"

	"maestro/scripts/rig"
)

func TestHarnessBranches(t *testing.T) {
	t.Parallel()
	realBranches(t, realWorld(t, rig.Options{}, claudeEditing))
}

// realBranches runs a Claude team and a Codex team at once, on two branches of a project whose test needs
// a package that npm installs. No seat is asked anything, for trust or for a command.
func realBranches(t *testing.T, w *rig.World) {
	const setup, check = "npm ci --offline --no-audit --no-fund --no-update-notifier", "node test.js"
	w.Write("money/package.json", `{"name": "money", "version": "1.0.0"}`)
	w.Write("money/index.js", "exports.cents = euros => Math.round(euros * 100)\n")
	w.Write("code/shop/package.json", `{"name": "shop", "private": true}`)
	w.Write("code/shop/test.js", "require('assert').equal(require('./price'), 150)\n")
	w.Write("code/shop/price.js", "module.exports = 0\n")
	installSh(w, w.Hub.In(w.Project), `npm pack --silent --offline ~/money && npm install --silent --offline --no-audit ./money-1.0.0.tgz &&
		echo node_modules/ >>.git/info/exclude && git add -A && git commit -qm Price`)
	branchProject(w, setup, check)
	w.WriteConfig(w.Read("maestro/config.yaml") + realQuiet)
	before := checkoutState(w)

	w.Start("Price the cart", "--branch", "claude")
	for _, name := range []string{"team-supervisor", "lead", "peer"} {
		w.WriteProfile(name, "harness: codex\n")
	}
	w.Start("Price the VAT", "--branch", "codex")

	t.Run("teams", func(t *testing.T) {
		for _, branch := range []string{"claude", "codex"} {
			t.Run(branch, func(t *testing.T) {
				t.Parallel()
				realBranchJob(t, w, branch)
			})
		}
	})
	for _, branch := range []string{"claude", "codex"} {
		w.Hub.Must("team", "stop", "shop-"+branch)
		treeSays(t, w.Hub.In(w.Project).Must("report", "shop-"+branch), "Outcome: **done**", "1 commit after", "1 file, +1 -1", "**passed")
		installSh(w, w.Hub, "git clone -q -b "+branch+" "+w.Project+" ~/"+branch+"-clone && cd ~/"+branch+"-clone && "+setup+" && "+check)
	}
	if now := checkoutState(w); now != before {
		t.Errorf("the checkout was:\n%s\nand is:\n%s", before, now)
	}
}

func realBranchJob(t *testing.T, w *rig.World, branch string) {
	told := func(seat, notice string) rig.Agent {
		a := w.SeatOf("shop-"+branch, seat)
		a.WaitPrompt(notice)
		a.Rest()
		return a
	}
	lead := told("lead", "w1 OPEN")
	steps := realTry(w, lead, "maestro work take w1", "maestro work return w1 Done --proof 'all tests pass'", "maestro work add 'Price it' --to api --worktree")
	treeSays(t, steps[1].Output, "CHECK_FAILED", "AssertionError")
	realDo(w, told("peer-api", "w2 OPEN"), "maestro work take w2",
		"tee price.js <<'EOF'\nmodule.exports = require('money').cents(1.5)\nEOF", "maestro work return w2 Done && maestro status")
	lead.WaitPrompt("w2 RETURNED")
	realDo(w, lead, "maestro work accept w2", "maestro work return w1 Priced && maestro status")
	treeSays(t, realDo(w, told("team-supervisor", "w1 RETURNED"), "maestro work accept w1"), "committed to "+branch)
}
