package claude

import (
	"encoding/json"
	"fmt"
	"time"

	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// A rawEvent comes from the mod or from a hook.
type rawEvent struct {
	Event         string      `json:"event"`
	Status        string      `json:"status,omitempty"`
	Reason        string      `json:"reason,omitempty"`
	IsTurnRunning bool        `json:"isTurnRunning,omitempty"`
	Usage         usage       `json:"usage,omitzero"`
	RateLimits    []rateLimit `json:"rateLimits,omitempty"`
	// From the hooks.
	Background bool   `json:"background,omitempty"`
	Error      string `json:"error,omitempty"`
}

type rateLimit struct {
	PercentUsed float64   `json:"percentUsed"`
	ResetsAt    time.Time `json:"resetsAt,omitzero"`
}

// A session is what must be remembered to name Claude's state. Claude itself says "idle" however
// a turn has ended, and the hook that says how may come before or after that.
type session struct {
	Status string `json:"status"`
	// Failed is the mod's word that the last turn ended in an error, and Failure a hook's on why.
	// A hook runs beside the session, so its word may be of an earlier turn, or a later one.
	Failed     bool          `json:"failed"`
	Failure    link.Activity `json:"failure"`
	Background bool          `json:"background"`
	Stopped    bool          `json:"stopped"`
	// HooksAhead counts the hooks' failures whose turns the mod has yet to end.
	HooksAhead int `json:"hooksAhead,omitempty"`
	// LimitLifts is when the last of the windows that are used up begins anew.
	LimitLifts time.Time `json:"limitLifts,omitzero"`
}

// Decode implements harness.LinkDecoder.
func (Harness) Decode(raw, memory json.RawMessage) ([]link.Event, json.RawMessage, error) {
	var e rawEvent
	if err := json.Unmarshal(raw, &e); err != nil {
		return nil, nil, err
	}
	var s session
	_ = json.Unmarshal(memory, &s) // there is none at first

	switch e.Event {
	case "usage":
		return []link.Event{{Usage: &link.Usage{Tokens: slp.Tokens(e.Usage)}}}, memory, nil
	case "session.start":
		s = session{}
	case "session.end":
		s.Stopped = false // /clear lifts a stop
	case "session.state":
		s.Status = fmt.Sprintf("%.16s", e.Status)
	case "session.stop":
		s.Stopped = s.Stopped || e.IsTurnRunning
	case "session.measure":
		s.LimitLifts = limitLifts(e.RateLimits)
	case "turn.start":
		// What the hooks have said stays: a quick turn's hook may come before this.
		s.Status = "busy"
		s.Stopped = false
		s.Failed = false
	case "turn.complete":
		s.completeTurn(e.Reason == "error")
	case "Stop":
		s.Background = e.Background
	case "StopFailure":
		s.Failure = failure(e.Error)
		s.HooksAhead++
	default:
		return nil, nil, fmt.Errorf("an unknown event %.40q", e.Event)
	}
	memory, err := json.Marshal(s)
	return []link.Event{{State: new(s.state())}}, memory, err
}

// completeTurn forgets a failure's cause after a good turn, unless it is that of a turn to come.
func (s *session) completeTurn(failed bool) {
	s.Failed = failed
	switch {
	case failed:
		s.HooksAhead--
	case s.HooksAhead <= 0:
		s.HooksAhead = 0
		s.Failure = ""
	}
}

func limitLifts(limits []rateLimit) (last time.Time) {
	for _, limit := range limits {
		if limit.PercentUsed >= 100 && limit.ResetsAt.After(last) {
			last = limit.ResetsAt
		}
	}
	return last
}

func failure(kind string) link.Activity {
	switch kind {
	case "rate_limit":
		return link.Limited
	case "authentication_failed", "oauth_org_not_allowed":
		return link.LoggedOut
	}
	return ""
}

func (s session) state() link.State {
	switch {
	case s.Status == "busy":
		return link.State{Activity: link.Working}
	case s.Stopped:
		return link.State{Activity: link.Stopped}
	case s.Failed && s.Failure == link.Limited: // also while Claude's menu about the limit is open
		return link.State{Activity: link.Limited, Until: s.LimitLifts}
	case s.Status == "waiting":
		return link.State{Activity: link.Asking}
	case s.Failed && s.Failure == link.LoggedOut:
		return link.State{Activity: link.LoggedOut}
	case s.Background:
		return link.State{Activity: link.Background}
	}
	return link.State{Activity: link.Idle}
}
