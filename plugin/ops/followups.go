package ops

import (
	"maestro/profiles"
	"maestro/runtime/slp"
	"maestro/store"
)

// No commit spans the two stores. Where a write to one calls for a write to the other, that is a
// follow-up. It is repeatable, and every transaction first makes any that is due.

// FinishFollowUps makes the follow-ups that are due, by way of an empty transaction.
func (s *Service) FinishFollowUps(team *store.Team) error {
	t, err := s.begin(Who{}, team) // begin calls finishFollowUps
	if err != nil {
		return err
	}
	t.end()
	return nil
}

// FollowUpDue reports whether a follow-up may be outstanding.
func (s *Service) FollowUpDue(team *store.Team) bool {
	_, followedUp := s.followedUp.Load(team)
	return !followedUp
}

// markFollowUpDue comes before a write that calls for a follow-up.
func (s *Service) markFollowUpDue(team *store.Team) { s.followedUp.Delete(team) }

// finishFollowUps writes the card that follows from a start, the entry that follows from a
// decision of the Hub's, and the seat that follows from a Peer's item.
func (s *Service) finishFollowUps(t *tx) error {
	// A project store that has been opened anew may be a backup, so it is checked again.
	checkedStore, _ := s.followedUp.Load(t.handle)
	if checkedStore == t.records || t.Stopped() {
		return nil
	}
	if t.Card == 0 {
		change := t.Change(t.now)
		change.Add(slp.Item{AssignedTo: slp.Lead}, slp.Entry{Actor: slp.Hub, Body: t.Objective})
		if err := t.commit(change); err != nil {
			return err
		}
	}
	if err := s.linkHubDecisions(t); err != nil {
		return err
	}
	if err := s.seatPeers(t); err != nil {
		return err
	}
	s.followedUp.Store(t.handle, t.records)
	return nil
}

func (s *Service) linkHubDecisions(t *tx) error {
	decisions, err := s.Hub.Decisions(store.MadeIn(t.ID, t.Number))
	if err != nil {
		return err
	}
	for _, d := range decisions {
		linked, err := t.records.WrittenBy(d.Entry().Request)
		if err != nil {
			return err
		}
		if linked != 0 || d.WorkID == "" {
			continue
		}
		item, err := t.item(workID(string(d.WorkID)), slp.Hub)
		if slp.Is(err, slp.NotFound) {
			continue // a backup has been put back that is older than the item
		}
		if err != nil {
			return err
		}
		change := t.Change(t.now)
		change.Record(item, d.Entry())
		if err := t.commit(change); err != nil {
			return err
		}
	}
	return nil
}

// seatPeers saves a seat for each assignee that has none. The team's loop then opens its pane.
func (s *Service) seatPeers(t *tx) error {
	g := t.Clone()
	for _, item := range t.Items {
		if g.Seat(item.AssignedTo) == nil {
			profile, err := pinnedProfile(g, item.Profile)
			if err != nil {
				return err
			}
			seat := s.newSeat(g, item.AssignedTo, profile)
			seat.Worktree = item.Worktree
			g.Seats = append(g.Seats, seat)
		}
	}
	if len(g.Seats) == len(t.Seats) {
		return nil
	}
	return t.save(g)
}

func (s *Service) newSeat(g *slp.Generation, name slp.Actor, profile profiles.Profile) slp.Seat {
	seat := slp.Seat{Name: name, Profile: profile.Name, Harness: profile.Harness}
	taken := map[string]bool{}
	for _, other := range g.Seats {
		taken[other.AgentName] = true
	}
	seat.AgentName = slp.AgentName(name, g.ID, "")
	for taken[seat.AgentName] {
		seat.AgentName = slp.AgentName(name, g.ID, s.Random()[:4])
	}
	seat.Relaunch(s.Random, slp.Time{Time: s.Now()})
	return seat
}

func pinnedProfile(g *slp.Generation, name string) (profiles.Profile, error) {
	pin, err := profiles.PinOf(g)
	if err != nil {
		return profiles.Profile{}, err
	}
	return pin.Profile(name)
}
