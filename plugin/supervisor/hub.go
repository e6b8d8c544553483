package supervisor

import (
	"path/filepath"
	"slices"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// This file finds the Hub Supervisor's agent, which Maestro does not launch.

// hubPatience is how long the agent that started the team may be missed before its notices are dropped.
// Herdr may have yet to detect it.
const hubPatience = 2 * detectionTime

// CallerAgent returns the agent that is calling from a pane of the server, if one is.
func (s *Supervisor) CallerAgent(caller api.Caller, socket string) slp.HubTarget {
	if caller.PaneID == "" || caller.Socket != socket {
		return slp.HubTarget{}
	}
	session := s.session(socket)
	pane, _ := session.herdr.Pane(caller.PaneID)
	if kind := profiles.DaemonAgent(caller.Conversations); kind != "" {
		pane = s.workingAgent(session, kind, pane)
	}
	pids, _ := session.herdr.Foreground(pane.ID)
	// An agent's first command may come before Herdr has detected it.
	isAgent := pane.Agent != "" || len(caller.Conversations) > 0
	if !isAgent || len(pids) == 0 {
		return slp.HubTarget{}
	}
	return slp.HubTarget{PaneID: pane.ID, PID: pids[0], Session: pane.Session}
}

// workingAgent finds the agent of this kind that is at work in the Hub room. Agents that share
// a daemon give every command the id of the pane that first started it, so claimed only settles a tie.
func (s *Supervisor) workingAgent(session *session, kind string, claimed herdr.Pane) herdr.Pane {
	isClaimed := func(p herdr.Pane) bool { return p.Agent == kind && p.ID == claimed.ID }
	// Herdr may not yet have seen the turn begin, which lasts as long as this command.
	deadline := s.env.Now().Add(detectionTime)
	for {
		layout, _ := session.layout(s.env.Now())
		candidates := filter(agentsInRoom(s.env.Room, layout), func(p herdr.Pane) bool { return p.Agent == kind })
		if len(candidates) == 1 {
			return candidates[0]
		}
		// One that was started elsewhere, and has changed folder, is known only by being at work.
		if len(candidates) == 0 {
			candidates = filter(layout.Panes, isClaimed)
		}
		undetected := len(candidates) == 0 && slices.ContainsFunc(panesInRoom(s.env.Room, layout), func(p herdr.Pane) bool { return p.Agent == "" })
		working := filter(candidates, func(p herdr.Pane) bool { return p.Status == "working" })
		switch {
		case len(working) == 1:
			return working[0]
		case slices.ContainsFunc(working, isClaimed):
			return claimed
		case len(candidates) == 0 && !undetected, s.env.Now().After(deadline):
			return herdr.Pane{}
		}
		time.Sleep(startingPoll)
	}
}

// observeHub looks for the Hub's agent while a notice waits for it.
func (l *loop) observeHub() {
	delete(l.observed.Seats, slp.Hub)
	l.observed.NoHub = false
	view := l.team.View()
	if !tellsHub(view) {
		l.delivery.hubMissedAt = time.Time{}
		return
	}
	now := l.env.Now()
	l.comeAt(now.Add(waitingPoll))

	target, found, err := l.hubTarget()
	if found {
		l.delivery.hub = target
		l.observed.Seats[slp.Hub] = attention.Observation{PaneState: l.env.Carrier.Look(target)}
	}
	// One that has never opened a link, and may not be typed to, is as good as missing.
	outOfReach := target.Link == nil && l.observed.Seats[slp.Hub].Unsafe == slp.ObstacleUnread
	if found && !outOfReach || err != nil {
		l.delivery.hubMissedAt = time.Time{}
		return
	}
	if l.delivery.hubMissedAt.IsZero() {
		l.delivery.hubMissedAt = now
	}
	l.observed.NoHub = view.HubTarget.PaneID == "" || now.Sub(l.delivery.hubMissedAt) >= hubPatience
}

// whyNoHub says why the Hub's notices are dropped.
func (l *loop) whyNoHub() string {
	if seen, found := l.observed.Seats[slp.Hub]; found {
		return show.Obstacle(seen.Unsafe)
	}
	return "no agent that started the team, or is named supervisor, is in Herdr"
}

// hubTarget finds the agent that started the team, or else one named supervisor. It returns an
// error if Herdr has not answered.
func (l *loop) hubTarget() (deliver.Target, bool, error) {
	view := l.team.View()
	pane, found, err := recordedHub(l.session.herdr, l.followHub(view.HubTarget))
	if err == nil && !found {
		pane, err = l.session.herdr.Agent("supervisor")
	}
	if herdr.Refused(err) {
		return deliver.Target{}, false, nil
	}
	if err != nil {
		return deliver.Target{}, false, err
	}
	h := profiles.ForAgent(pane.Agent)
	paneIDs := []string{pane.ID}
	if found {
		paneIDs = append(paneIDs, view.HubTarget.PaneID)
	}
	hubLink := l.hubLink(h, paneIDs...)
	if found && hubLink != nil {
		l.joins.rejoin(h, hubLink.Status(), view.HubTarget)
	}
	return deliver.Target{
		Link:       hubLink,
		Herdr:      l.session.herdr,
		PaneID:     pane.ID,
		TerminalID: pane.TerminalID,
		CheckBox:   view.Config.CheckInputBox,
	}, true, nil
}

// recordedHub returns the recorded pane, if the recorded agent is still in it.
func recordedHub(h Herdr, recorded slp.HubTarget) (herdr.Pane, bool, error) {
	if recorded.PaneID == "" {
		return herdr.Pane{}, false, nil
	}
	var pids []int
	pane, err := h.Pane(recorded.PaneID)
	if err == nil && pane.Agent != "" {
		pids, err = h.Foreground(pane.ID)
	}
	if err != nil && !herdr.Refused(err) {
		return herdr.Pane{}, false, err
	}
	resumed := len(pids) > 0 && pane.Session != "" && pane.Session == recorded.Session
	return pane, resumed || slices.Contains(pids, recorded.PID), nil
}

// followHub follows the agent to another pane. Herdr answers to a moved pane's old id only until a handoff.
func (l *loop) followHub(recorded slp.HubTarget) slp.HubTarget {
	layout, _ := l.session.layout(time.Time{})
	inPlace := slices.ContainsFunc(layout.Panes, func(p herdr.Pane) bool { return p.ID == recorded.PaneID })
	if inPlace || recorded.PID == 0 || !l.env.Processes.Alive(recorded.PID) {
		return recorded
	}
	for _, pane := range agentsInRoom(l.env.Room, layout) {
		pids, _ := l.session.herdr.Foreground(pane.ID)
		if slices.Contains(pids, recorded.PID) {
			recorded.PaneID = pane.ID
		}
	}
	return recorded
}

func agentsInRoom(room slp.Room, layout layout) []herdr.Pane {
	return filter(panesInRoom(room, layout), func(p herdr.Pane) bool { return p.Agent != "" })
}

func panesInRoom(room slp.Room, layout layout) []herdr.Pane {
	return filter(layout.Panes, func(p herdr.Pane) bool {
		cwd, _ := filepath.EvalSymlinks(p.Cwd)
		return room.Holds(cwd)
	})
}

func filter(panes []herdr.Pane, keep func(herdr.Pane) bool) []herdr.Pane {
	return slices.DeleteFunc(slices.Clone(panes), func(p herdr.Pane) bool { return !keep(p) })
}
