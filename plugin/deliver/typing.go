package deliver

import (
	"context"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// urgentLooks is how often an urgent message looks for a box: a half-drawn screen shows none either.
const urgentLooks = 20

// Herdr is what a Typist needs of a Herdr server.
type Herdr interface {
	Pane(id string) (herdr.Pane, error)
	Agent(target string) (herdr.Pane, error)
	Screen(pane string, ansi bool) (string, error)
	Prompt(pane, text string) error
}

// Processes tells a Typist of the process behind a screen.
type Processes interface {
	Alive(pid int) bool
	Suspended(pid int) bool
}

// A Typist is the only code that types into an agent's pane. It looks first, because Enter in
// a dialog, a menu or shell mode approves a command, grants trust or runs the text. One Typist
// serves all teams, since they share the Hub's pane.
type Typist struct {
	now       func() time.Time
	processes Processes
	terminals terminals
}

// NewTypist returns a Typist.
func NewTypist(now func() time.Time, processes Processes) *Typist {
	return &Typist{now: now, processes: processes}
}

// Look asks Herdr about the agent, and reads its input box.
func (ty *Typist) Look(t Target) attention.PaneState {
	state, _ := ty.look(t)
	return state
}

// Glance goes by Herdr's status of the pane, unless that may know less than the last look did.
func (ty *Typist) Glance(t Target, pane herdr.Pane, last attention.PaneState) attention.PaneState {
	if pane.Agent == "" {
		return unknown(slp.ObstacleNoAgent)
	}
	activity := activityOf(pane, t.JustLaunched)
	switch {
	case last.Activity == slp.ActivityBackground && (activity == slp.ActivityWorking || activity == slp.ActivityIdle):
		return last // the status does not tell these apart
	case last.Activity == slp.ActivityWorking && activity == slp.ActivityIdle:
		return ty.Look(t) // a harness with its animations off is idle to Herdr all through a turn
	}
	return attention.PaneState{Activity: activity}
}

// Send types the message, if the pane is safe for it.
func (ty *Typist) Send(ctx context.Context, t Target, m Message) Result {
	for !ty.terminals.claim(t, ty.now()) {
		if !m.Urgent {
			return Result{Status: Busy}
		}
		select {
		case <-ctx.Done():
			return Result{Status: Withheld, Obstacle: slp.ObstacleCancelled}
		case <-time.After(BusyPause):
		}
	}
	paneID, obstacle := ty.check(t, m)
	if obstacle != "" {
		ty.terminals.release(t)
		return Result{Status: Withheld, Obstacle: obstacle}
	}
	err := t.Herdr.Prompt(paneID, m.Text)
	ty.terminals.typed(t, lastPrompt{typedAt: ty.now(), toIdle: !m.Urgent}, m.Text)
	switch {
	case err == nil:
		return Result{Status: Sent}
	case herdr.Refused(err):
		return Result{Status: Withheld, Obstacle: slp.ObstacleRefused, Err: err}
	case herdr.Down(err):
		return Result{Status: Withheld, Obstacle: slp.ObstacleNoHerdr, Err: err}
	}
	return Result{Status: Doubtful, Err: err}
}

// check returns the pane to type the message into, or why it may not be typed.
func (ty *Typist) check(t Target, m Message) (string, slp.Obstacle) {
	state, paneID := ty.look(t)
	if !m.Urgent {
		return paneID, state.Obstacle()
	}
	for looks := 1; state.Unsafe == slp.ObstacleNoBox && looks < urgentLooks; looks++ {
		time.Sleep(BusyPause)
		state, paneID = ty.look(t)
	}
	return paneID, state.Unsafe
}

// look also returns the id of the target's pane, which changes when the pane is moved.
func (ty *Typist) look(t Target) (attention.PaneState, string) {
	// Any agent in a suspended harness's pane is a person's own.
	if t.PID != 0 && ty.processes.Suspended(t.PID) {
		return unknown(slp.ObstacleSuspended), ""
	}
	agent, paneID, err := findAgent(t)
	if err != nil && !herdr.Refused(err) {
		return unknown(slp.ObstacleNoHerdr), ""
	}
	if err != nil || agent.TerminalID != t.TerminalID {
		return unknown(slp.ObstacleNoAgent), ""
	}
	t.PaneID = paneID
	state := readPane(t, agent, ty.terminals.lastText(t))
	// A harness that has just died leaves its box on the screen, with a shell behind it.
	if state.Unsafe == "" && t.PID != 0 && !ty.processes.Alive(t.PID) {
		return unknown(slp.ObstacleNoAgent), ""
	}
	return state, paneID
}

// findAgent returns the agent in the target's pane, and that pane's present id.
func findAgent(t Target) (herdr.Pane, string, error) {
	agent, err := t.Herdr.Agent(t.PaneID)
	if !herdr.Refused(err) {
		return agent, t.PaneID, err
	}
	moved, paneErr := t.Herdr.Pane(t.PaneID)
	if paneErr != nil || moved.ID == t.PaneID {
		return agent, t.PaneID, err
	}
	agent, err = t.Herdr.Agent(moved.ID)
	return agent, moved.ID, err
}

func unknown(why slp.Obstacle) attention.PaneState {
	return attention.PaneState{Activity: slp.ActivityUnknown, Unsafe: why}
}
