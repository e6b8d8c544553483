package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/profiles/meter"
)

// counting times what a team's loop does to keep a typed seat's count up to date.
func (b *bench) counting() {
	short, long := 100, b.size(100_000, 2_000)
	b.table("Counting one new reply in a transcript of %d replies, beside one of %d. This is timed in the benchmark's own process.", long, short)
	b.ratio("one more reply", b.countOneMore(long), b.countOneMore(short), 2)
}

func (b *bench) countOneMore(replies int) time.Duration {
	dir, err := os.MkdirTemp("/var/tmp", "bench")
	b.check(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "projects", "shop", "a.jsonl")
	b.check(os.MkdirAll(filepath.Dir(path), 0o700))
	transcript, err := os.Create(path)
	b.check(err)
	defer transcript.Close()
	written := 0
	reply := func() {
		written++
		const line = `{"type":"assistant","message":{"id":"%d","content":"%s","usage":{"output_tokens":1}}}` + "\n"
		_, err := fmt.Fprintf(transcript, line, written, strings.Repeat("words ", 100))
		b.check(err)
	}
	for range replies {
		reply()
	}

	var counter meter.Meter
	var times []time.Duration
	for range 201 {
		reply()
		began := time.Now()
		tokens := counter.Tokens("claude", dir, []string{"a"})
		times = append(times, time.Since(began))
		if tokens.Spent() != int64(written) {
			b.Fatalf("counted %d of %d tokens", tokens.Spent(), written)
		}
	}
	slices.Sort(times)
	return times[len(times)/2]
}
