package slp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Generation is one run of a team, as the Hub records it. It is never changed in place.
type Generation struct {
	Charter `json:"-"`

	// ID is the team's id.
	ID     string `json:"team"`
	Number int    `json:"number"`
	// Tag is random. It marks the generation's panes, since Herdr reuses ids.
	Tag         string `json:"tag"`
	Project     string `json:"project"`
	StorePath   string `json:"storePath"`
	CommonDir   string `json:"commonDir,omitempty"`
	Worktrees   string `json:"worktrees"`
	PackVersion string `json:"packVersion"`
	PackDigest  string `json:"packDigest"`
	PeerProfile string `json:"peerProfile"`
	StartedAt   Time   `json:"startedAt"`

	Branch Branch `json:"branch,omitzero"`

	// GitEnv holds the variables with which the person who started the team runs git.
	GitEnv []string `json:"gitEnv,omitempty"`

	Socket      string    `json:"socket"`
	Workspace   Workspace `json:"workspace"`
	HubTarget   HubTarget `json:"hubTarget,omitzero"`
	Seats       []Seat    `json:"seats"`
	RuntimePane Seat      `json:"runtimePane"`

	// Budget is zero only in a generation that 0.1.0 started, until its loop has given it one.
	Budget     Budget `json:"budget,omitempty"`
	Unattended bool   `json:"unattended,omitempty"`
	Pause      Pause  `json:"pause,omitzero"`

	Stop Stop `json:"stop,omitzero"`
	// EarlierStops holds the STOPPED lines that earlier generations had no time to send.
	EarlierStops []string `json:"earlierStops,omitempty"`
	// Announced is the team's last item when the human was last notified of an outcome.
	Announced WorkID `json:"announced,omitempty"`
	// AnnouncedNeeds holds the keys of the needs for which Herdr has shown a notification.
	AnnouncedNeeds []string `json:"announcedNeeds,omitempty"`
	// Talks holds the ids of the latest talk requests, so that a repeat sends nothing.
	Talks []string `json:"talks,omitempty"`
}

// TagLength is the number of characters in a generation's tag.
const TagLength = 8

// A Charter is what a generation's start pins for good.
type Charter struct {
	Objective string
	Config    Config
	// Pin holds the pack's agreement, the role texts and every profile, as package profiles encodes them.
	Pin []byte
}

// A Workspace is the team's workspace, with the run of the Herdr server in which that id was
// last seen to be the team's.
type Workspace struct {
	ID     string `json:"id"`
	Server string `json:"server"`
}

// A HubTarget is the agent that started the team.
type HubTarget struct {
	PaneID  string `json:"paneId"`
	PID     int    `json:"pid"`
	Session string `json:"session,omitempty"`
}

// A Stop begins as a fence against further work, and is finished once the workspace is absent.
type Stop struct {
	By        Actor  `json:"by"`
	Reason    string `json:"reason,omitempty"`
	Emergency bool   `json:"emergency,omitempty"`
	BegunAt   Time   `json:"begunAt"`
	EndedAt   Time   `json:"endedAt"`
	Counts    Counts `json:"counts"`
	// Result is a copy of the ledger's, so that the outcome outlives the project store.
	Result *Result `json:"result,omitempty"`
	// Kept says how to get back each worktree's unfinished work.
	Kept []string `json:"kept,omitempty"`
	// Unread holds the items on which the Hub's word had yet to reach the Team Supervisor.
	Unread []string `json:"unread,omitempty"`
	// Untold is set until the Hub's notice of the stop has gone out.
	Untold bool `json:"untold,omitempty"`
}

// Name shows the generation as "shop g2".
func (g *Generation) Name() string { return g.ID + " g" + strconv.Itoa(g.Number) }

// StopBegun reports whether a stop has begun. It stays true once that has finished.
func (g *Generation) StopBegun() bool { return g.Stop.By != "" }

// Stopped reports whether the stop has finished.
func (g *Generation) Stopped() bool { return !g.Stop.EndedAt.IsZero() }

// NeedsLoop reports whether the generation runs, or has yet to tell the Hub of its stop.
func (g *Generation) NeedsLoop() bool {
	return !g.Stopped() || g.Stop.Untold || len(g.EarlierStops) > 0
}

// Seat returns a seat, or the runtime pane for Runtime, or nil.
func (g *Generation) Seat(name Actor) *Seat {
	if name == Runtime {
		return &g.RuntimePane
	}
	if at := slices.IndexFunc(g.Seats, func(s Seat) bool { return s.Name == name }); at >= 0 {
		return &g.Seats[at]
	}
	return nil
}

// Teammate returns the seat with this name in Herdr, or in the pane with this id, or else with
// this name of its own. That one comes last, since status prints the first for talk.
func (g *Generation) Teammate(name string) *Seat {
	for _, named := range []func(Seat) string{
		func(s Seat) string { return s.AgentName }, func(s Seat) string { return s.PaneID }, func(s Seat) string { return string(s.Name) },
	} {
		if at := slices.IndexFunc(g.Seats, func(s Seat) bool { return name != "" && strings.EqualFold(name, named(s)) }); at >= 0 {
			return &g.Seats[at]
		}
	}
	return nil
}

// Reopen relaunches one of a clone's seats. The runtime pane follows the Team Supervisor to
// its new tab.
func (g *Generation) Reopen(seat *Seat, random func() string, now Time) {
	seat.Relaunch(random, now)
	if seat.Name == Supervisor && g.RuntimePane.State != Gone {
		g.RuntimePane.Relaunch(random, now)
	}
}

// SeatsAndRuntimePane returns the seats and, last, the runtime pane.
func (g *Generation) SeatsAndRuntimePane() []*Seat {
	all := make([]*Seat, 0, len(g.Seats)+1)
	for i := range g.Seats {
		all = append(all, &g.Seats[i])
	}
	return append(all, &g.RuntimePane)
}

// Clone returns a copy that may be changed.
func (g *Generation) Clone() *Generation {
	own := *g
	own.Seats = slices.Clone(g.Seats)
	return &own
}

// ChallengeLine is the first line of a launch's first prompt.
func (g *Generation) ChallengeLine(s *Seat) string {
	return fmt.Sprintf("slp team %s generation %d instance %s; ready challenge %s", g.ID, g.Number, s.Instance, s.Challenge)
}

// RepairCommand reopens whatever the team is missing.
func (g *Generation) RepairCommand() string { return StartCommand(g.Project, g.Branch.Name) }

// EmergencyCommand abandons the generation.
func (g *Generation) EmergencyCommand() string {
	return "maestro team stop " + g.ID + ` --emergency --reason "<why>"`
}

// Peers returns the Peers' seats, oldest first.
func (g *Generation) Peers() []Seat {
	var peers []Seat
	for _, seat := range g.Seats {
		if seat.Name.Role() == RolePeer {
			peers = append(peers, seat)
		}
	}
	return peers
}
