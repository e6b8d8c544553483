package cli

import (
	"fmt"
	"io"
	"strings"

	"maestro/runtime/slp"
)

func (a *app) showRecord(record slp.ItemRecord) {
	showItem(a.out, record)
	a.showNext(record.Guide)
}

// showItem prints an item in full. Of its returns, only the current one still matters.
func showItem(out io.Writer, record slp.ItemRecord) {
	w := record.Work
	fmt.Fprintf(out, "%s %s%s; assigned to %s, reviewed by %s", itemID(w), itemState(w), already(record.Guide), w.AssignedTo, w.AssignedTo.Above())
	if w.Owner != "" {
		fmt.Fprintf(out, "; owner: %s", w.Owner)
	}
	fmt.Fprintln(out)
	field(out, "objective", w.Objective)

	var current *slp.ReturnView
	if len(record.Returns) > 0 {
		current = &record.Returns[len(record.Returns)-1]
	}
	for _, note := range record.Notes {
		if current != nil && note.CreatedAt.After(current.CreatedAt.Time) {
			showReturn(out, current)
			current = nil
		}
		label := "note from " + string(note.Actor)
		if note.Flag != "" {
			label += " (" + string(note.Flag) + ")"
		}
		field(out, label, note.Body)
	}
	if current != nil {
		showReturn(out, current)
	}
	for _, d := range record.Decisions {
		showDecision(out, d)
	}
	if done := record.Acceptance; done != nil {
		fmt.Fprintf(out, "%s by %s\n", done.Outcome, done.Actor)
		field(out, "reason", string(done.Reason))
	}
	field(out, "abandoned by "+string(w.AbandonedBy), string(w.AbandonmentReason))
}

func itemState(w slp.ItemView) string {
	switch {
	case w.AbandonedBy != "":
		return string(w.State) + " (abandoned)"
	case w.ReworkGranted:
		return string(w.State) + " (rework)"
	case w.Blocked:
		return string(w.State) + " (blocked)"
	case w.AcceptanceOutcome == slp.Optional(slp.Cancelled):
		return string(w.State) + " (cancelled)"
	}
	return string(w.State)
}

func showReturn(out io.Writer, r *slp.ReturnView) {
	field(out, fmt.Sprintf("return %d from %s", r.Revision, r.Actor), r.Body)
	field(out, "proof", string(r.Proof))
	field(out, "blocker", string(r.Blocker))
	field(out, "risk", string(r.Risk))
	if r.Snapshot != nil {
		field(out, fmt.Sprintf("changed in its worktree (%d)", len(r.Changed)), strings.Join(r.Changed, "\n")+"\n")
		field(out, "diff", r.DiffCommand)
		field(out, "apply", r.ApplyCommand)
	}
}

func showDecision(out io.Writer, d slp.Decision) {
	field(out, fmt.Sprintf("decision %s by %s (%s)", d.ID, d.Actor, decisionLinks(d)), d.Choice)
	field(out, "why", d.Why)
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

func field(out io.Writer, label, text string) {
	if text != "" {
		fmt.Fprintf(out, "%s: %s\n", label, indented(text))
	}
}
