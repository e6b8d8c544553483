package supervisor

import (
	"os"
	"slices"

	"maestro/plugin/deliver"
	"maestro/plugin/deliver/linkserver"
	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/link"
	"maestro/runtime/slp"
	"maestro/store"
)

// seatLinks finds the links of one generation's seats. Its methods may be called from any goroutine.
type seatLinks struct {
	server *linkserver.Server
	room   slp.Room
	// generation is any view of it: only its name is used.
	generation *slp.Generation
	changed    func()
}

func (s *seatLinks) folder(seat *slp.Seat) string { return s.room.SeatFolder(s.generation, seat.Name) }

// of returns the link of a seat's latest launch, and serves it from then on. It is nil before
// the first launch, and for one that 0.1.0 made.
func (s *seatLinks) of(seat *slp.Seat) *linkserver.Link {
	folder := s.folder(seat)
	_ = s.server.Open(folder, linkserver.Config{Decode: profiles.Decoder(seat.Harness), Changed: s.changed})
	return s.server.Link(folder, "")
}

// outdated reports whether the seat's link is still that of an earlier launch.
func (s *seatLinks) outdated(seat *slp.Seat) bool {
	if s.of(seat) == nil {
		return false
	}
	issuedFor := s.server.IssuedFor(s.folder(seat))
	return issuedFor != 0 && issuedFor != seat.Launches
}

func (s *seatLinks) status(seat *slp.Seat) link.Status {
	if l := s.of(seat); l != nil {
		return l.Status()
	}
	return link.Status{}
}

// issue gives a new launch its link, and returns the file of its address. A launch that is to be
// typed to gets no address, and a link that only remembers why.
func (s *seatLinks) issue(seat *slp.Seat, whyTyped string) (string, error) {
	address, err := s.server.Issue(s.folder(seat), seat.Launches)
	if err != nil {
		return "", err
	}
	l := s.of(seat)
	switch {
	case l == nil:
		return "", &os.PathError{Op: "open", Path: address, Err: os.ErrNotExist}
	case whyTyped != "":
		return "", l.Post(link.Batch{Events: []link.Event{{Bye: whyTyped}}})
	}
	return address, nil
}

func (s *seatLinks) close(seats []slp.Seat) {
	for i := range seats {
		s.server.Forget(s.folder(&seats[i]))
	}
}

// linkFor returns the address file for a seat's launch, or "" if it is to be typed to.
func (k *keeper) linkFor(seat *slp.Seat, pin profiles.Pin, launch profiles.Launch) (string, error) {
	profile, err := pin.Profile(seat.Profile)
	if err != nil {
		return "", err
	}
	whyTyped := launch.WhyTyped(profile)
	// A policy that is in no file may forbid the flags of a link.
	canBeTyped := !harness.NeedsLink(profiles.Named(seat.Harness))
	if whyTyped == "" && canBeTyped && seat.Quits >= 2 && k.links.status(seat).Hello == nil {
		whyTyped = "its harness has quit twice before it opened the link"
	}
	return k.links.issue(seat, whyTyped)
}

// noteConversation stores the conversation that a seat's link names, so that a relaunch resumes
// it even if the seat has run no command in it.
func (l *loop) noteConversation(seat *slp.Seat) error {
	id := l.links.status(seat).Conversation
	if id == "" || l.watch.conversations[seat.Name] == id {
		return nil
	}
	err := l.team.Edit(l.team.View().Generation, func(g *slp.Generation) bool {
		return g.Seat(seat.Name).NoteConversation(id) && !g.Stopped()
	})
	if err == nil {
		l.watch.conversations[seat.Name] = id
	}
	return err
}

// OpenHubLinks serves the agents that people start in the Hub room. Each harness has one key for
// all of them, which is kept from one plugin process to the next.
func (s *Supervisor) OpenHubLinks() error {
	for _, name := range profiles.Linkers() {
		folder := s.env.Room.HubLink(name)
		config := linkserver.Config{Decode: profiles.Decoder(name), Changed: s.wakeThoseTellingHub, Shared: true}
		if s.env.Links.Open(folder, config) == nil {
			continue
		}
		if _, err := s.env.Links.Issue(folder, 0); err != nil {
			return err
		}
		if err := s.env.Links.Open(folder, config); err != nil {
			return err
		}
	}
	return nil
}

func (s *Supervisor) wakeThoseTellingHub() {
	for _, team := range s.env.Hub.NeedingLoops() {
		if tellsHub(team.View()) {
			s.Wake(team)
		}
	}
}

func tellsHub(view *slp.Team) bool {
	waits := slices.ContainsFunc(view.Notices, func(n *slp.Notice) bool { return n.To == slp.Hub })
	return waits || len(view.UntoldStops()) > 0
}

// hubLink returns the link of the Hub's agent, which knows its pane by the id that it began in.
func (l *loop) hubLink(h harness.Harness, paneIDs ...string) *linkserver.Link {
	if h == nil {
		return nil
	}
	for _, id := range paneIDs {
		found := l.env.Links.Link(l.env.Room.HubLink(h.Info().Name), id)
		if found != nil && found.Status().Hello != nil {
			return found
		}
	}
	return nil
}

// seatTarget returns a running team's seat as a target. It has no link if there is no such seat.
func (s *Supervisor) seatTarget(team *store.Team, name slp.Actor) deliver.Target {
	l := s.loop(team)
	seat := team.View().Seat(name)
	if l == nil || seat == nil {
		return deliver.Target{}
	}
	return l.target(seat, l.last.Load().Seats[name])
}

// Operated tells a seat's link how an operation has ended, which decides whether its turn may end.
func (s *Supervisor) Operated(team *store.Team, name slp.Actor, endsTurn, refused bool) {
	if l := s.seatTarget(team, name).Link; l != nil {
		l.Operated(endsTurn, refused)
	}
}
