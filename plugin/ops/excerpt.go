package ops

import (
	"cmp"
	"math"
	"slices"

	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file prints as much of an item as its reader can take, and records what that was.

const (
	unlimited = math.MaxInt32
	// margin is kept free for the lines around an item's entries.
	margin = 2500
)

// MaxBytesFor returns how many bytes of entries a reply may hold. A harness cuts what its commands
// print. People, and programs that ask for JSON outside a harness, get everything.
func MaxBytesFor(who Who, r *api.Header) int {
	if who.Team != nil && r.WantsShortReply() {
		return seatMaxBytes(who.Team.View(), who.Actor)
	}
	room := unlimited
	for name := range r.Caller.Conversations {
		room = min(room, harnessMaxBytes(name))
	}
	return room
}

func seatMaxBytes(team *slp.Team, name slp.Actor) int {
	harness := ""
	if seat := team.Seat(name); seat != nil {
		harness = seat.Harness
	}
	return harnessMaxBytes(harness)
}

func harnessMaxBytes(name string) int { return profiles.OutputLimit(name) - margin }

// A reading says what to print of an item, and for whom.
type reading struct {
	item   *slp.Item
	reader slp.Actor
	room   int
	// from asks for the entries from a place on, and not for the newest.
	from *api.Place
	// onlyNew leaves out the reader's own entries, and those up to the id after.
	onlyNew bool
	after   int
	// upTo, if set, leaves out later entries, and quoted those that the prompt's lines have whole.
	upTo   int
	quoted func(*slp.Entry) bool
}

// A Showing is the run of an item's entries that a text has whole.
type Showing struct {
	Item  slp.WorkID `json:"item"`
	First int        `json:"first,omitempty"`
	Last  int        `json:"last"`
	// Enough says that a reader who has the entries up to After then lacks nothing that it must read.
	After  int  `json:"after,omitempty"`
	Enough bool `json:"enough,omitempty"`

	// unanswered is set if only a link's receipt vouches for the text.
	unanswered bool
}

// An excerpt is what a reading prints.
type excerpt struct {
	Showing
	text string
	// rest is the command for what the reader must still read, or empty.
	rest string
}

func (t *tx) excerpt(r reading) (excerpt, error) {
	last := cmp.Or(r.upTo, t.LastEntry)
	window := store.Window{Item: r.item.ID, From: max(r.after, r.item.Opened) + 1, To: last, Newest: true, Bytes: r.room}
	if r.from != nil {
		window.From = r.from.Entry
		window.Newest = false
		window.Bytes += r.from.Offset
	}
	if r.onlyNew {
		window.Except = r.reader
	}
	entries, more, err := t.records.Window(window)
	if err != nil {
		return excerpt{}, err
	}
	if r.quoted != nil && !more {
		entries = slices.DeleteFunc(entries, r.quoted)
	}
	source := show.Source{ID: r.item.ID.For(r.reader, t.ID), More: more, MaxBytes: r.room}
	source.Passages, err = t.passages(r.item, entries)
	if err != nil {
		return excerpt{}, err
	}

	var fitted show.Excerpt
	if r.from != nil {
		fitted = source.From(*r.from)
	} else {
		objective, err := t.objectiveFor(r)
		if err != nil {
			return excerpt{}, err
		}
		fitted = source.Newest(objective)
		fitted.Last = last
	}
	result := excerpt{text: fitted.Text, Showing: Showing{Item: r.item.ID, First: fitted.First, Last: fitted.Last, After: r.after}}
	if r.after > 0 {
		result.First = max(fitted.First, r.after+1)
	}
	place, lacks := t.stillToRead(r, fitted)
	if lacks {
		result.rest = show.ReadFrom(source.ID, place)
	}
	result.Enough = !lacks
	return result, nil
}

// objectiveFor returns the objective, or no text if the reader has it already.
func (t *tx) objectiveFor(r reading) (show.Passage, error) {
	passage := show.Passage{Entry: r.item.Opened}
	if r.knowsObjective() {
		return passage, nil
	}
	objective, err := t.records.Objective(r.item)
	passage.Text = show.Objective(objective)
	return passage, err
}

func (r reading) knowsObjective() bool {
	return r.onlyNew && (r.after >= r.item.Opened || r.item.CreatedBy == r.reader)
}

func (t *tx) passages(item *slp.Item, entries []*slp.Entry) ([]show.Passage, error) {
	history, _, err := t.history(item, entries)
	if err != nil {
		return nil, err
	}
	var passages []show.Passage
	if len(entries) > 0 && entries[0].Act == slp.ActAdd {
		passages = append(passages, show.Passage{Entry: entries[0].ID, Text: show.Objective(entries[0].Body)})
	}
	for _, event := range history {
		if event.Return != nil {
			event.Return.Revision = item.Revision // a window has only the latest
		}
		passages = append(passages, show.Passage{Entry: event.Entry, Text: show.Event(event)})
	}
	return passages, nil
}

// stillToRead returns the first place that the reader must read, and that the excerpt lacks.
func (t *tx) stillToRead(r reading, fitted show.Excerpt) (api.Place, bool) {
	cut := len(fitted.Cuts) > 0
	if cut && (r.from != nil || fitted.Cuts[0].Entry == r.item.Opened) {
		return fitted.Cuts[0], true
	}
	for _, entry := range t.mustRead(r.item, r.reader) {
		switch {
		case r.from != nil && entry > fitted.Last:
			return api.Place{Entry: entry}, true
		case r.from != nil && entry >= fitted.First && r.reader == r.item.AssignedTo && entry == r.item.Unread:
			// More notes from above may follow those that this page has.
			later, _ := t.records.NoteFromAbove(r.item, fitted.Last)
			if later != 0 {
				return api.Place{Entry: later}, true
			}
		case r.from != nil || entry >= fitted.First || entry <= max(r.after, r.item.Opened):
		case cut && fitted.Cuts[0].Entry == entry:
			return fitted.Cuts[0], true
		default:
			return api.Place{Entry: entry}, true
		}
	}
	return api.Place{}, false
}

// mustRead returns the entries that the reader must have read before it acts, in order.
func (t *tx) mustRead(item *slp.Item, reader slp.Actor) []int {
	var entries []int
	if reader == item.AssignedTo && item.Unread != 0 {
		entries = append(entries, item.Unread)
	}
	for debt := range item.Debts() {
		if debt.Seat == reader {
			entries = append(entries, debt.Entry)
		}
	}
	for _, n := range t.Notices {
		if n.Item == item.ID && n.To == reader && n.Kind == slp.News {
			entries = append(entries, n.Entry)
		}
	}
	slices.Sort(entries)
	return entries
}

// markShown records in the change that a text has reached its reader, and returns the item as it then stands.
func (t *tx) markShown(c *slp.Change, item *slp.Item, reader slp.Actor, shown Showing, refusal slp.Refusal) (*slp.Item, error) {
	unread := item.Unread
	if reader == item.AssignedTo && unread != 0 && shown.First <= unread && unread <= shown.Last {
		var err error
		unread, err = t.records.NoteFromAbove(item, shown.Last)
		if err != nil {
			return nil, err
		}
	}
	return c.Shown(item, reader, slp.Shown{First: shown.First, Last: shown.Last, Unanswered: shown.unanswered, Unread: unread, Refusal: refusal}), nil
}

// itemFor returns an item as the request's form needs it, and what of it the caller will see.
func (s *Service) itemFor(t *tx, head *api.Header, r reading) (api.ItemRecord, excerpt, error) {
	everything := excerpt{Showing: Showing{Item: r.item.ID, Last: t.LastEntry, Enough: true}}
	if !head.WantsShortReply() || r.room == unlimited && r.from == nil {
		record, err := s.itemRecord(t, r.item)
		if r.room != unlimited && show.JSONLength(record) > r.room {
			return record, excerpt{Showing: Showing{Item: r.item.ID, Last: -1}}, err
		}
		return record, everything, err
	}
	view, err := s.itemView(t, r.item, true)
	if err != nil {
		return api.ItemRecord{}, excerpt{}, err
	}
	fitted, err := t.excerpt(r)
	return api.ItemRecord{Work: view, Excerpt: &fitted.text}, fitted, err
}

// read returns an item for a command to print, and records how much of it that shows.
func (s *Service) read(t *tx, head *api.Header, r reading) (api.ItemRecord, error) {
	record, fitted, err := s.itemFor(t, head, r)
	if err != nil {
		return api.ItemRecord{}, err
	}
	if r.item.Generation != t.Number || t.StopBegun() {
		record.Next = cmp.Or(fitted.rest, "maestro status")
		return record, nil
	}
	change := t.Change(t.now)
	item, err := t.markShown(change, r.item, r.reader, fitted.Showing, slp.Refusal{})
	if err != nil {
		return api.ItemRecord{}, err
	}
	s.remember(t, r.reader, fitted.Showing)
	record.Next = fitted.rest
	if record.Next == "" {
		record.Next = change.Next(s.reader(t, r.reader), item)
	}
	_ = t.commit(change) // a full disk must not keep anybody from reading
	return record, nil
}
