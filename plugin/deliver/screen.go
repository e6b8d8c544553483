package deliver

import (
	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// readPane joins Herdr's status of an agent with what its screen shows. It also returns the
// reading, if that decides whether text may go there.
func readPane(t Target, agent herdr.Pane) (attention.PaneState, harness.Reading) {
	var unread harness.Reading
	state := attention.PaneState{Activity: activityOf(agent, t.JustLaunched)}
	screen, err := t.Herdr.Screen(t.PaneID, true)
	if state.Activity == slp.ActivityDialog || profiles.ShowsStartDialog(agent.Agent, screen) {
		return inDialog(agent, screen), unread
	}
	if err != nil {
		return unknown(slp.ObstacleNoHerdr), unread
	}
	reading, known := profiles.ReadScreen(agent.Agent, screen)
	if !known && t.CheckBox {
		state.Unsafe = slp.ObstacleUnread
		return state, unread
	}
	// Depending on its version, Herdr calls an agent with a background command working or idle.
	if reading.Background && state.Activity != slp.ActivityUnknown {
		state.Activity = slp.ActivityBackground
	}
	if !t.CheckBox {
		return state, unread
	}
	if reading.Working {
		state.Activity = slp.ActivityWorking
	}
	switch reading.Box {
	case harness.BoxEmpty:
	case harness.BoxLoggedOut:
		state.LoggedOut = true
	case harness.BoxDialog, harness.BoxOffer:
		return inDialog(agent, screen), unread
	case harness.BoxDraft:
		state.Unsafe = slp.ObstacleDraft
	default:
		state.Unsafe = slp.ObstacleNoBox
	}
	return state, reading
}

func inDialog(agent herdr.Pane, screen string) attention.PaneState {
	return attention.PaneState{Activity: slp.ActivityDialog, Unsafe: slp.ObstacleDialog, AsksTrust: profiles.IsAboutTrust(agent.Agent, screen)}
}

// activityOf reads Herdr's status of a pane.
func activityOf(pane herdr.Pane, justLaunched bool) slp.Activity {
	switch {
	case pane.Agent == "":
		return slp.ActivityUnknown
	case pane.Status == "idle", pane.Status == "done":
		return slp.ActivityIdle
	case pane.Status == "working":
		return slp.ActivityWorking
	case pane.Status == "blocked":
		return slp.ActivityDialog
	case !justLaunched && profiles.IdleWhenUnknown(pane.Agent):
		return slp.ActivityIdle
	}
	return slp.ActivityUnknown
}

// ShowsOffer reports whether the target's harness has opened an offer or a usage-limit menu that
// Esc would close. In a running turn, Esc might end the turn instead. It needs no agent that Herdr
// has detected, since a linked seat may have none.
func ShowsOffer(t Target, harnessName string) bool {
	h := profiles.Named(harnessName)
	if h == nil {
		return false
	}
	pane, err := t.Herdr.Pane(t.PaneID)
	if err != nil || pane.TerminalID != t.TerminalID {
		return false
	}
	screen, err := t.Herdr.Screen(t.PaneID, true)
	if err != nil {
		return false
	}
	reading, _ := profiles.ReadScreen(h.Info().Agent, screen)
	return reading.Box == harness.BoxOffer && !reading.Working
}
