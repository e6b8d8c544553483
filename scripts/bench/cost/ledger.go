package cost

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"maestro/scripts/rig/model"
)

// What a token costs, in fresh input tokens: the ratios of Anthropic's price list.
const (
	cacheRead  = 0.1
	cacheWrite = 1.25
	output     = 5
)

// A Ledger is a job's requests, oldest first.
type Ledger []entry

type entry struct {
	move
	agent   *agent
	request *model.Request
}

// A Bill counts tokens, as bytes over 4. Uncached is the part of Sent that no earlier request
// has put into the cache.
type Bill struct{ Sent, Uncached, Output float64 }

// Price is in fresh input tokens.
func (b Bill) Price() float64 {
	return cacheRead*(b.Sent-b.Uncached) + cacheWrite*b.Uncached + output*b.Output
}

func tokens(text string) float64 { return float64(len(text)) / 4 }

// bills returns each request's bill. A block is cached if an earlier request had it, behind the same blocks.
func (l Ledger) bills() []Bill {
	cached := map[string]bool{}
	bills := make([]Bill, len(l))
	for i, e := range l {
		leading, conversation := e.request.Blocks()
		prefix := sha256.New()
		for n, block := range append(leading, conversation...) {
			if n == len(leading) {
				prefix.Write([]byte(e.request.Session))
			}
			prefix.Write([]byte(block))
			key := string(prefix.Sum(nil))
			bills[i].Sent += tokens(block)
			if !cached[key] {
				bills[i].Uncached += tokens(block)
			}
			cached[key] = true
		}
		bills[i].Output = tokens(e.written())
	}
	return bills
}

// written is what the model wrote in its reply.
func (e entry) written() string {
	all := e.Calls
	if e.Command != "" {
		all = []model.Call{shell(e.Command)}
	}
	text := e.Text
	for _, call := range all {
		text += call.Tool + model.Plain(call.Input)
	}
	return text
}

// Total is the whole job's bill.
func (l Ledger) Total() (total Bill) {
	for _, bill := range l.bills() {
		total.Sent += bill.Sent
		total.Uncached += bill.Uncached
		total.Output += bill.Output
	}
	return total
}

// BySeat counts the requests of each agent: "cart 2, lead 10".
func (l Ledger) BySeat() string {
	counts := map[string]int{}
	for _, e := range l {
		counts[e.agent.name]++
	}
	var seats []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		seats = append(seats, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(seats, ", ")
}

// Listing shows each request: its bill, what was new in it, and the reply. An agent's first
// request is shown as the size and start of each block.
func (l Ledger) Listing() string {
	var text strings.Builder
	met := map[*agent]bool{}
	for i, bill := range l.bills() {
		e := l[i]
		fmt.Fprintf(&text, "%d. %s, %s: %.0f tokens, %.0f uncached, price %.0f\n", i+1, e.agent.name, e.kind, bill.Sent, bill.Uncached, bill.Price())
		if met[e.agent] {
			for line := range strings.Lines(strings.TrimSpace(e.request.Fresh)) {
				fmt.Fprintf(&text, "    < %.300s\n", words(line))
			}
		} else {
			for _, block := range slices.Concat(e.request.Blocks()) {
				fmt.Fprintf(&text, "    %5.0f %.300s\n", tokens(block), words(block))
			}
		}
		met[e.agent] = true
		fmt.Fprintf(&text, "    > %.300s\n", words(e.written()))
	}
	return text.String()
}
