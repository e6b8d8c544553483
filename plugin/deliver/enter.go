package deliver

import (
	"time"

	"maestro/plugin/herdr"
	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// This file puts text into a box that has just been seen empty. A paste answers no dialog and
// runs no command, so only Enter can do harm, and that waits for a second look.

const (
	// A paste is looked for pasteLooks times, with pastePause between.
	pasteLooks = 150
	pastePause = 20 * time.Millisecond
	// enterTravels is left of a harness's DialogDelay for Enter to get there.
	enterTravels = 300 * time.Millisecond
	// boxSettles lets an earlier Enter empty the box, and an approval that was kept back open.
	boxSettles = 2 * time.Second
)

// pasteAndEnter presses Enter only if the box comes to hold the message, and nothing else.
func (ty *Typist) pasteAndEnter(t Target, before sight, m Message) Result {
	pastedAt := ty.now()
	p := paste{Text: m.Text, At: pastedAt, touchedAt: pastedAt}
	ty.pastes.put(t, p)
	if err := t.Herdr.Paste(before.paneID, m.Text); err != nil {
		return failed(err)
	}
	seen := ty.look(t)
	for looks := 1; looks < pasteLooks && mayYetShow(seen); looks++ {
		time.Sleep(pastePause)
		seen = ty.look(t)
	}

	obstacle := seen.Unsafe
	if seen.Leftover {
		p.Shown = seen.box.Draft
		// A harness may look idle while it keeps an approval back.
		inTurn := before.Activity == slp.ActivityWorking || seen.Activity == slp.ActivityWorking
		inTime := ty.now().Sub(pastedAt) < seen.box.DialogDelay-enterTravels
		if !inTurn || inTime {
			return ty.enter(t, seen.paneID, p, m)
		}
		ty.pastes.put(t, p)
		obstacle = slp.ObstacleWorking
	}
	if obstacle == "" {
		// The paste is lost or slow. To paste again at once might double it.
		return Result{Status: Doubtful, Obstacle: slp.ObstacleRefused}
	}
	return unentered(m, Result{Obstacle: obstacle})
}

// mayYetShow reports whether the screen may be one from before the paste, or half drawn.
func mayYetShow(seen sight) bool {
	switch seen.box.Box {
	case harness.BoxEmpty, harness.BoxLoggedOut, harness.BoxDraft, harness.BoxOther:
		return !seen.Leftover
	}
	return false
}

// enterLeftover sends a paste that a crash, a dialog or a person's keys have kept from its Enter.
// Unless that is the message itself, the message has to wait.
func (ty *Typist) enterLeftover(t Target, seen sight, m Message) Result {
	p := ty.pastes.get(t)
	if ty.now().Sub(p.touchedAt).Abs() < boxSettles {
		return Result{Status: Busy}
	}
	if obstacle := seen.Obstacle(); obstacle != "" {
		return Result{Status: Withheld, Obstacle: obstacle}
	}
	p.Shown = seen.box.Draft
	result := ty.enter(t, seen.paneID, p, m)
	switch {
	case p.Text == m.Text:
		return result
	case result.Status == Sent:
		return Result{Status: Busy}
	}
	return Result{Status: Withheld, Obstacle: slp.ObstacleRefused, Err: result.Err}
}

func (ty *Typist) enter(t Target, paneID string, p paste, m Message) Result {
	err := t.Herdr.PressEnter(paneID)
	p.entered = err == nil
	p.touchedAt = ty.now()
	ty.pastes.put(t, p)
	ty.terminals.typed(t, lastPrompt{typedAt: ty.now(), toIdle: !m.Urgent})
	if err != nil {
		return unentered(m, failed(err))
	}
	return Result{Status: Sent}
}

// unentered is the result for a message that may lie in its box. Any but an urgent one will be sent again.
func unentered(m Message, why Result) Result {
	if m.Urgent {
		why.Status = Doubtful
	}
	return why
}

// prompt leaves both text and Enter to Herdr, for a box that is not read.
func (ty *Typist) prompt(t Target, paneID string, m Message) Result {
	err := t.Herdr.Prompt(paneID, m.Text)
	ty.terminals.typed(t, lastPrompt{typedAt: ty.now(), toIdle: !m.Urgent})
	if err != nil {
		return failed(err)
	}
	return Result{Status: Sent}
}

func failed(err error) Result {
	switch {
	case herdr.Refused(err):
		return Result{Status: Withheld, Obstacle: slp.ObstacleRefused, Err: err}
	case herdr.Down(err):
		return Result{Status: Withheld, Obstacle: slp.ObstacleNoHerdr, Err: err}
	}
	return Result{Status: Doubtful, Err: err}
}
