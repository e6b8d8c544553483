package script

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// A Session is what must be remembered between two events to name a seat's state.
type Session struct {
	Running    bool `json:"running,omitempty"`
	Compacting bool `json:"compacting,omitempty"`
	// Background says that a command or a subagent outlasts the turn.
	Background bool `json:"background,omitempty"`
	// Dialogs names those that wait for the person.
	Dialogs []string `json:"dialogs,omitempty"`
	// Trouble is what the last request failed of, or how the person ended the turn.
	Trouble link.Activity `json:"trouble,omitempty"`
	// Interrupted says that Maestro, and not the person, has asked to end this turn, or what outlasts it.
	Interrupted bool `json:"interrupted,omitempty"`

	events []link.Event
}

// Decode is a link.Decoder, given the function that applies one of the harness's own events.
// Data has the fields of all of them.
func Decode[Data any](raw, memory json.RawMessage, apply func(s *Session, kind string, data Data) bool) ([]link.Event, json.RawMessage, error) {
	var event struct {
		Type string `json:"type"`
		Data Data   `json:"data"`
	}
	if err := json.Unmarshal(raw, &event); err != nil {
		return nil, nil, err
	}
	var s Session
	_ = json.Unmarshal(memory, &s) // there is none at first

	switch event.Type {
	case "link.opened":
		s = Session{}
	case "link.interrupted":
		s.Interrupted = true
	default:
		if known := apply(&s, event.Type, event.Data); !known {
			return nil, nil, fmt.Errorf("an unknown event %.40q", event.Type)
		}
	}
	memory, err := json.Marshal(s)
	return append(s.events, link.Event{State: &link.State{Activity: s.activity()}}), memory, err
}

// Begin starts a turn, or its next request.
func (s *Session) Begin() {
	s.Run()
	s.Trouble = ""
}

// Run starts a turn that may make no request, and so says nothing of the last one's trouble.
func (s *Session) Run() {
	if !s.Running {
		s.Interrupted = false
	}
	s.Running = true
}

// End ends a turn. It is aborted if the model did not end it, and no request failed.
func (s *Session) End(aborted bool) {
	if aborted && !s.Interrupted {
		s.Trouble = link.Stopped
	}
	s.Running = false
	if aborted {
		s.Dialogs = nil // no event tells of their end
	}
}

// Fail records the HTTP status with which a request has failed.
func (s *Session) Fail(status int) {
	switch status {
	case http.StatusUnauthorized:
		s.Trouble = link.LoggedOut
	case http.StatusTooManyRequests, http.StatusPaymentRequired:
		s.Trouble = link.Limited
	}
}

// Post passes on an event that changes no state.
func (s *Session) Post(event link.Event) { s.events = append(s.events, event) }

// Count adds the tokens of one request.
func (s *Session) Count(tokens slp.Tokens) { s.Post(link.Event{Usage: &link.Usage{Tokens: tokens}}) }

// Open records a dialog.
func (s *Session) Open(id string) {
	const kept = 64
	id = shortID(id)
	if len(s.Dialogs) < kept && !slices.Contains(s.Dialogs, id) {
		s.Dialogs = append(s.Dialogs, id)
	}
}

// Close records the end of a dialog, and of the approval with its id.
func (s *Session) Close(id string) {
	id = shortID(id)
	s.Dialogs = slices.DeleteFunc(s.Dialogs, func(open string) bool { return open == id })
	if id != "" {
		s.Post(link.Event{Closed: id})
	}
}

func shortID(id string) string { return fmt.Sprintf("%.128s", id) }

func (s *Session) activity() link.Activity {
	switch {
	case len(s.Dialogs) > 0:
		return link.Asking
	case s.Compacting:
		return link.Working
	case s.Trouble != "": // also while the harness waits to try again
		return s.Trouble
	case s.Running:
		return link.Working
	case s.Background:
		return link.Background
	}
	return link.Idle
}
