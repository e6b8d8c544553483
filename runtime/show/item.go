package show

import (
	"fmt"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// item prints an item, and what comes next.
func (p *Page) item(record api.ItemRecord) {
	p.Item(record)
	p.briefing(record.Worktree)
	p.sharing(record.SharedWith)
	p.Next(record.Next)
}

// Item prints an item. Of its returns, only the current one still matters.
func (p *Page) Item(record api.ItemRecord) {
	w := record.Work
	p.Printf("%s %s%s; assigned to %s, reviewed by %s", p.ItemID(w), itemState(w), already(record.Guide), w.AssignedTo, w.AssignedTo.Above())
	if w.Owner != "" {
		p.Printf("; owner: %s", w.Owner)
	}
	p.Printf("\n")
	if record.Excerpt != nil {
		p.WriteString(*record.Excerpt)
	} else {
		p.WriteString(Objective(w.Objective))
	}
	if w.ReturnRevision == 0 && record.Worktree == nil { // a return and a take name it themselves
		p.field("worktree", w.Worktree)
	}
	for _, event := range record.History {
		if event.Return == nil || event.Return.Revision == w.ReturnRevision {
			p.WriteString(Event(event))
		}
	}
	p.field("abandoned by "+string(w.AbandonedBy), string(w.AbandonmentReason))
}

// Objective returns an item's objective as it is printed.
func Objective(text string) string { return "objective: " + Indented(text) + "\n" }

// Event returns one step of an item's history as it is printed.
func Event(event api.Event) string {
	var p Page
	switch {
	case event.Note != nil:
		p.field("note from "+string(event.Note.Actor)+inBrackets(event.Note.Flag), event.Note.Body)
	case event.Return != nil:
		p.returned(event.Return)
	case event.Decision != nil:
		p.decision(*event.Decision)
	case event.Acceptance != nil:
		p.Printf("%s by %s\n", event.Acceptance.Outcome, event.Acceptance.Actor)
		p.field("reason", string(event.Acceptance.Reason))
		if merge := event.Acceptance.Merge; merge != nil {
			p.merge(merge, event.Acceptance.Outcome)
			p.field("undo", merge.UndoCommand)
		}
	}
	return p.String()
}

func inBrackets(flag slp.Optional) string {
	if flag == "" {
		return ""
	}
	return " (" + string(flag) + ")"
}

func itemState(w api.ItemView) string {
	switch {
	case w.AbandonedBy != "":
		return string(w.State) + " (abandoned)"
	case w.Waiting:
		return string(w.State) + " (waiting for the worktree)"
	case w.ReworkGranted:
		return string(w.State) + " (rework)"
	case w.Blocked:
		return fmt.Sprintf("%s (blocked: %s has asked %s)", w.State, w.AskedBy, slp.Actor(w.AskedBy).Above())
	case w.AcceptanceOutcome == slp.Optional(slp.Cancelled):
		return string(w.State) + " (cancelled)"
	}
	return string(w.State)
}

func (p *Page) returned(r *api.ReturnView) {
	p.field(fmt.Sprintf("return %d from %s", r.Revision, r.Actor), r.Body)
	p.field("claimed proof", string(r.Proof))
	p.field("blocker", string(r.Blocker))
	p.field("risk", string(r.Risk))
	p.check(r.Check)
	if r.Snapshot != nil {
		p.snapshot(r.Snapshot, r.Worktree)
	}
}

func (p *Page) decision(d slp.Decision) {
	p.field(fmt.Sprintf("decision %s by %s (%s)", d.ID, d.Actor, decisionLinks(d)), d.Choice)
	p.field("why", d.Why)
}

func decisionLinks(d slp.Decision) string {
	links := []string{string(d.Scope)}
	if d.WorkID != "" {
		links = append(links, "on "+d.IDFor(d.Actor, string(d.WorkID)))
	}
	if d.Replaces != "" {
		links = append(links, "replaces "+string(d.Replaces))
	}
	if d.ReplacedBy != "" {
		links = append(links, "REPLACED by "+string(d.ReplacedBy))
	}
	return strings.Join(links, ", ")
}

func (p *Page) field(label, text string) {
	if text != "" {
		p.Printf("%s: %s\n", label, Indented(text))
	}
}
