// Package notify tells the human how a team is doing, in Herdr's sidebar and its notifications
// (Notifier), and through the notify command (Outbox).
package notify

import (
	"slices"
	"time"

	"maestro/runtime/slp"
)

// Herdr is what a Notifier needs of a Herdr server.
type Herdr interface {
	SetDisplay(pane, text string) error
	RenameWorkspace(id, label string) error
	Notify(title, body, sound string) error
}

// A State is what there is to show of one generation.
type State struct {
	Team  *slp.Team
	Needs []slp.Need
	// Server is the current run of the Herdr server. An id from another run may be a stranger's.
	Server string
	// Missing holds the seats whose panes have just gone missing.
	Missing map[slp.Actor]bool
	// LabelInUse is set while the workspace's label is the only way to find a seat's new pane.
	LabelInUse bool
	Now        time.Time
}

// A Notifier shows one generation. It remembers what it has shown, and sends only changes.
// A call that fails is made again next time.
type Notifier struct {
	herdr Herdr

	displays  map[slp.Actor]display
	workspace slp.Workspace
	label     string
	// needs holds the keys of the needs that have been announced.
	needs  []string
	absent absences
}

// A display is a seat's text in the sidebar. A new launch or server starts without one.
type display struct{ instance, server, text string }

// New returns a Notifier that has shown nothing yet.
func New(h Herdr) *Notifier {
	return &Notifier{herdr: h, displays: map[slp.Actor]display{}, absent: absences{}}
}

// Show brings the sidebar up to date. "Needs you" and the outcome go there too, because Herdr's
// notifications are off by default.
func (n *Notifier) Show(state State) {
	for i := range state.Team.Seats {
		n.showSeat(state, &state.Team.Seats[i])
	}
	n.showWorkspace(state)
}

func (n *Notifier) showSeat(state State, seat *slp.Seat) {
	shown := n.displays[seat.Name]
	want := display{instance: seat.Instance, server: seat.Server}
	if seat.State == slp.Gone {
		// The next agent in its pane is a person's own, so the text is cleared.
		if seat.PaneID == "" || shown.text == "" || shown.instance != seat.Instance {
			return
		}
	} else {
		if seat.PID == 0 || state.Missing[seat.Name] || seat.Server != state.Server {
			return
		}
		want.text = seatText(state, seat.Name)
	}
	if want == shown {
		return
	}
	if err := n.herdr.SetDisplay(seat.PaneID, want.text); err == nil {
		n.displays[seat.Name] = want
	}
}

func seatText(state State, seat slp.Actor) string {
	text := string(seat)
	item := state.Team.Held(seat)
	if item == nil {
		item = state.Team.Concern(seat)
	}
	if item != nil {
		text += " · " + item.ID.String()
	}
	if slices.ContainsFunc(state.Needs, func(need slp.Need) bool { return need.Seat == seat }) {
		return "! " + text + " needs you"
	}
	return text
}

func (n *Notifier) showWorkspace(state State) {
	team := state.Team
	if state.LabelInUse || team.Workspace.ID == "" || team.Workspace.Server != state.Server {
		return
	}
	label := workspaceLabel(state)
	if label == n.label && team.Workspace == n.workspace {
		return
	}
	if err := n.herdr.RenameWorkspace(team.Workspace.ID, label); err == nil {
		n.workspace = team.Workspace
		n.label = label
	}
}

// workspaceLabel puts a sign first and the words last, since a narrow sidebar cuts the end off.
// Herdr repeats it in each seat's row, so it tells only of a need that no such row can show.
func workspaceLabel(state State) string {
	name := state.Team.Name()
	outcome := state.Team.Outcome()
	switch {
	case slices.ContainsFunc(state.Needs, state.hasNoRow):
		return "! " + name + " needs you"
	case outcome == slp.OutcomeDone:
		return "✓ " + name + " done"
	case outcome.Finished():
		return "✗ " + name + " " + string(outcome)
	case state.Team.Paused():
		return name + " paused"
	}
	return name
}

// hasNoRow reports whether a need is the whole team's, or that of a seat that is not in the sidebar.
func (s State) hasNoRow(need slp.Need) bool {
	seat := s.Team.Seat(need.Seat)
	return need.Seat == slp.Runtime || seat == nil || seat.State == slp.Gone || seat.PID == 0
}

// AnnounceNeeds raises a notification for each new need, and returns the keys of all that have had one.
func (n *Notifier) AnnounceNeeds(state State) []string {
	if n.needs == nil {
		n.needs = state.Team.AnnouncedNeeds
	}
	var standing []string
	for _, need := range state.Needs {
		standing = append(standing, need.Key)
	}
	announced := append([]string{}, n.absent.keep(n.needs, standing, state.Now)...)
	for _, need := range state.Needs {
		if slices.Contains(announced, need.Key) {
			continue
		}
		message := needMessage(state.Team, need)
		if err := n.herdr.Notify(message.Title, message.Body, "request"); err == nil {
			announced = append(announced, need.Key)
		}
	}
	n.needs = announced
	return announced
}

// AnnounceOutcome says how the team's work has ended, and reports whether Herdr took that.
func (n *Notifier) AnnounceOutcome(team *slp.Team) bool {
	message := outcomeMessage(team)
	sound := "request"
	if message.Outcome == slp.OutcomeDone {
		sound = "done"
	}
	return n.herdr.Notify(message.Title, message.Body, sound) == nil
}
