// Package scripttest tests the decoders of the harnesses that a script links.
package scripttest

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"maestro/runtime/link"
)

// A Decoder comes with raw events, by short names.
type Decoder struct {
	Decode link.Decoder
	Events map[string]string
}

// After returns what the named events add up to. "interrupt" is Maestro's order to end the turn.
func (d Decoder) After(t *testing.T, names string) link.Status {
	t.Helper()
	status := link.Status{Conversation: "c1"}
	var memory json.RawMessage
	for name := range strings.FieldsSeq(names) {
		raw := d.Events[name]
		if name == "interrupt" {
			raw = `{"type":"link.interrupted"}`
		}
		events, remember, err := d.Decode(json.RawMessage(raw), memory)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		memory = remember
		for _, event := range events {
			if err := status.Apply(event, time.Time{}); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
	}
	return status
}

// CheckStates wants each series of events to end in its activity.
func (d Decoder) CheckStates(t *testing.T, want map[string]link.Activity) {
	t.Helper()
	for names, activity := range want {
		if got := d.After(t, names).State.Activity; got != activity {
			t.Errorf("after %q the seat is %s, want %s", names, got, activity)
		}
	}
}

// Fuzz wants no event to panic, to swell the memory, or to put a count below zero.
func (d Decoder) Fuzz(f *testing.F) {
	for _, raw := range d.Events {
		f.Add(raw, `{"running":true,"dialogs":["a"]}`)
	}
	f.Fuzz(func(t *testing.T, raw, memory string) {
		events, remember, err := d.Decode(json.RawMessage(raw), json.RawMessage(memory))
		if err != nil {
			return
		}
		if !json.Valid(remember) || len(remember) > len(memory)*6+1024 {
			t.Errorf("it would remember %q", remember)
		}
		var status link.Status
		for _, event := range events {
			_ = status.Apply(event, time.Time{}) // a bad event is skipped
		}
		for _, tokens := range status.Tokens {
			if tokens.Total() < 0 {
				t.Errorf("it counts %+v", tokens)
			}
		}
	})
}
