package show

import (
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// Reply prints the data that answers a request.
func (p *Page) Reply(r *api.Request, data any) {
	p.Either(data, func() {
		switch data := data.(type) {
		case api.Status:
			p.status(data, r.All)
		case api.ItemRecord:
			p.item(data)
			p.Next(data.Next)
		case api.WorkResult:
			p.Printf("%s %s%s\n", p.ItemID(data.Work), p.effect(r, data.Work), already(data.Guide))
			p.Next(data.Next)
		case api.DecisionResult:
			if d := data.Decision; r.Op == api.OpDecide {
				p.Printf("%s decided (%s)%s\n", d.ID, decisionLinks(d), p.told(d.WorkID != ""))
				if d.Scope == slp.ScopeOwner && d.TeamID == "" {
					p.Printf("no team is told: --work gives a decision to one, and --scope cross-team to all\n")
				}
			} else {
				p.decision(d)
			}
			p.Next(data.Next)
		case slp.Actor:
			p.Printf("said to %s; any answer comes as a new prompt\n", data)
			p.Next("")
		case api.Queues:
			p.queues(data)
		case api.Restored:
			p.Printf("teams restored: %d %s\n", len(data.Teams), strings.Join(data.Teams, ", "))
		case api.Report:
			p.report(data)
		}
	})
}

// effect says what an operation has done to its item.
func (p *Page) effect(r *api.Request, w api.ItemView) string {
	switch {
	case r.Op == api.OpAdd:
		return string(w.State) + " for " + string(w.AssignedTo)
	case r.Op == api.OpReturn:
		return string(w.State) + " to " + string(w.AssignedTo.Above())
	case r.Op == api.OpAccept:
		return string(w.State) + ": " + string(w.AcceptanceOutcome)
	case r.Flag == slp.Blocked:
		return "noted, and the seat above you is asked"
	case r.Flag == slp.Rework:
		return "sent back for rework"
	}
	return "noted" + p.told(true)
}

// told spares the Hub a word in talk after an entry on an item.
func (p *Page) told(onItem bool) string {
	if onItem && !p.InSeat {
		return ", and the Team Supervisor is told"
	}
	return ""
}

func already(guide api.Guide) string {
	if guide.Repeated {
		return " (already, so nothing changed)"
	}
	return ""
}

func (p *Page) queues(queues api.Queues) {
	p.Printf("plugin process: pid %d\n", queues.Service.PID)
	if pane := queues.Runtime; pane != nil && pane.PID != 0 {
		p.Printf("runtime pane: on, pid %d\n", pane.PID)
	} else if pane != nil {
		p.Printf("runtime pane: off\n")
	}
	list := func(label string, notices []api.Queued) {
		p.Printf("%s: %d\n", label, len(notices))
		for _, n := range notices {
			p.Printf("  to %s of %s (%s): %s\n", n.Target, n.TeamID, n.Reason, n.Line)
		}
	}
	list("pending", queues.Pending)
	list("unreachable", queues.Unreachable)
	p.Next("")
}
