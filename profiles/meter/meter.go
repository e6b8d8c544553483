// Package meter counts seats' tokens from their harnesses' transcripts.
package meter

import (
	"slices"
	"sync"

	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A Meter reads each line of a transcript only once. The zero value is ready, and safe for
// concurrent use. It keeps a hash of each model reply, so drop it when its generation stops.
type Meter struct {
	mu      sync.Mutex
	tallies map[tallyKey]*tally
}

// A tallyKey tells seats apart by their first conversation.
type tallyKey struct{ harness, dir, firstConversation string }

// Tokens returns what a seat's conversations have cost, or nil if that is unknown. dir is the
// harness's config folder.
func (m *Meter) Tokens(harnessName, dir string, conversations []string) *slp.Tokens {
	h, ok := profiles.Named(harnessName).(harness.Transcriber)
	if !ok || dir == "" || len(conversations) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.tally(tallyKey{harnessName, dir, conversations[0]}, conversations)
	for _, id := range conversations {
		if !profiles.IsConversationID(id) {
			continue
		}
		for _, path := range h.Transcripts(dir, id) {
			t.read(h, path)
		}
	}
	if len(t.replies) == 0 {
		return nil
	}
	return new(t.total)
}

// tally returns a seat's count so far. If a conversation is no longer the seat's, it begins again.
func (m *Meter) tally(key tallyKey, conversations []string) *tally {
	if m.tallies == nil {
		m.tallies = map[tallyKey]*tally{}
	}
	dropped := func(id string) bool { return !slices.Contains(conversations, id) }
	t := m.tallies[key]
	if t == nil || slices.ContainsFunc(t.conversations, dropped) {
		t = newTally()
		m.tallies[key] = t
	}
	if !slices.Equal(t.conversations, conversations) {
		t.conversations = slices.Clone(conversations)
		t.foreign = map[string]bool{} // one of them may be the new conversation's
	}
	return t
}
