package slp

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// A Change is one transaction on a project store. It embeds the team as it will then be.
type Change struct {
	Team
	Now time.Time

	Entries  []Entry
	Decision *Decision
	// Written holds the items to write, and Posted the notices: nil deletes one.
	Written map[WorkID]*Item
	Posted  map[int]*Notice
	acted   bool
}

// Change begins a transaction at the given time.
func (t *Team) Change(now time.Time) *Change {
	c := &Change{Team: *t, Now: now, Written: map[WorkID]*Item{}, Posted: map[int]*Notice{}}
	c.Items = slices.Clone(t.Items)
	c.Notices = slices.Clone(t.Notices)
	return c
}

// Empty reports whether there is nothing to commit.
func (c *Change) Empty() bool { return len(c.Written)+len(c.Posted) == 0 && !c.acted }

// Add makes an OPEN item from a spec that names its assignee. The first is the team card.
func (c *Change) Add(spec Item, e Entry) *Item {
	c.LastWork++
	c.Card = cmp.Or(c.Card, c.LastWork)
	spec.ID = c.LastWork
	spec.Generation = c.Number
	spec.Summary = Shorten(e.Body, SummaryLength)
	e.Act = ActAdd
	return c.Record(&spec, e)
}

// Record appends an admitted entry to an item, with all that follows from it, and returns the
// item as it then stands.
func (c *Change) Record(item *Item, e Entry) *Item {
	item = c.edit(item)
	c.LastEntry++
	e.ID = c.LastEntry
	e.Item = item.ID
	e.At = Time{c.Now}
	c.Entries = append(c.Entries, e)

	c.Counts.add(item.State, -1)
	answered := item.apply(e)
	c.Counts.add(item.State, +1)
	c.keep(item)
	if e.Actor != Runtime {
		c.wrote(e.Actor, e.Act)
		c.countRounds(item, e)
		c.Drop(func(n *Notice) bool {
			heeded := n.Kind == News && n.To == e.Actor && n.Sent > 0
			return heeded || n.Item == item.ID && n.overtakenBy(e, item)
		})
		c.announce(e, item, answered)
	}
	if e.Act == ActAccept && item.Worktree != "" {
		c.nextTurn(item.AssignedTo)
	}
	return item
}

// Decide appends a decision of the team's own, and gives it its id.
func (c *Change) Decide(d *Decision) {
	c.LastDecision++
	d.ID = Ref{Kind: DecisionRecord, Number: c.LastDecision}.String()
	c.Decision = d
	c.wrote(d.Actor, ActDecide)
}

// Shown is what a reader has been sent of an item.
type Shown struct {
	// First and Last bound the entries that it was sent whole.
	First, Last int
	// Unanswered says that the text has only entered the conversation, and the model's request may yet fail.
	Unanswered bool
	// Unread is the item's from now on, and Refusal the return that this has cost.
	Unread  int
	Refusal Refusal
}

// Shown ends the notices that point at what the reader has been sent.
func (c *Change) Shown(item *Item, reader Actor, shown Shown) *Item {
	c.Drop(func(n *Notice) bool {
		read := n.Kind == Copy || n.Kind == News && shown.First <= n.Entry && n.Entry <= shown.Last
		if shown.Unanswered && n.Pressing() {
			return false
		}
		return read && n.Item == item.ID && n.To == reader
	})
	if shown.Unread != item.Unread {
		item = c.edit(item)
		item.Unread = shown.Unread
		item.Refusal = shown.Refusal
		c.keep(item)
	}
	return item
}

// edit returns this change's own copy of an item.
func (c *Change) edit(item *Item) *Item {
	if c.Written[item.ID] == nil {
		own := *item
		c.Written[item.ID] = &own
	}
	return c.Written[item.ID]
}

// keep puts an item among the live ones, or takes it out.
func (c *Change) keep(item *Item) {
	at, found := c.place(item.ID)
	switch {
	case found && item.Live():
		c.Items[at] = item
	case found:
		c.Items = slices.Delete(c.Items, at, at+1)
	case item.Live():
		c.Items = slices.Insert(c.Items, at, item)
	}
}

// Acted records a seat's last act.
func (c *Change) Acted(seat Actor, act LastAct) {
	acts := map[Actor]LastAct{}
	maps.Copy(acts, c.LastActs)
	acts[seat] = act
	c.LastActs = acts
	c.acted = true
}

// Send adds a notice.
func (c *Change) Send(n Notice) {
	c.LastNotice++
	n.ID = c.LastNotice
	n.At = Time{c.Now}
	c.Notices = append(c.Notices, &n)
	c.Posted[n.ID] = &n
}

// Amend replaces the notice that has n's id.
func (c *Change) Amend(n Notice) {
	if at, found := c.noticePlace(n.ID); found {
		c.Notices[at] = &n
		c.Posted[n.ID] = &n
	}
}

// Drop ends the notices that match, and those that told of them going unanswered.
func (c *Change) Drop(match func(*Notice) bool) {
	c.Notices = slices.DeleteFunc(c.Notices, func(n *Notice) bool {
		cause, touched := c.Posted[n.Cause]
		if touched && cause == nil || match(n) {
			c.Posted[n.ID] = nil
			return true
		}
		return false
	})
}
