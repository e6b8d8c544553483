package slp

import (
	"fmt"
	"iter"
)

// A Duty is a kind of debt. The values are in order of urgency.
type Duty int

// What a seat can owe.
const (
	Answer Duty = iota
	Review
	Take
)

// A Debt is something that a seat owes. This one rule drives next:, redelivery and attention.
type Debt struct {
	Seat  Actor
	Duty  Duty
	Item  *Item
	Entry int
}

// Suspended reports whether the debtor has passed the matter up and waits for an answer.
func (d Debt) Suspended() bool { return d.Item.AskedBy(d.Seat) }

// Debts yields what is owed on the item, suspended or not.
func (i *Item) Debts() iter.Seq[Debt] {
	return func(yield func(Debt) bool) {
		for _, q := range i.Questions {
			if !yield(Debt{q.By.Above(), Answer, i, q.Entry}) {
				return
			}
		}
		if i.State == Open || i.Granted {
			yield(Debt{i.AssignedTo, Take, i, i.Moved})
		} else if i.State == Returned {
			yield(Debt{i.Reviewer(), Review, i, i.Moved})
		}
	}
}

// FirstDebt returns the most urgent thing that the seat owes on the items.
func FirstDebt(seat Actor, items ...*Item) (first Debt, owes bool) {
	for _, item := range items {
		for d := range item.Debts() {
			if d.Seat == seat && !d.Suspended() && (!owes || d.Duty < first.Duty) {
				first, owes = d, true
			}
		}
	}
	return first, owes
}

// Held returns the first item that the seat holds, or nil.
func (t *Team) Held(seat Actor) *Item {
	return t.first(func(i *Item) bool { return i.HeldBy(seat) })
}

// Unfinished returns the first of the seat's items that is not DONE, or nil.
func (t *Team) Unfinished(seat Actor) *Item {
	return t.first(func(i *Item) bool { return i.AssignedTo == seat && i.State != Done })
}

// InFlightBelow reports whether a seat below this one has unfinished work.
func (t *Team) InFlightBelow(seat Actor) bool {
	return t.first(func(i *Item) bool { return seat.Outranks(i.AssignedTo) && i.State != Done }) != nil
}

// ShouldWork reports whether the item's holder has no reason to sit still: it has asked
// nothing, and waits on no Peer.
func (t *Team) ShouldWork(i *Item) bool {
	return i.State == Active && !i.AskedBy(i.AssignedTo) && (i.AssignedTo != Lead || !t.InFlightBelow(Lead))
}

// Concern returns the item that the seat owes something on, or else holds, or nil.
func (t *Team) Concern(seat Actor) *Item {
	if debt, owes := FirstDebt(seat, t.Items...); owes {
		return debt.Item
	}
	return t.Held(seat)
}

const endTurn = "end your turn; a notice will wake you"

// HubRests is what comes next at the Hub, whose caller may be a person or an agent.
const HubRests = "nothing to run; the team will say when it needs the Hub"

// Next returns what the actor should do now. shown is the item that it has just read in full,
// or nil; that item comes first.
func (t *Team) Next(actor Actor, shown *Item) string {
	next := t.next(actor, shown)
	if actor != Supervisor || shown == nil || !shown.HubSpoke {
		return next
	}
	passOn := fmt.Sprintf(`maestro work note %s "<what it means for the team>"`, shown.ID)
	if shown.State == Done {
		passOn = `maestro work add "<objective>"`
	}
	return "only you have the Hub's last word; if the team has yet to act on it, " + passOn + "; otherwise " + next
}

func (t *Team) next(actor Actor, shown *Item) string {
	if shown != nil {
		if debt, owes := FirstDebt(actor, shown); owes {
			return debt.command(t.ID)
		}
		if shown.HeldBy(actor) && t.ShouldWork(shown) {
			return finish(shown)
		}
	}
	if actor == Hub {
		return HubRests
	}
	debt, owes := FirstDebt(actor, t.Items...)
	if owes && debt.Duty == Take {
		return debt.command(t.ID)
	}
	if owes {
		return fmt.Sprintf("maestro status %s, then %s", debt.Item.ID, debt.command(t.ID))
	}
	for _, n := range t.Notices {
		if n.To == actor && n.Kind == News {
			return "maestro status " + n.Item.String()
		}
	}
	if held := t.first(func(i *Item) bool { return i.HeldBy(actor) && t.ShouldWork(i) }); held != nil {
		return finish(held)
	}
	if actor == Lead && t.first(func(i *Item) bool { return i.HeldBy(Lead) && !i.AskedBy(Lead) }) != nil {
		return "once all is handed out, " + endTurn
	}
	return endTurn
}

func (d Debt) command(team string) string {
	id := d.Item.ID.For(d.Seat, team)
	switch {
	case d.Duty == Take:
		return "maestro work take " + id
	case d.Duty == Review:
		review := fmt.Sprintf(`maestro work accept %s if it holds, else maestro work note %[1]s "<what to fix>" --rework`, id)
		if d.Item.Worktree != "" {
			return "its apply command and " + review
		}
		return review
	case d.Seat == Hub:
		return AnswerCommand(id)
	}
	return fmt.Sprintf("%s (add --blocked to ask %s instead)", AnswerCommand(id), d.Seat.Above())
}

// AnswerCommand is the command that answers a question on an item.
func AnswerCommand(id string) string { return `maestro work note ` + id + ` "<answer>"` }

func finish(i *Item) string {
	return fmt.Sprintf(`when the work is done: maestro work return %s "<result>" --proof "<what you ran and saw>"`, i.ID)
}
