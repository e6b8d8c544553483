package slp

import "maps"

// This file counts the ways in which a team goes round in circles.

// A Loop is why an item's notices are held until the Hub writes on it.
type Loop string

// The loops, each named for what is counted.
const (
	LoopReworks Loop = "reworks"
	LoopStalls  Loop = "stalls"
)

// Rounds counts what has gone wrong on an item since the Hub last wrote on it.
type Rounds struct {
	Reworks int `json:"reworks,omitempty"`
	Stalls  int `json:"stalls,omitempty"`
	// Loop is set once a count has reached its limit, which it did at the given Entry.
	Loop  Loop `json:"loop,omitempty"`
	Entry int  `json:"entry,omitempty"`
}

// Looping reports whether the item's notices are held.
func (i *Item) Looping() bool { return i.Rounds.Loop != "" }

// HeldUp reports whether the seat has something to do on an item whose notices are held.
func (t *Team) HeldUp(seat Actor) bool {
	return t.first(func(i *Item) bool { return i.Looping() && (i.AssignedTo == seat || i.Reviewer() == seat) }) != nil
}

// countRounds follows an entry that has just been folded into this change's copy of an item.
func (c *Change) countRounds(item *Item, e Entry) {
	switch {
	case e.Actor == Hub:
		item.Rounds = Rounds{}
		if item.State == Active { // its holder gets the whole of busy_after again
			c.Acted(item.AssignedTo, LastAct{Act: c.LastActs[item.AssignedTo].Act, At: e.At})
		}
	case item.State == Done:
		item.Rounds = Rounds{}
	case e.Flag == Rework:
		item.Rounds.Reworks++
		c.holdAt(item, LoopReworks, item.Rounds.Reworks, c.Config.MaxReworks)
	}
}

// CountStall counts the stall that was last recorded against its item's max_stalls.
func (c *Change) CountStall(id WorkID) {
	item := c.Written[id]
	item.Rounds.Stalls++
	c.holdAt(item, LoopStalls, item.Rounds.Stalls, c.Config.MaxStalls)
}

func (c *Change) holdAt(item *Item, loop Loop, count, limit int) {
	if count >= limit && !item.Looping() {
		item.Rounds.Loop = loop
		item.Rounds.Entry = c.LastEntry
	}
}

// NoLongerBusy ends a seat's spell of work with no write.
func (c *Change) NoLongerBusy(seat Actor) {
	last := c.LastActs[seat]
	if !last.Busy.Since.IsZero() {
		last.Busy = Busy{}
		c.Acted(seat, last)
	}
}

// Busy is a spell in which a holder works and writes nothing.
type Busy struct {
	Since Time `json:"since"`
	// Reported is set once the seat above has been told, and Overdue once it needs the human.
	Reported bool `json:"reported,omitempty"`
	Overdue  bool `json:"overdue,omitempty"`
}

// Talked returns how many messages two seats have exchanged since either last wrote.
func (t *Team) Talked(a, b Actor) int { return t.Talk[min(a, b)][max(a, b)] }

// CountTalk counts one more.
func (c *Change) CountTalk(a, b Actor) {
	count := c.Talked(a, b) + 1
	talk := c.editTalk()
	if talk[min(a, b)] == nil {
		talk[min(a, b)] = map[Actor]int{}
	}
	talk[min(a, b)][max(a, b)] = count
}

// wrote records a role's write, which lets it talk again.
func (c *Change) wrote(actor Actor, act Act) {
	c.Acted(actor, LastAct{Act: act, At: Time{c.Now}})
	if len(c.Talk) == 0 {
		return
	}
	talk := c.editTalk()
	delete(talk, actor)
	for first, counts := range talk {
		delete(counts, actor)
		if len(counts) == 0 {
			delete(talk, first)
		}
	}
}

// editTalk returns this change's own copy of the counts.
func (c *Change) editTalk() map[Actor]map[Actor]int {
	talk := map[Actor]map[Actor]int{}
	for first, counts := range c.Talk {
		talk[first] = maps.Clone(counts)
	}
	c.Talk = talk
	c.acted = true
	return talk
}
