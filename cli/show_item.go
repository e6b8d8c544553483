package cli

import (
	"fmt"
	"io"
	"slices"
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

	for _, entry := range history(record) {
		switch entry := entry.(type) {
		case *slp.NoteView:
			field(out, "note from "+string(entry.Actor)+inBrackets(entry.Flag), entry.Body)
		case *slp.ReturnView:
			if entry.Revision == w.ReturnRevision {
				showReturn(out, entry)
			}
		case *slp.Decision:
			showDecision(out, *entry)
		case *slp.AcceptanceView:
			fmt.Fprintf(out, "%s by %s\n", entry.Outcome, entry.Actor)
			field(out, "reason", string(entry.Reason))
		}
	}
	field(out, "abandoned by "+string(w.AbandonedBy), string(w.AbandonmentReason))
}

// history returns an item's returns, notes, decisions and acceptance, oldest first.
func history(record slp.ItemRecord) (entries []any) {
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

func itemState(w slp.ItemView) string {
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
