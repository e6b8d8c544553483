package show

import (
	"fmt"
	"slices"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// item prints an item in full. Of its returns, only the current one still matters.
func (p *Page) item(record api.ItemRecord) {
	w := record.Work
	p.Printf("%s %s%s; assigned to %s, reviewed by %s", p.ItemID(w), itemState(w), already(record.Guide), w.AssignedTo, w.AssignedTo.Above())
	if w.Owner != "" {
		p.Printf("; owner: %s", w.Owner)
	}
	p.Printf("\n")
	p.field("objective", w.Objective)

	for _, entry := range history(record) {
		switch entry := entry.(type) {
		case *api.NoteView:
			p.field("note from "+string(entry.Actor)+inBrackets(entry.Flag), entry.Body)
		case *api.ReturnView:
			if entry.Revision == w.ReturnRevision {
				p.returned(entry)
			}
		case *slp.Decision:
			p.decision(*entry)
		case *api.AcceptanceView:
			p.Printf("%s by %s\n", entry.Outcome, entry.Actor)
			p.field("reason", string(entry.Reason))
		}
	}
	p.field("abandoned by "+string(w.AbandonedBy), string(w.AbandonmentReason))
}

// history returns an item's returns, notes, decisions and acceptance, oldest first.
func history(record api.ItemRecord) (entries []any) {
	at := map[any]slp.Time{}
	add := func(entry any, createdAt slp.Time) { entries, at[entry] = append(entries, entry), createdAt }
	for _, r := range record.Returns {
		add(&r, r.CreatedAt)
	}
	for _, note := range record.Notes {
		add(&note, note.CreatedAt)
	}
	for _, d := range record.Decisions {
		add(&d, d.CreatedAt)
	}
	if done := record.Acceptance; done != nil {
		add(done, done.CreatedAt)
	}
	slices.SortStableFunc(entries, func(a, b any) int { return at[a].Compare(at[b].Time) })
	return entries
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
	p.field("proof", string(r.Proof))
	p.field("blocker", string(r.Blocker))
	p.field("risk", string(r.Risk))
	if r.Snapshot != nil {
		p.field(fmt.Sprintf("changed in its worktree (%d)", len(r.Changed)), strings.Join(r.Changed, "\n")+"\n")
		p.field("diff", r.DiffCommand)
		p.field("apply", r.ApplyCommand)
	}
}

func (p *Page) decision(d slp.Decision) {
	p.field(fmt.Sprintf("decision %s by %s (%s)", d.ID, d.Actor, decisionLinks(d)), d.Choice)
	p.field("why", d.Why)
}

func decisionLinks(d slp.Decision) string {
	about := string(d.Scope)
	if d.WorkID != "" {
		d.WorkID = slp.Optional(d.IDFor(d.Actor, string(d.WorkID)))
	}
	for _, link := range [][2]slp.Optional{{"on", d.WorkID}, {"replaces", d.Replaces}, {"REPLACED by", d.ReplacedBy}} {
		if link[1] != "" {
			about += fmt.Sprintf(", %s %s", link[0], link[1])
		}
	}
	return about
}

func (p *Page) field(label, text string) {
	if text != "" {
		p.Printf("%s: %s\n", label, Indented(text))
	}
}
