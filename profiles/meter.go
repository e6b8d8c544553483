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
	tallies map[[3]string]*tally
}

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
	key := [3]string{harnessName, dir, conversations[0]}
	t := m.tallies[key]
	if t == nil || slices.ContainsFunc(t.conversations, func(id string) bool { return !slices.Contains(conversations, id) }) {
		if m.tallies == nil {
			m.tallies = map[[3]string]*tally{}
		}
		t = newTally()
		m.tallies[key] = t
	}
	if !slices.Equal(t.conversations, conversations) {
		t.conversations, t.foreign = slices.Clone(conversations), map[string]bool{}
	}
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
	for end, whole := start, true; ; {
		line, err := lines.ReadSlice('\n')
		end += int64(len(line))
		if errors.Is(err, bufio.ErrBufferFull) {
			whole = false
			continue
		} else if err != nil {
			return
		}
		if whole {
			r := h.Usage(line)
			if r.Conversation != "" && !slices.Contains(t.conversations, r.Conversation) {
				t.foreign[path] = true
				return
			}
			t.count(r)
		}
		t.offsets[path], whole = end, true
	}
}

// count takes a reply's highest figures, since a transcript repeats a reply as it grows.
func (t *tally) count(r harness.Reply) {
	if r.ID == "" {
		return
	}
	key, now := maphash.String(t.seed, r.ID), r.Tokens
	counted := t.replies[key]
	raise := func(total, counted *int64, now int64) {
		more := max(min(now, 1<<32), *counted) - *counted
		*total, *counted = *total+more, *counted+more
	}
	raise(&t.total.Input, &counted.Input, now.Input)
	raise(&t.total.Output, &counted.Output, now.Output)
	raise(&t.total.CacheRead, &counted.CacheRead, now.CacheRead)
	raise(&t.total.CacheWrite, &counted.CacheWrite, now.CacheWrite)
	t.replies[key] = counted
}
