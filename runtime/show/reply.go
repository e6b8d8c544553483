package show

import (
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file holds the printers that the route table names: one for each request, in text form.

// Status prints an item, a decision or an overview.
func (p *Page) Status(r *api.StatusRequest, result api.StatusResult) {
	switch {
	case result.Item != nil:
		p.item(*result.Item)
	case result.Decision != nil:
		p.decisionFrom(r.From, *result.Decision)
	case result.Overview.Role == nil:
		p.hubStatus(*result.Overview)
	case r.All:
		p.wholeSeatStatus(*result.Overview)
	default:
		p.briefSeatStatus(*result.Overview)
	}
}

// Added prints the reply to work add.
func (p *Page) Added(_ *api.AddRequest, result api.WorkResult) {
	what := string(result.Work.State) + " for " + string(result.Work.AssignedTo)
	if result.Work.Waiting {
		what += "; it waits until that Peer's earlier item is DONE, and then starts from the project as it stands"
	}
	p.effect(result, what)
}

// Taken prints the reply to work take.
func (p *Page) Taken(_ *api.TakeRequest, record api.ItemRecord) { p.item(record) }

// Noted prints the reply to work note.
func (p *Page) Noted(r *api.NoteRequest, result api.WorkResult) {
	p.answered(result.Answered)
	switch r.Flag {
	case slp.Blocked:
		p.effect(result, "noted, and the seat above you is asked")
	case slp.Rework:
		p.effect(result, "sent back for rework")
	default:
		p.effect(result, "noted"+p.supervisorIsTold())
	}
}

// Returned prints the reply to work return.
func (p *Page) Returned(_ *api.ReturnRequest, result api.WorkResult) {
	p.check(result.Check)
	p.effect(result, string(result.Work.State)+" to "+string(result.Work.AssignedTo.Above()))
}

// Accepted prints the reply to work accept.
func (p *Page) Accepted(_ *api.AcceptRequest, result api.WorkResult) {
	p.effect(result, string(result.Work.State)+": "+string(result.Work.AcceptanceOutcome))
}

// Decided prints the reply to decide.
func (p *Page) Decided(_ *api.DecideRequest, result api.DecisionResult) {
	d := result.Decision
	told := ""
	if d.WorkID != "" {
		told = p.supervisorIsTold()
	}
	p.Printf("%s decided (%s)%s\n", d.ID, decisionLinks(d), told)
	if d.Scope == slp.ScopeOwner && d.TeamID == "" {
		p.Printf("no team is told: --work gives a decision to one, and --scope cross-team to all\n")
	}
	p.Next(result.Next)
}

// Talked prints the reply to talk.
func (p *Page) Talked(_ *api.TalkRequest, to slp.Actor) {
	p.Printf("said to %s; any answer comes as a new prompt\n", to)
	p.Next("")
}

// Peeked prints an item for the board.
func (p *Page) Peeked(_ *api.PeekRequest, record api.ItemRecord) { p.item(record) }

// Restored prints the reply to slp restore.
func (p *Page) Restored(_ *api.RestoreRequest, restored api.Restored) {
	p.Printf("teams restored: %d %s\n", len(restored.Teams), strings.Join(restored.Teams, ", "))
}

// Queues prints the reply to slp status.
func (p *Page) Queues(_ *api.QueuesRequest, queues api.Queues) {
	p.Printf("plugin process: pid %d\n", queues.Service.PID)
	if pane := queues.Runtime; pane != nil && pane.PID != 0 {
		p.Printf("runtime pane: on, pid %d\n", pane.PID)
	} else if pane != nil {
		p.Printf("runtime pane: off\n")
	}
	p.queue("pending", queues.Pending)
	p.queue("unreachable", queues.Unreachable)
	p.Next("")
}

func (p *Page) queue(label string, notices []api.Queued) {
	p.Printf("%s: %d\n", label, len(notices))
	for _, n := range notices {
		p.Printf("  to %s of %s (%s): %s\n", n.Target, n.TeamID, n.Reason, n.Line)
	}
}

// effect says what an operation has done to its item, and what comes next.
func (p *Page) effect(result api.WorkResult, what string) {
	p.Printf("%s %s%s\n", p.ItemID(result.Work), what, already(result.Guide))
	p.leftOut(result.Snapshot)
	p.merge(result.Merge, slp.Flag(result.Work.AcceptanceOutcome))
	p.Next(result.Next)
}

// supervisorIsTold spares the Hub a word in talk after an entry on an item.
func (p *Page) supervisorIsTold() string {
	if p.InSeat {
		return ""
	}
	return ", and the Team Supervisor is told"
}

func already(guide api.Guide) string {
	if guide.Repeated {
		return " (already, so nothing changed)"
	}
	return ""
}

// answered lists the questions to the human that a note has closed.
func (p *Page) answered(questions []string) {
	for _, question := range questions {
		p.Printf("answered: %s\n", Indented(question))
	}
}
