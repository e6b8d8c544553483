package profiles

import (
	"bufio"
	"errors"
	"hash/maphash"
	"io"
	"os"
	"slices"
	"sync"

	"maestro/runtime/slp"
)

// A Meter counts seats' tokens from their transcripts, and reads each line only once. The zero
// value is ready, and safe for concurrent use. It remembers about 60 bytes for each model
// reply, so keep one for a generation and drop it at the stop.
type Meter struct {
	mu      sync.Mutex
	tallies map[[3]string]*tally
}

// A reply is what one answer of the model cost.
type reply struct {
	id           string
	conversation string // where a transcript's place does not tell
	tokens       slp.Tokens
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
func (m *Meter) Tokens(harness, dir string, conversations []string) *slp.Tokens {
	h := harnessNamed(harness)
	if h == nil || len(conversations) == 0 {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	key := [3]string{harness, dir, conversations[0]}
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
		for _, path := range transcripts(h, dir, id) {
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

// transcripts takes the id as a seat reported it, which may be anything.
func transcripts(h harness, dir, conversation string) []string {
	if dir == "" || !isName(conversation) {
		return nil
	}
	return h.transcripts(dir, conversation)
}

// maxLine is far above any one model reply. Longer lines hold images or tool output.
const maxLine = 4 << 20

// read counts the whole lines that a file has gained.
func (t *tally) read(h harness, path string) {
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
			r := h.usage(line)
			if r.conversation != "" && !slices.Contains(t.conversations, r.conversation) {
				t.foreign[path] = true
				return
			}
			t.count(r)
		}
		t.offsets[path], whole = end, true
	}
}

// count takes a reply's highest figures, since a transcript repeats a reply as it grows.
func (t *tally) count(r reply) {
	if r.id == "" {
		return
	}
	key, now := maphash.String(t.seed, r.id), r.tokens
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
