package notify

import (
	"fmt"

	"maestro/runtime/slp"
)

// The events of which the human is told.
const (
	EventNeed    = "need"
	EventOutcome = "outcome"
)

// A Message is one notification. Its JSON is public: the notify command reads it.
// It holds nothing from a pane.
type Message struct {
	// ID is the same for each try of one message.
	ID         string `json:"id"`
	Event      string `json:"event"`
	TeamID     string `json:"teamId"`
	Generation int    `json:"generation"`
	Title      string `json:"title"`
	Body       string `json:"body"`

	Kind    slp.NeedKind `json:"kind,omitempty"`
	Seat    slp.Actor    `json:"seat,omitempty"`
	WorkID  string       `json:"workId,omitempty"`
	Command string       `json:"command,omitempty"`

	Outcome slp.Outcome `json:"outcome,omitempty"`
}

// bodyLength keeps a body within what push services take.
const bodyLength = 500

func needMessage(team *slp.Team, need slp.Need) Message {
	body := need.Reason
	if need.Seat != slp.Runtime {
		body = string(need.Seat) + " " + body
	} else if need.Kind == slp.NeedBudget {
		body = team.ID + " " + body
	}
	if need.Action == slp.ActionVisit && need.PaneID != "" {
		body += ". Go to pane " + string(need.PaneID)
	}
	return Message{
		ID:         fmt.Sprintf("%s/g%d/%s", team.ID, team.Number, need.Key),
		Event:      EventNeed,
		TeamID:     team.ID,
		Generation: team.Number,
		Title:      team.ID + " needs you",
		Body:       slp.Shorten(body, bodyLength),
		Kind:       need.Kind,
		Seat:       need.Seat,
		WorkID:     string(need.WorkID),
		Command:    slp.FromAnyFolder(string(need.Command)),
	}
}

func outcomeMessage(team *slp.Team) Message {
	outcome := team.Outcome()
	counts := team.Counts
	result := team.Result
	// A stopped team has no ledger, and its stop must not make its outcome news again.
	if team.Stopped() {
		counts = team.Stop.Counts
		result = team.Stop.Result
	}
	body := team.Objective
	switch {
	case outcome == slp.OutcomeBlocked:
		body = result.Blocker
	case outcome == slp.OutcomeDone && result.Summary != "": // 0.1.0 stored no summary
		body = result.Summary
	}
	return Message{
		ID:         fmt.Sprintf("%s/g%d/%s/%d", team.ID, team.Number, outcome, counts.Done),
		Event:      EventOutcome,
		TeamID:     team.ID,
		Generation: team.Number,
		Title:      team.ID + " is " + string(outcome),
		Body:       slp.Shorten(body, slp.SummaryLength),
		Outcome:    outcome,
	}
}
