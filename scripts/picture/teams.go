package main

import (
	"slices"
	"strings"

	"maestro/scripts/rig/model"
)

var teams = []struct{ name, objective string }{
	{"shop", "Add discount codes to the checkout, with tests"},
	{"billing", "Move invoices to the new tax service"},
	{"website", "Rewrite the install guide and check every link"},
	{"infra", "Cache dependencies in CI"},
}

// The lines of a part that are not commands.
const (
	await = "await " // end each turn until a prompt holds the rest of the line
	ask   = "ask "   // the rest of the line is a command that needs approval
	busy  = "busy"   // work on, for good
)

// parts are what each seat does, by team and seat. The others only answer their ready challenge.
var parts = map[string][]string{
	"shop/lead": {
		`maestro work take w1`,
		`maestro work add "Design the discounts table" --to api`,
		`maestro work add "Add the code field to the cart page" --to ui`,
		await + "w2 RETURNED",
		`maestro work accept w2`,
		`maestro work add "Migrate, then validate codes in POST /checkout" --to api`,
		`maestro work add "Show why a code was refused" --to ui`,
	},
	"shop/peer-api": {
		`maestro work take w2`,
		`maestro work return w2 "The schema is in db/discounts.sql"`,
		await + "w4 OPEN",
		`maestro work take w4`,
		ask + "  createdb shop_test &&\n  make migrate &&\n  make seed",
	},
	"shop/peer-ui":            {`maestro work take w3`, `touch discount-field.tsx`, `git status --short`, busy},
	"billing/lead":            {`maestro work take w1`, `maestro work add "Map the tax codes" --to tax`, busy},
	"billing/peer-tax":        {`maestro work take w2`, busy},
	"website/team-supervisor": {await + "w1 BLOCKED", `maestro work note w1 "May the guide drop Windows 10?" --blocked`},
	"website/lead":            {`maestro work take w1`, `maestro work note w1 "Is Windows 10 still supported?" --blocked`},
	"infra/lead":              {`maestro work take w1`, `maestro work return w1 "Modules and build output are cached"`},
	"infra/team-supervisor":   {await + "w1 RETURNED", `maestro work accept w1`},
}

// play gives a seat the first line of its part that it has not yet done.
func play(r *model.Request) model.Reply {
	for _, line := range parts[r.Team+"/"+r.Seat] {
		cue, waits := strings.CutPrefix(line, await)
		command, asks := strings.CutPrefix(line, ask)
		switch {
		case slices.ContainsFunc(r.Steps, func(s model.Step) bool { return s.Command == command || waits && strings.Contains(s.Prompt, cue) }):
		case waits:
			return model.Say("Waiting for the next notice.")
		case line == busy:
			<-r.Done
		default:
			return model.Reply{Command: command, Approval: asks}
		}
	}
	return model.Say("Nothing more until the next notice.")
}
