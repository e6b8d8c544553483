package ops

import (
	"maps"

	"maestro/profiles"
	"maestro/runtime/slp"
	"maestro/store"
)

// A memory is what one conversation of a seat has been sent, so that nothing is sent twice. It is
// used under its team's lock, and never stored: losing it only has a text sent again.
type memory struct {
	instance, conversation string
	sent                   map[slp.WorkID]int
	// firstPrompt is what the launch was started with, until an operation shows that it arrived.
	firstPrompt []Showing
}

type seatKey struct {
	team *store.Team
	name slp.Actor
}

// memoryOf returns a seat's memory. The Hub, whose agents come and go, remembers nothing.
func (s *Service) memoryOf(t *tx, name slp.Actor) *memory {
	fresh := &memory{sent: map[slp.WorkID]int{}}
	seat := t.Seat(name)
	if seat == nil {
		return fresh
	}
	fresh.instance = seat.Instance
	// A launch's conversation is not known before its first operation.
	if !seat.Launching() {
		fresh.conversation = seat.Conversation()
	}
	key := seatKey{t.handle, name}
	stored, _ := s.memories.Load(key)
	m, _ := stored.(*memory)
	if m == nil || m.instance != fresh.instance || m.conversation != "" && m.conversation != fresh.conversation {
		s.memories.Store(key, fresh)
		return fresh
	}
	m.conversation = fresh.conversation
	return m
}

// remember notes that a seat has all that it needs of an item, and forgets the items that are over.
func (s *Service) remember(t *tx, name slp.Actor, shown Showing) {
	sent := s.memoryOf(t, name).sent
	if !shown.Enough || sent[shown.Item] < shown.After {
		return
	}
	sent[shown.Item] = max(sent[shown.Item], shown.Last)
	maps.DeleteFunc(sent, func(id slp.WorkID, _ int) bool { return id != t.Card && t.Item(id) == nil })
}

func (s *Service) reader(t *tx, name slp.Actor) slp.Reader {
	reader := slp.Reader{Actor: name, Sent: s.memoryOf(t, name).sent}
	if seat := t.Seat(name); seat != nil {
		reader.Quirks = profiles.Quirks(seat.Harness)
	}
	return reader
}

// whatIsNew is the reading of what a seat has not yet been sent of an item.
func (s *Service) whatIsNew(t *tx, item *slp.Item, name slp.Actor, room int) reading {
	after := s.memoryOf(t, name).sent[item.ID]
	if name == item.AssignedTo && item.Unread != 0 {
		after = min(after, item.Unread-1)
	}
	return reading{item: item, reader: name, room: room, onlyNew: true, after: after}
}
