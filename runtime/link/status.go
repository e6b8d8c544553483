package link

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"maestro/runtime/slp"
)

// A Status is what a link's events add up to. The plugin process keeps it in a file, so a
// restart loses nothing and a harness never has to repeat itself.
type Status struct {
	// Hello is nil until the harness has said it, and again after a Bye.
	Hello *Hello `json:"hello,omitempty"`
	Bye   string `json:"bye,omitempty"`

	State State `json:"state"`
	// Since is when the activity began, and WorkedAt when the seat last worked.
	Since    time.Time `json:"since,omitzero"`
	WorkedAt time.Time `json:"workedAt,omitzero"`
	// RepliedAt is when the model last wrote anything. A request that fails does not count.
	RepliedAt time.Time `json:"repliedAt,omitzero"`
	// ReceivedUpTo is the At of the latest attempt that has entered the conversation, and AnsweredUpTo that of
	// the latest after which the model has written. A reply that was already under way answers nothing new.
	ReceivedUpTo time.Time `json:"receivedUpTo,omitzero"`
	AnsweredUpTo time.Time `json:"answeredUpTo,omitzero"`

	Conversation string `json:"conversation,omitempty"`
	// Tokens has an entry for each conversation that the seat has had, in any launch.
	Tokens map[string]slp.Tokens `json:"tokens,omitempty"`

	Approvals []Approval `json:"approvals,omitempty"`
	Attempts  []Attempt  `json:"attempts,omitempty"`
}

// An Attempt is a Send whose sender has not yet dealt with its receipt.
type Attempt struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Memo is the sender's own note of what the text stands for.
	Memo    json.RawMessage `json:"memo,omitempty"`
	Receipt *Receipt        `json:"receipt,omitempty"`
}

// Clone returns a copy that later events leave alone.
func (s Status) Clone() Status {
	s.Tokens = maps.Clone(s.Tokens)
	s.Approvals = slices.Clone(s.Approvals)
	s.Attempts = slices.Clone(s.Attempts)
	return s
}

// Attempt returns the attempt with this id, or nil.
func (s *Status) Attempt(id string) *Attempt {
	for i := range s.Attempts {
		if s.Attempts[i].ID == id {
			return &s.Attempts[i]
		}
	}
	return nil
}

// Asks reports whether the approval with this id still waits.
func (s *Status) Asks(id string) bool {
	return slices.ContainsFunc(s.Approvals, func(a Approval) bool { return a.ID == id })
}

// Apply adds one event that is not raw. A bad event changes nothing.
func (s *Status) Apply(e Event, now time.Time) error {
	if err := e.Validate(); err != nil {
		return err
	}
	const shown = 200
	switch {
	case e.Hello != nil:
		s.Hello = &Hello{Version: slp.Shorten(e.Hello.Version, shown), LoggedOut: e.Hello.LoggedOut}
		s.Bye = ""
		if s.State.Activity == "" {
			s.become(State{Activity: Idle}, now)
		}
	case e.Receipt != nil:
		attempt := s.Attempt(e.Receipt.Attempt)
		if attempt != nil && attempt.Receipt == nil {
			attempt.Receipt = &Receipt{Attempt: attempt.ID, Dropped: slp.Shorten(e.Receipt.Dropped, shown)}
			if e.Receipt.Dropped == "" {
				s.ReceivedUpTo = attempt.At
			}
		}
	case e.Closed != "":
		s.Approvals = slices.DeleteFunc(s.Approvals, func(a Approval) bool { return a.ID == e.Closed })
	case e.Bye != "":
		s.Hello = nil
		s.Bye = slp.Shorten(e.Bye, shown)
		s.Approvals = nil
		s.DropAttempts(s.Bye)
	case e.State != nil:
		s.become(*e.State, now)
	case e.Usage != nil:
		return s.count(*e.Usage, now)
	case e.Conversation != "":
		if err := s.count(Usage{Conversation: e.Conversation}, now); err != nil {
			return err
		}
		s.Conversation = e.Conversation
	case s.Asks(e.Approval.ID):
	case len(s.Approvals) == maxApprovals:
		return errors.New("too many open approvals")
	default:
		s.Approvals = append(s.Approvals, *e.Approval)
	}
	return nil
}

// DropAttempts gives a receipt to each attempt that will now get none from the harness.
func (s *Status) DropAttempts(why string) {
	for i, attempt := range s.Attempts {
		if attempt.Receipt == nil {
			s.Attempts[i].Receipt = &Receipt{Attempt: attempt.ID, Dropped: why}
		}
	}
}

func (s *Status) become(next State, now time.Time) {
	last := s.State.Activity
	if last == Working || next.Activity == Working {
		s.WorkedAt = now
	}
	if last != next.Activity {
		s.Since = now
	}
	// An approval may be posted just before the state that goes with it.
	stillOpen := next.Activity == Asking || next.Activity == Working && last != Asking
	if !stillOpen {
		s.Approvals = nil
	}
	s.State = next
}

func (s *Status) count(u Usage, now time.Time) error {
	if u.Conversation == "" {
		u.Conversation = s.Conversation
	}
	sum, known := s.Tokens[u.Conversation]
	if !known && len(s.Tokens) == maxConversations {
		return errors.New("too many conversations")
	}
	switch {
	case !u.Total:
		sum = sum.Plus(u.Tokens)
	case u.Tokens.Total() > sum.Total():
		sum = u.Tokens
	}
	if sum.Output > s.Tokens[u.Conversation].Output {
		s.RepliedAt = now
		s.AnsweredUpTo = s.ReceivedUpTo
	}
	if s.Tokens == nil {
		s.Tokens = map[string]slp.Tokens{}
	}
	s.Tokens[u.Conversation] = sum
	return nil
}
