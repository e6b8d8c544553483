package supervisor

import (
	"path/filepath"
	"slices"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/herdr"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file finds the Hub Supervisor's agent, which Maestro does not launch.

// CallerAgent returns the agent that is calling, if one is.
func (s *Supervisor) CallerAgent(c api.Caller, socket string) slp.HubTarget {
	if c.PaneID == "" || c.Socket != socket {
		return slp.HubTarget{}
	}
	server := s.session(socket)
	pane, _ := server.herdr.Pane(c.PaneID)
	if c.Conversations["codex"] != "" {
		pane = s.callingCodex(server, pane)
	}
	pids, _ := server.herdr.Foreground(pane.ID)
	if pane.Agent == "" || len(pids) == 0 {
		return slp.HubTarget{}
	}
	return slp.HubTarget{PaneID: pane.ID, PID: pids[0], Session: pane.Session}
}

// callingCodex finds the Codex that is at work in the Hub room. Its shared daemon gives every
// command the id of the pane that first started it, so claimed only settles a tie.
func (s *Supervisor) callingCodex(server *session, claimed herdr.Pane) herdr.Pane {
	// Herdr may not yet have seen the turn begin, which lasts as long as this command.
	for deadline := s.env.Now().Add(youth); ; time.Sleep(startingPoll) {
		layout, _ := server.layout(s.env.Now())
		inRoom := slices.DeleteFunc(agentsInRoom(s.env.Room, layout), func(p herdr.Pane) bool { return p.Agent != "codex" })
		if len(inRoom) == 1 {
			return inRoom[0]
		}
		// One that was started elsewhere, and has changed folder, is known only by being at work.
		if len(inRoom) == 0 {
			inRoom = slices.DeleteFunc(slices.Clone(layout.Panes), func(p herdr.Pane) bool { return p.Agent != "codex" || p.ID != claimed.ID })
		}
		atWork := slices.DeleteFunc(inRoom, func(p herdr.Pane) bool { return p.Status != "working" })
		if len(atWork) == 1 {
			return atWork[0]
		}
		if slices.ContainsFunc(atWork, func(p herdr.Pane) bool { return p.ID == claimed.ID }) {
			return claimed
		}
		if len(inRoom) == 0 || s.env.Now().After(deadline) {
			return herdr.Pane{}
		}
	}
}

// hubTarget finds the Hub Supervisor's agent.
func (l *loop) hubTarget() (target deliver.Target, found bool, err error) {
	view := l.team.View()
	pane, found, err := deliver.FindHub(l.session.herdr, l.movedHub(view.HubTarget))
	return deliver.Target{Herdr: l.session.herdr, PaneID: pane.ID, TerminalID: pane.TerminalID, CheckBox: view.Config.CheckInputBox}, found, err
}

// movedHub follows the agent to another pane. Herdr answers to a moved pane's old id only until a handoff.
func (l *loop) movedHub(recorded slp.HubTarget) slp.HubTarget {
	layout, _ := l.session.layout(time.Time{})
	if recorded.PID == 0 || !l.env.Processes.Alive(recorded.PID) || slices.ContainsFunc(layout.Panes, func(p herdr.Pane) bool { return p.ID == recorded.PaneID }) {
		return recorded
	}
	for _, pane := range agentsInRoom(l.env.Room, layout) {
		if pids, _ := l.session.herdr.Foreground(pane.ID); slices.Contains(pids, recorded.PID) {
			recorded.PaneID = pane.ID
		}
	}
	return recorded
}

func agentsInRoom(room slp.Room, layout Layout) []herdr.Pane {
	return slices.DeleteFunc(slices.Clone(layout.Panes), func(p herdr.Pane) bool {
		cwd, _ := filepath.EvalSymlinks(p.Cwd)
		return p.Agent == "" || !room.Holds(cwd)
	})
}
