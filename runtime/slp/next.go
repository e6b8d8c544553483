package slp

import (
	"fmt"
	"slices"
)

// This file words the next: line. Each step of a seat costs a model request, so the line joins
// what can share a step, and ends the turn where nothing else is left.

const (
	endTurn     = "end your turn; a notice will wake you"
	checkPassed = "; the team's check has passed, and need not be run again unless files have changed since"
	// HubRests is what comes next at the Hub, whose caller may be a person or an agent.
	HubRests = "nothing to run; the team will say when it needs the Hub"
)

// A Reader is an actor, with the latest entry of each item that its conversation has been sent.
type Reader struct {
	Actor Actor
	Sent  map[WorkID]int
	Quirks
}

// Quirks are the ways of saving a model request that a harness lacks. Its seats are not told of them.
type Quirks struct {
	// AsksAboutJoins is set if a line that joins a command of Maestro's to another may need an
	// approval that neither needs alone.
	AsksAboutJoins bool
	// CannotEndTurn is set if --end-turn does nothing.
	CannotEndTurn bool
}

func (r Reader) knows(d Debt) bool { return r.Sent[d.Item.ID] >= d.Entry }

// Next returns what the reader should do now. shown is the item that it has just read, or nil;
// that item comes first.
func (t *Team) Next(r Reader, shown *Item) string {
	if t.Paused() && r.Actor != Hub {
		return PausedLine
	}
	next := t.next(r, shown)
	if r.Actor == Lead && shown != nil && shown.Amended && shown.HeldBy(Lead) {
		debt, owes := FirstDebt(Lead, t.Items...)
		if owes && debt.Duty == Review {
			return next + "; judge it by the notes on " + shown.ID.String() + " too"
		}
	}
	if r.Actor != Supervisor || shown == nil || !shown.HubSpoke {
		return next
	}
	const onlyYou = "only you have the Hub's last word; "
	debt, owes := FirstDebt(Supervisor, shown)
	if owes && debt.Duty == Answer {
		return onlyYou + "pass it on: " + next
	}
	passOn := fmt.Sprintf(`maestro work note %s "<what it means for the team>"`, shown.ID)
	if shown.State == Done {
		passOn = `maestro work add "<objective>"`
	}
	if next == endTurn && !r.CannotEndTurn {
		passOn += " --end-turn"
	}
	return onlyYou + "if the team has yet to act on it, " + passOn + "; otherwise " + next
}

// Rests reports whether the seat has no work, owed or held, other than what waits for an answer.
func (t *Team) Rests(seat Actor) bool { return t.next(Reader{Actor: seat}, nil) == endTurn }

func (t *Team) next(r Reader, shown *Item) string {
	if shown != nil {
		if debt, owes := FirstDebt(r.Actor, shown); owes {
			return t.settle(debt, r.Quirks, true)
		}
		if shown.HeldBy(r.Actor) && t.ShouldWork(shown) {
			return t.finish(shown)
		}
	}
	if r.Actor == Hub {
		return HubRests
	}
	if debt, owes := FirstDebt(r.Actor, t.Items...); owes {
		return t.settle(debt, r.Quirks, r.knows(debt))
	}
	for _, n := range t.Notices {
		if n.To == r.Actor && n.Kind == News && t.Holds(n) == "" {
			return "maestro status " + n.Item.String()
		}
	}
	held := t.first(func(i *Item) bool { return i.HeldBy(r.Actor) && t.ShouldWork(i) })
	if held != nil {
		return t.finish(held)
	}
	if r.Actor == Lead && t.led() != nil {
		return "unless more needs handing out, " + endTurn
	}
	return endTurn
}

// led returns an item that the Lead holds and has no open question on, or nil.
func (t *Team) led() *Item {
	return t.first(func(i *Item) bool { return i.HeldBy(Lead) && !i.AskedBy(Lead) })
}

// settle says how to end a debt. known says that the seat has read what it is about.
func (t *Team) settle(d Debt, q Quirks, known bool) string {
	id := d.Item.ID.For(d.Seat, t.ID)
	switch {
	case d.Seat == Hub:
		return AnswerCommand(id)
	case d.Duty == Take && known && !q.AsksAboutJoins:
		return "maestro work take " + id + " && <your first command>"
	case d.Duty == Take:
		return "maestro work take " + id
	case d.Duty == Review && known:
		return t.review(d, q)
	case d.Duty == Review && d.Item.Checked:
		return "maestro status " + id + ", then maestro work accept " + id + " or send it back" + checkPassed
	case d.Duty == Review && q.AsksAboutJoins:
		return "maestro status " + id + ", then your check, then maestro work accept " + id + " or send it back"
	case d.Duty == Review:
		return "maestro status " + id + " && <your check>, then maestro work accept " + id + " or send it back"
	}
	answer := fmt.Sprintf("%s%s (add --blocked to ask %s instead)", AnswerCommand(id), t.ending(d, q), d.Seat.Above())
	if !known {
		return "maestro status " + id + ", then " + answer
	}
	return answer
}

func (t *Team) review(d Debt, q Quirks) string {
	accept := "maestro work accept " + d.Item.ID.String()
	sendBack := fmt.Sprintf(`maestro work note %s "<what to fix>" --rework%s`, d.Item.ID, t.ending(d, q))
	if d.Seat == Supervisor {
		accept += ` --reason "<the result, and what you checked>"`
	}
	isLastPart := d.Seat == Lead && !slices.ContainsFunc(t.Items, func(i *Item) bool {
		return i.ID != d.Item.ID && Lead.Outranks(i.AssignedTo) && i.State != Done
	})
	whole := t.led()
	last := ""
	switch {
	case !isLastPart || whole == nil:
		accept += t.ending(d, q)
	case d.Item.Worktree == "":
		last = fmt.Sprintf("; if the whole is done and checked too, in one step: %s && %s", accept, t.returnCommand(whole))
	}
	if t.Commits(d.Item) {
		accept += ", which commits it,"
	}
	switch {
	case d.Item.Checked && d.Item.Worktree != "":
		return accept + ", which merges it, if its diff holds; else " + sendBack + checkPassed
	case d.Item.Checked:
		return accept + " if it does what was asked, else " + sendBack + last + checkPassed
	case d.Item.Worktree != "":
		return accept + ", which merges it, if its diff and proof hold; else " + sendBack
	}
	return accept + " once you have seen your check pass, else " + sendBack + last
}

// ending returns the flag that ends the turn, unless the seat has more to do than this debt.
func (t *Team) ending(d Debt, q Quirks) string {
	if q.CannotEndTurn {
		return ""
	}
	for _, item := range t.Items {
		for other := range item.Debts() {
			if other.Seat == d.Seat && other.Entry != d.Entry && !other.Suspended() {
				return ""
			}
		}
	}
	return " --end-turn"
}

// AnswerCommand is the command that answers a question on an item.
func AnswerCommand(id string) string { return `maestro work note ` + id + ` "<answer>"` }

func (t *Team) finish(i *Item) string {
	next := "when the work is done: " + t.returnCommand(i)
	if check := t.CheckFor(i); check != "" {
		next += ", which itself runs the team's check: " + Shorten(check, 80)
	}
	return next
}

func (t *Team) returnCommand(i *Item) string {
	result := "<result>"
	if t.Commits(i) {
		result = "<result, as a commit message>"
	}
	return fmt.Sprintf(`maestro work return %s "%s" --proof "<what you ran and saw>"`, i.ID, result)
}
