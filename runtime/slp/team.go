package slp

import (
	"cmp"
	"slices"
)

// A Team is all that the stores hold about a generation and that can still matter to it.
// It is never changed in place, so any goroutine may read one.
type Team struct {
	*Generation
	Ledger
	// Items holds the live items and Notices those that stand, both in order of id.
	Items   []*Item
	Notices []*Notice
}

// A Ledger holds a generation's running totals, so that no operation has to count.
type Ledger struct {
	Card         WorkID            `json:"card"`
	LastWork     WorkID            `json:"lastWork"`
	LastDecision int               `json:"lastDecision"`
	LastEntry    int               `json:"lastEntry"`
	LastNotice   int               `json:"lastNotice"`
	Counts       Counts            `json:"counts"`
	LastActs     map[Actor]LastAct `json:"lastActs"`
	// Talk counts the messages between two seats since either wrote, under the lesser name first.
	Talk map[Actor]map[Actor]int `json:"talk,omitempty"`
	// Result is nil until the project store has been read.
	Result *Result `json:"result,omitempty"`
}

// A LastAct is what a seat did last, and whether it has been reported idle since.
type LastAct struct {
	Act      Act  `json:"act"`
	Reported bool `json:"reported,omitempty"`
	// At is when that was, or when the Hub has since written on what the seat holds.
	At   Time `json:"at,omitzero"`
	Busy Busy `json:"busy,omitzero"`
}

// Counts is the number of items in each state.
type Counts struct {
	Open     int `json:"OPEN"`
	Active   int `json:"ACTIVE"`
	Returned int `json:"RETURNED"`
	Done     int `json:"DONE"`
}

// Unfinished returns how many items are not DONE.
func (c Counts) Unfinished() int { return c.Open + c.Active + c.Returned }

func (c *Counts) add(state State, n int) {
	switch state {
	case Open:
		c.Open += n
	case Active:
		c.Active += n
	case Returned:
		c.Returned += n
	case Done:
		c.Done += n
	}
}

// Item returns a live item, or nil.
func (t *Team) Item(id WorkID) *Item {
	if at, found := t.place(id); found {
		return t.Items[at]
	}
	return nil
}

// Notice returns a standing notice, or nil.
func (t *Team) Notice(id int) *Notice {
	if at, found := t.noticePlace(id); found {
		return t.Notices[at]
	}
	return nil
}

func (t *Team) place(id WorkID) (int, bool) {
	return slices.BinarySearchFunc(t.Items, id, func(i *Item, id WorkID) int { return cmp.Compare(i.ID, id) })
}

func (t *Team) noticePlace(id int) (int, bool) {
	return slices.BinarySearchFunc(t.Notices, id, func(n *Notice, id int) int { return cmp.Compare(n.ID, id) })
}

func (t *Team) first(match func(*Item) bool) *Item {
	if at := slices.IndexFunc(t.Items, match); at >= 0 {
		return t.Items[at]
	}
	return nil
}
