package slp

import (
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

// Suspended reports whether the debtor waits: it has passed the matter up, or the item is in a loop.
func (d Debt) Suspended() bool { return d.Item.AskedBy(d.Seat) || d.Item.Looping() && d.Seat != Hub }

// Debts yields what is owed on the item, suspended or not.
func (i *Item) Debts() iter.Seq[Debt] {
	return func(yield func(Debt) bool) {
		for _, q := range i.Questions {
			if !yield(Debt{q.By.Above(), Answer, i, q.Entry}) {
				return
			}
		}
		if i.State == Open && !i.Waiting || i.Granted {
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
// nothing, waits on no Peer, and is in no loop.
func (t *Team) ShouldWork(i *Item) bool {
	return i.State == Active && !i.Looping() && !i.AskedBy(i.AssignedTo) && (i.AssignedTo != Lead || !t.InFlightBelow(Lead))
}

// Concern returns the item that the seat owes something on, or else holds, or nil.
func (t *Team) Concern(seat Actor) *Item {
	if debt, owes := FirstDebt(seat, t.Items...); owes {
		return debt.Item
	}
	return t.Held(seat)
}
