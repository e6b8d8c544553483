package link

import (
	"testing"
	"time"

	"maestro/runtime/slp"
)

func TestOnlyOutputAfterTheReceiptAnswersAnAttempt(t *testing.T) {
	sent := time.Unix(1_800_000_000, 0)
	s := Status{Attempts: []Attempt{{ID: "a", At: sent}}}
	reply := Event{Usage: &Usage{Tokens: slp.Tokens{Input: 100, Output: 10}}}
	for i, step := range []struct {
		event    Event
		answered bool
	}{
		{reply, false}, // it was under way already
		{Event{Receipt: &Receipt{Attempt: "a"}}, false},
		{Event{Usage: &Usage{Tokens: slp.Tokens{Input: 100}}}, false}, // the request has failed
		{reply, true},
	} {
		if err := s.Apply(step.event, sent.Add(time.Second)); err != nil {
			t.Fatal(err)
		}
		if answered := s.AnsweredUpTo.Equal(sent); answered != step.answered {
			t.Errorf("after event %d, answered is %t", i, answered)
		}
	}
}
