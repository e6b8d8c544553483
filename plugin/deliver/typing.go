package deliver

import (
	"context"
	"time"

	"maestro/plugin/herdr"
	"maestro/profiles/harness"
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
	Paste(pane, text string) error
	PressEnter(pane string) error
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
	pastes    *pastes
}

// NewTypist returns a Typist that notes in the file what it has pasted and not yet sent.
func NewTypist(now func() time.Time, processes Processes, file string) *Typist {
	return &Typist{now: now, processes: processes, pastes: loadPastes(file, now())}
}

// Look asks Herdr about the agent, and reads its input box.
func (ty *Typist) Look(t Target) attention.PaneState {
	return ty.look(t).PaneState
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
	for {
		result := ty.try(t, m)
		if result.Status != Busy || !m.Urgent {
			return result
		}
		select {
		case <-ctx.Done():
			return Result{Status: Withheld, Obstacle: slp.ObstacleCancelled}
		case <-time.After(BusyPause):
		}
	}
}

// SendLeftover implements Carrier.
func (ty *Typist) SendLeftover(t Target) { ty.try(t, Message{}) }

func (ty *Typist) try(t Target, m Message) Result {
	if !ty.terminals.claim(t, ty.now()) {
		return Result{Status: Busy}
	}
	defer ty.terminals.release(t)
	seen, obstacle := ty.check(t, m)
	switch {
	case seen.Leftover:
		return ty.enterLeftover(t, seen, m)
	case obstacle != "" || m.Text == "":
		return Result{Status: Withheld, Obstacle: obstacle}
	case seen.box.Box == "":
		return ty.prompt(t, seen.paneID, m)
	}
	return ty.pasteAndEnter(t, seen, m)
}

// check looks at the target, and says why the message may not be typed.
func (ty *Typist) check(t Target, m Message) (sight, slp.Obstacle) {
	seen := ty.look(t)
	if !m.Urgent {
		return seen, seen.Obstacle()
	}
	for looks := 1; seen.Unsafe == slp.ObstacleNoBox && looks < urgentLooks; looks++ {
		time.Sleep(BusyPause)
		seen = ty.look(t)
	}
	return seen, seen.Unsafe
}

// A sight is what one look has found.
type sight struct {
	attention.PaneState
	// paneID is the present id of the target's pane, which changes when the pane is moved.
	paneID string
	// box is zero if the input box has not been read.
	box harness.Reading
}

func (ty *Typist) look(t Target) sight {
	// Any agent in a suspended harness's pane is a person's own.
	if t.PID != 0 && ty.processes.Suspended(t.PID) {
		return sight{PaneState: unknown(slp.ObstacleSuspended)}
	}
	agent, paneID, err := findAgent(t)
	if err != nil && !herdr.Refused(err) {
		return sight{PaneState: unknown(slp.ObstacleNoHerdr)}
	}
	if err != nil || agent.TerminalID != t.TerminalID {
		return sight{PaneState: unknown(slp.ObstacleNoAgent)}
	}
	t.PaneID = paneID
	last := ty.pastes.get(t)
	state, box := readPane(t, agent)
	filled := last.fills(box, ty.now())
	switch {
	case filled && last.entered:
		state.Unsafe = slp.ObstacleUnsent
	case filled:
		state.Unsafe = ""
		state.Leftover = true
	case box.Box == harness.BoxEmpty && last.Text != "" && !last.onItsWay(ty.now()):
		ty.pastes.forget(t, last)
	}
	// A harness that has just died leaves its box on the screen, with a shell behind it.
	if state.Unsafe == "" && t.PID != 0 && !ty.processes.Alive(t.PID) {
		return sight{PaneState: unknown(slp.ObstacleNoAgent)}
	}
	return sight{PaneState: state, paneID: paneID, box: box}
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
