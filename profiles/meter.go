package profiles

import (
	"bufio"
	"errors"
	"hash/maphash"
	"io"
	"os"
	"slices"
	"sync"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A Meter counts seats' tokens from their transcripts, and reads each line only once. The zero
// value is ready, and safe for concurrent use. It remembers about 60 bytes for each model
// reply, so keep one for a generation and drop it at the stop.
type Meter struct {
	mu      sync.Mutex
	tallies map[tallyKey]*tally
}

// A tallyKey tells seats apart by their first conversation.
type tallyKey struct{ harness, dir, firstConversation string }

// A tally is one seat's count.
type tally struct {
	conversations []string
	offsets       map[string]int64
	foreign       map[string]bool // files of other conversations
	seed          maphash.Seed
	replies       map[uint64]slp.Tokens
	total         slp.Tokens
}

func newTally() *tally {
	return &tally{offsets: map[string]int64{}, seed: maphash.MakeSeed(), replies: map[uint64]slp.Tokens{}}
}

// Tokens returns what a seat's conversations have cost, or nil if that is unknown. dir is the
// harness's config folder.
func (m *Meter) Tokens(harnessName, dir string, conversations []string) *slp.Tokens {
	h, ok := Named(harnessName).(harness.Transcriber)
	if !ok || dir == "" || len(conversations) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	t := m.tally(tallyKey{harnessName, dir, conversations[0]}, conversations)
	for _, id := range conversations {
		if !isConversationID(id) {
			continue
		}
		for _, path := range h.Transcripts(dir, id) {
			if !t.foreign[path] {
				t.read(h, path)
			}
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

// maxLine is far above any one model reply. Longer lines hold images or tool output.
const maxLine = 4 << 20

// read counts the whole lines that a file has gained.
func (t *tally) read(h harness.Transcriber, path string) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == t.offsets[path] {
		return
	}
	if info.Size() < t.offsets[path] { // rewritten; what was counted will not count again
		t.offsets[path] = 0
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	start := t.offsets[path]
	size := info.Size() - start
	lines := bufio.NewReaderSize(io.NewSectionReader(file, start, size), int(min(size, maxLine)))
	end := start
	overlong := false
	for {
		line, err := lines.ReadSlice('\n')
		end += int64(len(line))
		if errors.Is(err, bufio.ErrBufferFull) {
			overlong = true
			continue
		}
		if err != nil { // the end, or a line that is still being written
			return
		}
		if !overlong {
			r := h.Usage(line)
			if r.Conversation != "" && !slices.Contains(t.conversations, r.Conversation) {
				t.foreign[path] = true
				return
			}
			t.count(r)
		}
		t.offsets[path] = end
		overlong = false
	}
}

// count takes a reply's highest figures, since a transcript repeats a reply as it grows.
func (t *tally) count(r harness.Reply) {
	if r.ID == "" {
		return
	}
	key := maphash.String(t.seed, r.ID)
	counted := t.replies[key]
	raise(&t.total.Input, &counted.Input, r.Tokens.Input)
	raise(&t.total.Output, &counted.Output, r.Tokens.Output)
	raise(&t.total.CacheRead, &counted.CacheRead, r.Tokens.CacheRead)
	raise(&t.total.CacheWrite, &counted.CacheWrite, r.Tokens.CacheWrite)
	t.replies[key] = counted
}

// maxReplyTokens keeps a damaged line from overflowing a total.
const maxReplyTokens = 1 << 32

// raise lifts what has been counted of a reply to its latest figure, and the total with it.
func raise(total, counted *int64, latest int64) {
	latest = min(latest, maxReplyTokens)
	if latest > *counted {
		*total += latest - *counted
		*counted = latest
	}
}
