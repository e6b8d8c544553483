// Package attention decides, with no model and no I/O, what to send to whom, who has stalled,
// and what needs the human. Its input is the store's view of a team, what has been seen of the
// panes, and the time.
package attention

import (
	"time"

	"maestro/runtime/slp"
)

// Observations is what is known of a team's panes. It is never stored.
type Observations struct {
	// Since is when Herdr began to answer. It is zero while Herdr does not, and no timer
	// starts before it.
	Since time.Time
	// Fault is what keeps the team's loop from its work, if anything does.
	Fault *slp.Error
	// NotifyFailure is why the notify command has not taken a message, if it has not.
	NotifyFailure *slp.Error
	// NoHub is set when a notice waits for the Hub and no agent is there to take it.
	NoHub bool
	// Spent is what the seats have used of the budget.
	Spent int64
	Seats map[slp.Actor]Observation
}

// A PaneState is what one pane shows at one time.
type PaneState struct {
	Activity slp.Activity
	// Unsafe says why not even urgent text may go to the seat.
	Unsafe    slp.Obstacle
	LoggedOut bool
	// AsksTrust is set if its dialog is known to be about trusting the folder.
	AsksTrust bool
	// Leftover is set if the input box holds only a paste of Maestro's, which has had no Enter.
	Leftover bool

	// Linked is set if this comes from the seat's link. Otherwise WhyTyped says why not.
	Linked   bool
	WhyTyped string
	// A link also knows of a turn that has come and gone between two looks, and when a rate limit lifts.
	WorkedUntil time.Time
	LimitLifts  time.Time
	// RepliedAt is when a linked seat's model last replied. It had then read what was sent up to AnsweredUpTo.
	RepliedAt    time.Time
	AnsweredUpTo time.Time
}

// An Observation is what is known of one pane: the latest look, and since when its activity has lasted.
type Observation struct {
	PaneState
	Since time.Time
	// WorkedAt is when the seat was last seen working, and HeardAt when it last ran a command.
	// A command restarts no timer, since a forgotten background loop may be what runs it.
	WorkedAt, HeardAt time.Time
	// Reached is set once this launch has been seen able to take a notice.
	Reached bool
	// Sending is set while the seat's link holds a prompt with no receipt yet. InFlight lists its notices.
	Sending  bool
	InFlight []int
	// ShellAsks is set while the shell in a new pane waits for an answer, and runs no launcher.
	ShellAsks bool
	// In an unattended team, RefusedBy is when the seat's latest approval will have been refused.
	// Unrefusable is set for a seat that could ask for one, and has no link.
	RefusedBy   time.Time
	Unrefusable bool
	// TakenBy names a program that has a new pane in its shell's place.
	TakenBy string
	// Lines are the last on the screen, while the seat needs the human.
	Lines []string
}

// Then returns the observation after one more look.
func (o Observation) Then(look PaneState, now time.Time) Observation {
	if look.Activity != o.Activity {
		o.Since = now
	}
	if look.Activity == slp.ActivityWorking {
		o.WorkedAt = now
	}
	if look.WorkedUntil.After(o.WorkedAt) && !look.WorkedUntil.After(now) {
		o.WorkedAt = look.WorkedUntil
	}
	o.PaneState = look
	return o
}

// LastActiveAt returns the last sign that the seat has had a turn.
func (o Observation) LastActiveAt() time.Time { return latest(o.WorkedAt, o.HeardAt) }

// dialogDeadline returns when the seat's dialog comes to need the human.
func (o Observation) dialogDeadline(config slp.Config) time.Time {
	return latest(o.Since.Add(config.DialogAfter), o.RefusedBy)
}

// Obstacle says why a notice must wait, or is empty.
func (p PaneState) Obstacle() slp.Obstacle {
	switch {
	case p.Unsafe != "":
		return p.Unsafe
	case p.Activity == slp.ActivityWorking:
		return slp.ObstacleWorking
	case p.Activity != slp.ActivityIdle && p.Activity != slp.ActivityBackground && p.Activity != slp.ActivityLimited:
		return slp.ObstacleUnknown
	}
	return ""
}

// Reachable reports whether a notice would get through, if need be after what the seat itself has begun.
func (p PaneState) Reachable() bool {
	return p.Linked || p.Unsafe == "" || p.Unsafe == slp.ObstacleDialog
}

// quietSince returns since when nothing has been seen of the seat. A rate limit does not count.
func (o Observations) quietSince(seat slp.Actor) time.Time {
	return latest(o.Since, o.Seats[seat].Since, o.Seats[seat].WorkedAt, o.Seats[seat].LimitLifts)
}

func latest(first time.Time, rest ...time.Time) time.Time {
	for _, t := range rest {
		if t.After(first) {
			first = t
		}
	}
	return first
}
