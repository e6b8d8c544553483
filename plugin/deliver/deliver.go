// Package deliver gets text to a seat. Carrier is the interface. A Router uses the seat's link,
// and falls back to a Typist, which types into the seat's pane.
package deliver

import (
	"context"
	"encoding/json"
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/plugin/herdr"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// A Carrier is one way to reach seats. Its methods may be called from any goroutine.
type Carrier interface {
	// Look finds out what the target is doing, and what would keep text from it.
	Look(t Target) attention.PaneState
	// Glance is a Look that seldom costs a call. pane is from the layout that all teams share, and
	// last is what was known before.
	Glance(t Target, pane herdr.Pane, last attention.PaneState) attention.PaneState
	// Send gives the target a message, if it can take one now.
	Send(ctx context.Context, t Target, m Message) Result
	// SendLeftover sends what a look has found left over in the target's box, once that is safe.
	SendLeftover(t Target)
}

// A Target is an agent to reach: a seat, or the Hub's.
type Target struct {
	// Instance names the seat's launch. It is empty for the Hub.
	Instance string
	// Link is nil for an agent that has none. LinkOnly is set if its screen cannot be read, so
	// that it must never be typed to.
	Link     *linkserver.Link
	LinkOnly bool

	Herdr Herdr
	// Herdr reuses pane ids, so the terminal must match too. PID, if set, must be alive.
	PaneID     string
	TerminalID string
	PID        int
	// CheckBox has the input box read before anything is typed.
	CheckBox bool
	// JustLaunched is set while Herdr says unknown, whatever the agent does.
	JustLaunched bool
	// LastActiveAt is when the agent was last known to work.
	LastActiveAt time.Time
}

// A Message is one line of text for a seat.
type Message struct {
	Text string
	// Detail follows the text over a link. It is never typed, since it has lines.
	Detail string
	// Urgent text also goes to a seat that is working, and Send waits its turn rather than
	// returning Busy.
	Urgent bool
	// MidTurn lets a link, and no keys, take the text into a running turn.
	MidTurn bool
	// Sender and Memo are for Collect, which hands the memo back with the message's receipt.
	Sender string
	Memo   json.RawMessage
}

// A Status is how far a message has come.
type Status int

// The statuses.
const (
	// Withheld says that nothing was sent.
	Withheld Status = iota
	// Busy says that nothing was sent, because the last message is still on its way. Try again
	// after BusyPause.
	Busy
	// Doubtful says that the message may have been sent, as after a time-out.
	Doubtful
	// Sent says that the message has left. That is no proof that the seat has it.
	Sent
	// Pending says that a link holds the message. Collect tells whether it arrives.
	Pending
)

// BusyPause is how long to wait for a target that is Busy.
const BusyPause = 50 * time.Millisecond

// A Result is what came of a Send.
type Result struct {
	Status Status
	// Obstacle says why the message was not Sent. Err is the call that failed, if one did.
	Obstacle slp.Obstacle
	Err      error
}
