package ops

import (
	"slices"

	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Who is a proven caller. Team is nil for the Hub Supervisor.
type Who struct {
	Actor    slp.Actor
	Team     *store.Team
	instance string
}

// Identify proves the caller. bound reports whether the pane that the caller names is still
// the one that a seat was launched in; it is asked only if the ids match.
func (s *Service) Identify(c api.Caller, bound func(*slp.Generation, *slp.Seat) bool) (Who, error) {
	unproven := func(format string, args ...any) (Who, error) {
		return Who{}, slp.Errorf(slp.RoleUnproven, format, args...).
			Hintf("in a pane that is no team's: cd %s && maestro status", slp.ShellQuote(string(s.Room)))
	}
	for _, team := range s.Hub.Running() {
		view := team.View()
		for i := range view.Seats {
			seat := &view.Seats[i]
			switch {
			case c.Instance != "" && c.Instance == seat.Instance && seat.State != slp.Gone:
				return Who{seat.Name, team, c.Instance}, nil
			case c.Instance == "" && c.PaneID != "" && c.Socket == view.Socket &&
				(c.PaneID == seat.PaneID || c.PaneID == seat.FirstPaneID) && bound(view.Generation, seat):
				return unproven("this pane belongs to %s of %s, but this process is not that seat", seat.Name, view.Name())
			}
		}
	}
	switch {
	case c.Instance != "":
		return unproven("this process belongs to a launch that has ended, so it holds no seat; do no more work here")
	case !s.Room.Holds(c.Cwd):
		return Who{}, slp.Errorf(slp.RoleUnproven, "teams are run from the Hub room, %s, and this is another folder", s.Room).
			Hintf("cd %s, and run it again there", slp.ShellQuote(string(s.Room)))
	}
	return Who{Actor: slp.Hub}, nil
}

// NoteConversation records the conversation in which a seat's command runs, so that the seat
// can be resumed and its tokens counted.
func (s *Service) NoteConversation(who Who, conversations map[string]string) error {
	view := who.Team.View()
	seat := view.Seat(who.Actor)
	if seat == nil || seat.Instance != who.instance {
		return nil
	}
	id := conversations[seat.Harness]
	if id == "" || len(id) > 100 || len(seat.Conversations) > 0 && seat.Conversations[len(seat.Conversations)-1] == id {
		return nil
	}
	return who.Team.Edit(view.Generation, func(g *slp.Generation) bool {
		seat := g.Seat(who.Actor)
		others := slices.DeleteFunc(slices.Clone(seat.Conversations), func(other string) bool { return other == id })
		seat.Conversations = append(others, id)
		return !g.Stopped()
	})
}
