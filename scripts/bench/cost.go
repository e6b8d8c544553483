package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"maestro/profiles/harness/claude"
	"maestro/scripts/bench/cost"
	"maestro/scripts/rig"
)

// cost runs each job on Maestro and on Claude Code's agent teams. $COST names some of the runs, such
// as "shop codex", and has each of their requests listed.
func (b *bench) cost() {
	if !onPath("claude", "codex", "pi", "node") {
		b.lacks("claude, codex, pi and node on PATH")
		return
	}
	onClaude, onCodex := cost.All("harness: claude"), cost.All("harness: codex")
	piPeers := onClaude
	piPeers.Peer = "harness: pi"
	shop, warehouse := cost.Shop(), cost.Warehouse()
	runs := []struct {
		name, title string
		run         func() cost.Ledger
	}{
		{"shop", "Shop: Maestro", func() cost.Ledger { return cost.OnMaestro(b.stage, shop, onClaude) }},
		{"teams", "Shop: agent teams", func() cost.Ledger { return cost.OnAgentTeams(b.stage, shop, nil) }},
		{"lean-teams", "Shop: agent teams, lean", func() cost.Ledger { return cost.OnAgentTeams(b.stage, shop, claude.LeanTools()) }},
		{"typed", "Shop: Maestro, typed", func() cost.Ledger { return cost.OnMaestro(b.stage, shop, cost.All("harness: claude\nlink: false")) }},
		{"codex", "Shop: Maestro on Codex", func() cost.Ledger { return cost.OnMaestro(b.stage, shop, onCodex) }},
		{"pi", "Shop: Maestro, pi Peers", func() cost.Ledger { return cost.OnMaestro(b.stage, shop, piPeers) }},
		{"warehouse", "Warehouse: Maestro", func() cost.Ledger { return cost.OnMaestro(b.stage, warehouse, onClaude) }},
		{"warehouse-teams", "Warehouse: agent teams", func() cost.Ledger { return cost.OnAgentTeams(b.stage, warehouse, nil) }},
		{"warehouse-lean-teams", "Warehouse: agent teams, lean", func() cost.Ledger { return cost.OnAgentTeams(b.stage, warehouse, claude.LeanTools()) }},
	}
	listed := strings.Fields(os.Getenv("COST"))
	if b.quick && len(listed) == 0 {
		runs = runs[:2]
	}
	ledgers := map[string]cost.Ledger{}
	rows := "| Run | Requests | By seat | Tokens sent | Uncached | Output | Price |\n|---|--:|---|--:|--:|--:|--:|\n"
	for _, r := range runs {
		if len(listed) > 0 && !slices.Contains(listed, r.name) {
			continue
		}
		ledger := r.run()
		b.closeWorlds()
		if len(listed) > 0 {
			fmt.Printf("\n### %s\n\n```\n%s```\n", r.title, ledger.Listing())
		}
		ledgers[r.name] = ledger
		bill := ledger.Total()
		rows += fmt.Sprintf("| %s | %d | %s | %.0f | %.0f | %.0f | %.0f |\n",
			r.title, len(ledger), ledger.BySeat(), bill.Sent, bill.Uncached, bill.Output, bill.Price())
	}
	fmt.Printf("\nReal harnesses and a scripted model. Shop has three workers, a question and a rework; Warehouse has twice that, "+
		"and long texts. Tokens are bytes over 4. A cached token costs 0.1, an uncached one 1.25, and output 5.\n\n%s", rows)

	b.table("Beside Maestro stands Claude Code's agent teams.")
	b.requests("Shop: requests", ledgers["shop"], 22)
	b.price("Shop: price", ledgers["shop"], ledgers["teams"], 0.5)
	b.price("Shop: price, beside lean agent teams", ledgers["shop"], ledgers["lean-teams"], 0)
	b.price("Shop: price, typed", ledgers["typed"], ledgers["teams"], 0)
	b.price("Shop: price, with pi Peers", ledgers["pi"], ledgers["teams"], 0)
	b.requests("Shop: requests on Codex", ledgers["codex"], 34)
	b.price("Warehouse: price", ledgers["warehouse"], ledgers["warehouse-teams"], 0)
	b.price("Warehouse: price, beside lean agent teams", ledgers["warehouse"], ledgers["warehouse-lean-teams"], 0)
}

func (b *bench) stage(options rig.Options) *rig.World {
	best := bestHerdr()
	options.Herdr, options.Slow = best.Herdr, best.Slow
	return b.world(options)
}

func (b *bench) requests(what string, ledger cost.Ledger, limit float64) {
	if ledger != nil {
		b.atMost(what, float64(len(ledger)), limit, "")
	}
}

// price prints one job's price beside another's, if both ran. A limit of 0 is no target.
func (b *bench) price(what string, ledger, beside cost.Ledger, limit float64) {
	if ledger == nil || beside == nil {
		return
	}
	ours, theirs := ledger.Total().Price(), beside.Total().Price()
	target := ""
	if limit > 0 {
		target = fmt.Sprintf("at most %g times", limit)
	}
	b.row(what, number(ours), number(theirs), fmt.Sprintf("%.2f", ours/theirs), target, ours/theirs <= limit)
}
