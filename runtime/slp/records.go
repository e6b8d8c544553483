package slp

import (
	"encoding/json"
	"fmt"
	"time"
)

// Time is an instant that is written as RFC 3339 in UTC. In memory it keeps its monotonic
// reading, so that timers do not count the time that a machine sleeps.
type Time struct{ time.Time }

// MarshalJSON writes the zero Time as null.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.UTC().Truncate(time.Millisecond).MarshalJSON()
}

// Optional is a string that is written as null when it is empty.
type Optional string

// MarshalJSON writes the empty string as null.
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(o))
}

// An Act is the kind of an entry.
type Act string

// What can be done to an item.
const (
	ActAdd    Act = "add"
	ActTake   Act = "take"
	ActNote   Act = "note"
	ActReturn Act = "return"
	ActAccept Act = "accept"
	ActDecide Act = "decide"
)

// A Flag qualifies a note, or gives the outcome of an acceptance.
type Flag string

// The flags.
const (
	Blocked      Flag = "blocked"
	Rework       Flag = "rework"
	StallDialog  Flag = "stall:dialog"
	StallSilence Flag = "stall:silence"
	PaneExited   Flag = "pane:exited"
	PaneClosed   Flag = "pane:closed"
	Refused      Flag = "refused"

	Accepted  Flag = "accepted"
	Cancelled Flag = "cancelled"
)

// An Entry is one line of an item's history. Entries are never changed.
type Entry struct {
	ID       int
	Item     WorkID
	Act      Act
	Actor    Actor
	Flag     Flag
	Body     string
	Proof    string
	Blocker  string
	Risk     string
	Snapshot *Snapshot
	Check    *Check
	At       Time
	// Answers is the one question that a note closes, or zero for all. The item stores it.
	Answers int
	// Request makes a write happen once, however often it is sent.
	Request string
}

// A Scope says whose choice a decision was.
type Scope string

// The scopes, lowest first. The last two are both the Hub's.
const (
	ScopeTechnical Scope = "technical"
	ScopeTeam      Scope = "team"
	ScopeOwner     Scope = "owner"
	ScopeCrossTeam Scope = "cross-team"
)

// A Decision is a settled choice. It is never changed, only replaced.
type Decision struct {
	ID         string   `json:"id"`
	Scope      Scope    `json:"scope"`
	Actor      Actor    `json:"actor"`
	Choice     string   `json:"choice"`
	Why        string   `json:"why"`
	TeamID     Optional `json:"teamId"`
	Generation int      `json:"generation,omitempty"`
	WorkID     Optional `json:"workId"`
	Replaces   Optional `json:"replaces"`
	ReplacedBy Optional `json:"replacedBy"`
	CreatedAt  Time     `json:"createdAt"`
	Request    string   `json:"-"`
}

// Entry is the decision as its item's history holds it.
func (d *Decision) Entry() Entry {
	return Entry{Act: ActDecide, Actor: d.Actor, Body: d.Choice, Proof: d.Why, Request: fmt.Sprintf("decision %s g%d", d.ID, d.Generation)}
}

// IDFor writes an id of the decision's team as reader must type it: the Hub needs the team.
func (d *Decision) IDFor(reader Actor, id string) string {
	if reader == Hub && id[0] != HubDecisionRecord {
		return string(d.TeamID) + ":" + id
	}
	return id
}

// Tokens is what a seat's conversations have used. Input excludes what came from the cache.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
}

// Plus adds two counts, kind by kind.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{Input: t.Input + u.Input, Output: t.Output + u.Output, CacheRead: t.CacheRead + u.CacheRead, CacheWrite: t.CacheWrite + u.CacheWrite}
}

// Total adds up all four kinds.
func (t Tokens) Total() int64 { return t.Input + t.Output + t.CacheRead + t.CacheWrite }
