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

// A tally is one seat's count.
type tally struct {
	conversations []string
	offsets       map[string]int64
	seed          maphash.Seed
	replies       map[uint64]slp.Tokens
	total         slp.Tokens
}

// Tokens returns what a seat's conversations have cost, or nil if that is unknown. dir is the
// harness's config folder.
func (m *Meter) Tokens(harness, dir string, conversations []string) *slp.Tokens {
	h := harnessNamed(harness)
	if h == nil || dir == "" || len(conversations) == 0 {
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
		t = &tally{offsets: map[string]int64{}, seed: maphash.MakeSeed(), replies: map[uint64]slp.Tokens{}}
		m.tallies[key] = t
	}
	t.conversations = slices.Clone(conversations)
	for _, id := range conversations {
		if isName(id) {
			for _, path := range h.transcripts(dir, id) {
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
			t.count(h.usage(line))
		}
		t.offsets[path], whole = end, true
	}
}

// count takes a reply's highest figures, since a transcript repeats a reply as it grows.
func (t *tally) count(reply string, now slp.Tokens) {
	if reply == "" {
		return
	}
	key := maphash.String(t.seed, reply)
	counted := t.replies[key]
	raise := func(total, counted *int64, now int64) {
		more := max(0, min(now, 1<<32)-*counted)
		*total, *counted = *total+more, *counted+more
	}
	raise(&t.total.Input, &counted.Input, now.Input)
	raise(&t.total.Output, &counted.Output, now.Output)
	raise(&t.total.CacheRead, &counted.CacheRead, now.CacheRead)
	raise(&t.total.CacheWrite, &counted.CacheWrite, now.CacheWrite)
	t.replies[key] = counted
}
