// Package deliver is the only code that types into an agent's pane. It looks first: Enter in a
// dialog, a menu or shell mode approves a command, grants trust or runs the text.
package deliver

import (
	"context"
	"slices"
	"sync"
	"time"

	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// settleTime covers Herdr's Enter, which follows a prompt's text by 300 ms, and its noticing
// that the agent works.
const settleTime = 700 * time.Millisecond

// Why a pane may be unsafe.
const (
	NoBox    = "it shows a menu, a search or shell mode, and no empty input box"
	NoAgent  = "its agent is not in its pane"
	noAnswer = "Herdr does not answer"
)

// BusyPause is how long to wait for a terminal that is Busy.
const BusyPause = 50 * time.Millisecond

// talkLooks is how often talk looks for a box: a screen that is half drawn shows none either.
const talkLooks = 20

// Herdr is what the courier needs of a Herdr server.
type Herdr interface {
	Pane(id string) (herdr.Pane, error)
	Agent(target string) (herdr.Pane, error)
	BackgroundOnly(pane string) (bool, error)
	Foreground(pane string) ([]int, error)
	Screen(pane string, ansi bool) (string, error)
	Prompt(pane, text string) error
}

// A Target is an agent to type to.
type Target struct {
	Herdr Herdr
	// Herdr reuses pane ids, so the terminal must match too. PID, if set, must be alive.
	PaneID, TerminalID string
	PID                int
	CheckBox           bool
	// Young is set just after a launch, when Herdr says unknown whatever the agent does.
	Young bool
	// WorkedAt is when the agent was last known to work.
	WorkedAt time.Time
}

// A Courier is one writer for all panes, since teams share the Hub's.
type Courier struct {
	Now              func() time.Time
	Alive, Suspended func(pid int) bool

	mutex  sync.Mutex
	recent map[string]*typing
}

// typing is a prompt on its way into a terminal.
type typing struct {
	at           time.Time
	sent, toIdle bool
}

// ActivityOf reads Herdr's status of a pane.
func ActivityOf(pane herdr.Pane, young bool) slp.Activity {
	switch {
	case pane.Agent == "":
		return slp.ActivityUnknown
	case pane.Status == "idle", pane.Status == "done":
		return slp.ActivityIdle
	case pane.Status == "working":
		return slp.ActivityWorking
	case pane.Status == "blocked":
		return slp.ActivityDialog
	case pane.Agent == "codex" && !young:
		return slp.ActivityIdle // from Herdr 0.9 on, no rule may match an idle Codex
	}
	return slp.ActivityUnknown
}

// Look returns what the target is doing, and why it is unsafe to type to, if it is. It follows
// the target through a move.
func (c *Courier) Look(t *Target) attention.PaneState {
	unknown := func(why string) attention.PaneState {
		return attention.PaneState{Activity: slp.ActivityUnknown, Unsafe: why}
	}
	inDialog := attention.PaneState{Activity: slp.ActivityDialog, Unsafe: "it shows a dialog"}
	if t.PID != 0 && c.Suspended(t.PID) { // any agent in its pane is a person's own
		return unknown("its harness is suspended, until fg is run in its pane")
	}
	agent, err := t.Herdr.Agent(t.PaneID)
	if herdr.Refused(err) {
		if moved, paneErr := t.Herdr.Pane(t.PaneID); paneErr == nil && moved.ID != t.PaneID {
			t.PaneID = moved.ID
			agent, err = t.Herdr.Agent(t.PaneID)
		}
	}
	switch {
	case err != nil && !herdr.Refused(err):
		return unknown(noAnswer)
	case err != nil || agent.TerminalID != t.TerminalID:
		return unknown(NoAgent)
	}
	look := attention.PaneState{Activity: ActivityOf(agent, t.Young)}
	if look.Activity == slp.ActivityDialog {
		return inDialog
	}
	if look.Activity == slp.ActivityWorking {
		if background, _ := t.Herdr.BackgroundOnly(t.PaneID); background {
			look.Activity = slp.ActivityBackground
		}
	}
	if t.CheckBox {
		screen, err := t.Herdr.Screen(t.PaneID, true)
		switch box, known := profiles.ReadBox(agent.Agent, screen); {
		case err != nil:
			return unknown(noAnswer)
		case !known, box == profiles.BoxEmpty:
		case box == profiles.BoxLoggedOut:
			look.LoggedOut = true
		case box == profiles.BoxDialog:
			return inDialog
		case box == profiles.BoxDraft:
			look.Unsafe = "its input box holds an unsent draft"
		default:
			look.Unsafe = NoBox
		}
	}
	// A harness that has just died leaves its box on the screen, with a shell behind it.
	if look.Unsafe == "" && t.PID != 0 && !c.Alive(t.PID) {
		return unknown(NoAgent)
	}
	return look
}

// A Result is what came of an attempt to type notices.
type Result int

// The results. After a time-out the text may have arrived, or not.
const (
	Typed Result = iota
	Doubtful
	Withheld
	// Busy says that the last prompt is still on its way, which takes a moment.
	Busy
)

// Notify types notices to a target that is idle and safe.
func (c *Courier) Notify(t Target, text string) Result {
	slot := c.claim(t)
	if slot == nil {
		return Busy
	}
	if c.Look(&t).Obstacle() != "" {
		c.release(t, slot, false, false)
		return Withheld
	}
	defer c.release(t, slot, true, true)
	result, _ := prompt(t, text)
	return result
}

// Talk types a teammate's words at once, also to a working target. Unless the result is Typed,
// it says why.
func (c *Courier) Talk(ctx context.Context, t Target, text string) (Result, string) {
	slot := c.claim(t)
	for ; slot == nil; slot = c.claim(t) {
		select {
		case <-ctx.Done():
			return Withheld, "the caller has gone"
		case <-time.After(BusyPause):
		}
	}
	unsafe := c.Look(&t).Unsafe
	for looks := 1; unsafe == NoBox && looks < talkLooks; looks++ {
		time.Sleep(BusyPause)
		unsafe = c.Look(&t).Unsafe
	}
	if unsafe != "" {
		c.release(t, slot, false, false)
		return Withheld, unsafe
	}
	defer c.release(t, slot, true, false)
	return prompt(t, text)
}

func prompt(t Target, text string) (Result, string) {
	switch err := t.Herdr.Prompt(t.PaneID, text); {
	case err == nil:
		return Typed, ""
	case herdr.Refused(err), herdr.Down(err):
		return Withheld, err.Error()
	default:
		return Doubtful, err.Error()
	}
}

// claim takes the target's terminal, if it is free. Two prompts close together would merge.
func (c *Courier) claim(t Target) *typing {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := c.Now()
	for terminal, last := range c.recent {
		if last.sent && (!now.Before(last.at.Add(settleTime)) || terminal == t.TerminalID && last.toIdle && t.WorkedAt.After(last.at)) {
			delete(c.recent, terminal)
		}
	}
	if last := c.recent[t.TerminalID]; last != nil {
		return nil
	}
	if c.recent == nil {
		c.recent = map[string]*typing{}
	}
	c.recent[t.TerminalID] = &typing{}
	return c.recent[t.TerminalID]
}

func (c *Courier) release(t Target, slot *typing, sent, toIdle bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if *slot = (typing{c.Now(), sent, toIdle}); !sent {
		delete(c.recent, t.TerminalID)
	}
}

// FindHub returns the Hub's pane: the recorded one if that agent is still in it, else that of
// an agent named supervisor. It returns no error only if Herdr has answered.
func FindHub(h Herdr, recorded slp.HubTarget) (pane herdr.Pane, found bool, err error) {
	if recorded.PaneID != "" {
		var pids []int
		if pane, err = h.Pane(recorded.PaneID); err == nil && pane.Agent != "" {
			pids, err = h.Foreground(pane.ID)
		}
		if err != nil && !herdr.Refused(err) {
			return pane, false, err
		}
		if len(pids) > 0 && (slices.Contains(pids, recorded.PID) || pane.Session != "" && pane.Session == recorded.Session) {
			return pane, true, nil
		}
	}
	if pane, err = h.Agent("supervisor"); herdr.Refused(err) {
		return pane, false, nil
	}
	return pane, err == nil, err
}
