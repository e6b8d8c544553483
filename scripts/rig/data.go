package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Data is the data of any --json reply. It is declared apart from the product's types, so
// that a renamed field fails a test. Raw has the fields that are not here.
type Data struct {
	Raw json.RawMessage `json:"-"`

	Teams []TeamStatus
	Team  TeamStatus
	Role  Role
	Work  Item   `json:"-"` // where "work" is one item
	Items []Item `json:"-"` // where it is a list

	Notes      []Note
	Returns    []Return
	Acceptance *struct{ Actor, Outcome, Reason string }
	Decision   Decision
	Decisions  []Decision

	Runtime, Service struct {
		State string
		PID   int
	}
	Pending     []Queued `json:"-"`
	Unreachable []Queued

	Repeated bool
	Next     string
}

// TeamStatus is a generation of a team.
type TeamStatus struct {
	TeamID, State, ProjectPath, Branch, Folder, Objective, WorkspaceID string
	PackVersion, PackDigest, RuntimePane, RuntimePaneID                string
	StoppedBy, StopReason                                              string
	Generation, AbandonedWorkCount                                     int
	Paused                                                             bool
	Spent                                                              int
	WorkCounts                                                         map[string]int
	Roles                                                              []Role
	NeedsHuman                                                         []struct{ Seat, WorkID, Reason, PaneID, Command string }
}

// Seat returns the role of that name, or the zero Role.
func (t TeamStatus) Seat(name string) Role {
	for _, role := range t.Roles {
		if role.Name == name {
			return role
		}
	}
	return Role{}
}

// A Role is a seat.
type Role struct{ Name, Role, Profile, Harness, AgentName, PaneID, State, Activity, Worktree, Delivery, WhyTyped string }

// An Item is a piece of work.
type Item struct {
	ID, TeamID, State, Objective, CreatedBy, AssignedTo, Owner     string
	AcceptanceOutcome, AbandonedAt, AbandonedBy, AbandonmentReason string
	Generation, ReturnRevision                                     int
	ReworkGranted, Blocked                                         bool
}

// A Note is a note on an item.
type Note struct{ Actor, Body, Flag, CreatedAt string }

// A Return is one return of an item.
type Return struct {
	Actor, Body, Proof, Blocker, Risk, CreatedAt, DiffCommand, ApplyCommand string
	Changed                                                                 []string
}

// A Decision is a recorded choice.
type Decision struct{ ID, Scope, Actor, Choice, Why, WorkID, Replaces, ReplacedBy, CreatedAt string }

// Queued is a notice that has not reached its target.
type Queued struct{ Target, Line, Reason string }

// ParseData reads the output of a command that succeeded with --json.
func ParseData(output string) (Data, error) {
	var reply struct {
		OK   bool
		Data json.RawMessage
	}
	if err := json.Unmarshal([]byte(output), &reply); err != nil || !reply.OK || strings.Count(strings.TrimSpace(output), "\n") > 0 {
		return Data{}, fmt.Errorf("not one line of successful JSON: %.1000s", output)
	}
	all := struct {
		Data
		Work, Pending json.RawMessage
	}{Data: Data{Raw: reply.Data}}
	err := json.Unmarshal(reply.Data, &all)
	fill := func(raw json.RawMessage, opening string, into any) {
		if err == nil && bytes.HasPrefix(raw, []byte(opening)) {
			err = json.Unmarshal(raw, into)
		}
	}
	fill(all.Work, "{", &all.Data.Work)
	fill(all.Work, "[", &all.Items)
	fill(all.Pending, "[", &all.Data.Pending)
	return all.Data, err
}
