package meter

import (
	"bufio"
	"errors"
	"hash/maphash"
	"io"
	"os"
	"slices"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// A tally is one seat's count.
type tally struct {
	conversations []string
	files         map[string]*transcript
	foreign       map[string]bool // files of other conversations
	seed          maphash.Seed
	// replies has the hash of each counted id, by its last byte. A set would take three times the memory.
	replies map[byte][]uint64
	total   slp.Tokens
}

// A transcript is how far one file has been read.
type transcript struct {
	offset int64
	// latestID is the last reply that this file has added, and latest is what has been counted of it.
	latestID string
	latest   slp.Tokens
}

func newTally() *tally {
	return &tally{files: map[string]*transcript{}, seed: maphash.MakeSeed(), replies: map[byte][]uint64{}}
}

// maxLine is far above any one model reply. Longer lines hold images or tool output.
const maxLine = 4 << 20

// read counts the whole lines that a file has gained.
func (t *tally) read(h harness.Transcriber, path string) {
	if t.foreign[path] {
		return
	}
	if t.files[path] == nil {
		t.files[path] = &transcript{}
	}
	from := t.files[path]
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == from.offset {
		return
	}
	if info.Size() < from.offset { // rewritten; what was counted will not count again
		from.offset = 0
	}
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	size := info.Size() - from.offset
	lines := bufio.NewReaderSize(io.NewSectionReader(file, from.offset, size), int(min(size, maxLine)))
	end := from.offset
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
			t.count(from, r)
		}
		from.offset = end
		overlong = false
	}
}

// count adds a reply once. A file repeats its latest reply as that grows, so the highest figures
// count. Any other repeat is a copy, as when a conversation is forked.
func (t *tally) count(from *transcript, r harness.Reply) {
	if r.ID == "" {
		return
	}
	if r.ID != from.latestID {
		hash := maphash.String(t.seed, r.ID)
		if slices.Contains(t.replies[byte(hash)], hash) {
			return
		}
		t.replies[byte(hash)] = append(t.replies[byte(hash)], hash)
		from.latestID = r.ID
		from.latest = slp.Tokens{}
	}
	raise(&t.total.Input, &from.latest.Input, r.Tokens.Input)
	raise(&t.total.Output, &from.latest.Output, r.Tokens.Output)
	raise(&t.total.CacheRead, &from.latest.CacheRead, r.Tokens.CacheRead)
	raise(&t.total.CacheWrite, &from.latest.CacheWrite, r.Tokens.CacheWrite)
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
