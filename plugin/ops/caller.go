package ops

import (
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

// maxConversationID is longer than any harness's id for a conversation.
const maxConversationID = 100

// Who is a proven caller. Team is nil for the Hub Supervisor.
type Who struct {
	Actor    slp.Actor
	Team     *store.Team
	instance string
}

// stillSeated reports whether the launch that the caller proved is still its seat's.
func (who Who) stillSeated() bool {
	team := who.Team.View()
	seat := team.Seat(who.Actor)
	return !team.Stopped() && seat != nil && seat.Instance == who.instance
}

// A PaneCheck reports whether the pane that a caller names is still the one that a seat was
// launched in. It may ask Herdr, so it is called only if the ids match.
type PaneCheck func(*slp.Generation, *slp.Seat) bool

// Identify proves the caller: a seat by its instance, and the Hub Supervisor by its folder.
func (s *Service) Identify(c api.Caller, stillBound PaneCheck) (Who, error) {
	if c.Instance != "" {
		return s.seatWith(c.Instance)
	}
	if err := s.checkNotInSeatPane(c, stillBound); err != nil {
		return Who{}, err
	}
	if !s.Room.Holds(c.Cwd) && !files.Within(c.Cwd, string(s.Room)) {
		return Who{}, slp.Errorf(slp.RoleUnproven, "teams are run from the Hub room, %s, and this is another folder", s.Room).
			Hintf("run the same command with --hub added")
	}
	return Who{Actor: slp.Hub}, nil
}

func (s *Service) seatWith(instance string) (Who, error) {
	for _, team := range s.Hub.Running() {
		for _, seat := range team.View().Seats {
			if seat.Instance == instance && seat.State != slp.Gone {
				return Who{Actor: seat.Name, Team: team, instance: instance}, nil
			}
		}
	}
	return Who{}, s.unproven("this process belongs to a launch that has ended, so it holds no seat; do no more work here")
}

func (s *Service) checkNotInSeatPane(c api.Caller, stillBound PaneCheck) error {
	if c.PaneID == "" {
		return nil
	}
	for _, team := range s.Hub.Running() {
		g := team.View().Generation
		if g.Socket != c.Socket {
			continue
		}
		for i := range g.Seats {
			seat := &g.Seats[i]
			sameID := c.PaneID == seat.PaneID || c.PaneID == seat.FirstPaneID
			if sameID && stillBound(g, seat) {
				return s.unproven("this pane belongs to %s of %s, but this process is not that seat", seat.Name, g.Name())
			}
		}
	}
	return nil
}

func (s *Service) unproven(format string, args ...any) error {
	return slp.Errorf(slp.RoleUnproven, format, args...).
		Hintf("in a pane that is no team's: maestro --hub status")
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
	if id == "" || len(id) > maxConversationID || id == seat.Conversation() {
		return nil
	}
	return who.Team.Edit(view.Generation, func(g *slp.Generation) bool {
		return g.Seat(who.Actor).NoteConversation(id) && !g.Stopped()
	})
}
