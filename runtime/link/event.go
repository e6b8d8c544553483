// Package link describes a seat's link, which is its harness's own channel to Maestro. It is the
// same for every harness, and does no I/O.
//
// The harness's side posts Events and fetches Orders. A Status is what the events add up to.
// wire.go has the protocol, plugin/deliver/linkserver serves it, and profiles/harness/linkclient
// speaks it for Go programs.
package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"maestro/runtime/slp"
)

// An Event is one thing that a harness reports. Exactly one field is set.
type Event struct {
	Hello   *Hello   `json:"hello,omitempty"`
	State   *State   `json:"state,omitempty"`
	Receipt *Receipt `json:"receipt,omitempty"`
	Usage   *Usage   `json:"usage,omitempty"`
	// Conversation is the harness's id for the conversation that the seat has moved to.
	Conversation string    `json:"conversation,omitempty"`
	Approval     *Approval `json:"approval,omitempty"`
	// Closed is the id of an approval that no longer waits, whoever answered it.
	Closed string `json:"closed,omitempty"`
	// Bye says why the link cannot be used until its next hello.
	Bye string `json:"bye,omitempty"`
	// Raw is an event in the harness's own terms, for its Decoder.
	Raw json.RawMessage `json:"raw,omitempty"`
}

// A Decoder turns a harness's raw event into events of the other kinds. The plugin process may be
// replaced between two events, so what it must remember it returns, and is given the next time.
type Decoder func(raw, memory json.RawMessage) (events []Event, remember json.RawMessage, err error)

// Hello says that the harness can now take orders.
type Hello struct {
	// Version is the harness's.
	Version string `json:"version"`
	// LoggedOut is set by a harness that knows, before any request, that it has no model to ask.
	LoggedOut bool `json:"loggedOut,omitempty"`
}

// An Activity is what a seat is doing, in its harness's word.
type Activity string

// The activities.
const (
	Idle    Activity = "idle"
	Working Activity = "working"
	// Background is a seat whose turn has ended with a command or a subagent still running.
	Background Activity = "background"
	// Asking is a seat that waits for an approval, or for another answer in its pane.
	Asking    Activity = "asking"
	Limited   Activity = "rate-limited"
	LoggedOut Activity = "logged-out"
	// Stopped is a seat whose turn the person has ended with Esc. An Interrupt leaves it Idle.
	Stopped Activity = "stopped"
)

// A State replaces the seat's last one.
type State struct {
	Activity Activity `json:"activity"`
	// Until is when a rate limit lifts, if the harness knows.
	Until time.Time `json:"until,omitzero"`
}

// A Receipt ends a Send. It is posted once the text is in the conversation, or never will be.
type Receipt struct {
	Attempt string `json:"attempt"`
	// Dropped says why the text did not arrive. It is empty if it did.
	Dropped string `json:"dropped,omitempty"`
}

// Usage is posted after each model request, those of subagents and compaction too.
type Usage struct {
	// Conversation is the current one if it is empty.
	Conversation string     `json:"conversation,omitempty"`
	Tokens       slp.Tokens `json:"tokens"`
	// Total says that Tokens is the conversation's sum so far, and not one request's.
	Total bool `json:"total,omitempty"`
}

// An ApprovalKind is the sort of thing that a seat asks leave for.
type ApprovalKind string

// The kinds of approval.
const (
	Command  ApprovalKind = "command"
	Edit     ApprovalKind = "edit"
	ToolCall ApprovalKind = "tool"
)

// An Approval is a request that waits for a person. Posting its id again changes nothing.
type Approval struct {
	ID   string       `json:"id"`
	Kind ApprovalKind `json:"kind"`
	// Subject is the command's folder, the edited file or the tool's name.
	Subject string `json:"subject"`
	// Request is the whole command, edit or arguments. It is never cut: one that is longer
	// than MaxRequest is refused, and can be answered only in the pane.
	Request string `json:"request"`
	// Reason is the model's or the harness's word on why.
	Reason string `json:"reason,omitempty"`
	// RefuseOnly says that only the pane can allow it.
	RefuseOnly bool `json:"refuseOnly,omitempty"`
}

// Limits on what one link can make the plugin process keep.
const (
	MaxRequest       = 256 << 10
	maxApprovals     = 16
	maxConversations = 4096
	maxID            = 128
	maxLabel         = 4096
	maxTokens        = 1 << 40
)

// Validate checks an event that is not raw.
func (e Event) Validate() error {
	switch {
	case e.Hello != nil, e.Receipt != nil, e.Closed != "", e.Bye != "":
		return nil
	case e.State != nil:
		return e.State.validate()
	case e.Usage != nil:
		return e.Usage.validate()
	case e.Conversation != "":
		return validateID(e.Conversation)
	case e.Approval != nil:
		return e.Approval.validate()
	}
	return errors.New("an event of no known kind")
}

func (s *State) validate() error {
	if year := s.Until.UTC().Year(); year < 1 || year > 9998 {
		return errors.New("a time out of range")
	}
	switch s.Activity {
	case Idle, Working, Background, Asking, Limited, LoggedOut, Stopped:
		return nil
	}
	return fmt.Errorf("an unknown activity %.40q", s.Activity)
}

func (u *Usage) validate() error {
	t := u.Tokens
	if min(t.Input, t.Output, t.CacheRead, t.CacheWrite) < 0 || max(t.Input, t.Output, t.CacheRead, t.CacheWrite) > maxTokens {
		return errors.New("a token count out of range")
	}
	if u.Conversation == "" {
		return nil
	}
	return validateID(u.Conversation)
}

func (a *Approval) validate() error {
	if a.Kind != Command && a.Kind != Edit && a.Kind != ToolCall {
		return fmt.Errorf("an unknown kind of approval %.40q", a.Kind)
	}
	if len(a.Request) > MaxRequest || len(a.Subject) > maxLabel || len(a.Reason) > maxLabel {
		return errors.New("an approval that is too long to show")
	}
	return validateID(a.ID)
}

// validateID takes only what is safe in a file's name and as a command's argument.
func validateID(id string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if id == "" || len(id) > maxID || id[0] == '-' || strings.Trim(id, allowed) != "" {
		return fmt.Errorf("%.40q is not an id: use letters, digits, - and _", id)
	}
	return nil
}
