// Package ops works out who is calling, and runs the nine operations as transactions. It never
// calls Herdr: it commits, and wakes the team's loop.
package ops

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"maestro/runtime/attention"
	"maestro/runtime/slp"
	"maestro/store"
)

// Service runs operations against one Hub.
type Service struct {
	Hub    *store.Hub
	Room   slp.Room
	Now    func() time.Time
	Random func() string
	// Observations returns what a team's loop last saw, and Wake has it look again.
	Observations func(*store.Team) attention.Observations
	Wake         func(*store.Team)

	// caughtUp holds, for each team with no second step outstanding, the open store that showed it.
	caughtUp sync.Map
}

// A turn is the time for which an operation holds its team's lock.
type turn struct {
	*slp.Team
	handle  *store.Team
	records *store.Records
	now     time.Time
}

// inTurn runs do under the team's lock, and wakes the loop if anything was committed.
func (s *Service) inTurn(who Who, team *store.Team, do func(*turn) error) error {
	team.Lock()
	before := team.View()
	defer func() {
		changed := team.View() != before
		if team.Unlock(); changed {
			s.Wake(team)
		}
	}()
	if who.Team == team {
		if seat := before.Seat(who.Actor); before.Stopped() || seat == nil || seat.Instance != who.instance {
			return slp.Errorf(slp.RoleUnproven, "this launch of %s has just ended", who.Actor).Hintf("end your turn")
		}
	}
	records, err := team.Records()
	if err != nil {
		return err
	}
	t := &turn{team.View(), team, records, s.Now()}
	if err := s.catchUp(t); err != nil {
		return err
	}
	return do(t)
}

// inTurnIfAny is inTurn for what may concern no team. do is then given nil.
func (s *Service) inTurnIfAny(who Who, team *store.Team, do func(*turn) error) error {
	if team == nil {
		return do(nil)
	}
	return s.inTurn(who, team, do)
}

// onItem runs do in a turn of the team that holds the item which id names.
func (s *Service) onItem(who Who, id string, do func(*turn, *slp.Item) error) error {
	ref, _ := slp.ParseRef(id, "w")
	team, err := s.teamOf(who, ref)
	if err != nil {
		return err
	}
	return s.inTurn(who, team, func(t *turn) error {
		item, err := t.itemNamed(id, who.Actor)
		if err != nil {
			return err
		}
		return do(t, item)
	})
}

func (t *turn) commit(c *slp.Change) error {
	defer func() { t.Team = t.handle.View() }()
	return t.handle.Commit(c)
}

func (t *turn) save(g *slp.Generation) error {
	defer func() { t.Team = t.handle.View() }()
	return t.handle.Save(g)
}

// item returns an item of any of the team's generations.
func (t *turn) item(id slp.WorkID, reader slp.Actor) (*slp.Item, error) {
	item, err := t.records.Item(t.Team, id)
	if item == nil && err == nil {
		err = slp.Errorf(slp.NotFound, "there is no item %s", id.For(reader, t.ID)).Hintf("maestro status --all")
	}
	return item, err
}

func (t *turn) itemNamed(id string, reader slp.Actor) (*slp.Item, error) {
	ref, _ := slp.ParseRef(id, "w")
	return t.item(slp.WorkID(ref.Number), reader)
}

// running refuses a write to a team that has stopped.
func running(g *slp.Generation) error {
	if g.Stopped() {
		return slp.Errorf(slp.NoActiveTeam, "no team runs in %s", g.Project).Hintf(`%s "<objective>"`, g.RepairCommand())
	}
	return nil
}

// fence refuses a write once a stop has begun.
func fence(g *slp.Generation) error {
	if g.Stopping() {
		return slp.Errorf(slp.StopInProgress, "%s is stopping", g.Name()).Hintf("maestro team stop %s", g.ID)
	}
	return nil
}

// teamOf finds the team that holds the record which ref names.
func (s *Service) teamOf(who Who, ref slp.Ref) (*store.Team, error) {
	if who.Team != nil && ref.Team == "" {
		return who.Team, nil
	}
	if ref.Team != "" {
		return s.teamNamed(who, ref.Team)
	}
	ids, err := s.Hub.TeamsWith(ref)
	switch {
	case err != nil:
		return nil, err
	case len(ids) == 0:
		return nil, slp.Errorf(slp.NotFound, "no team has %s", ref).Hintf("maestro status --all")
	case len(ids) > 1:
		// A running team is the likelier meaning.
		likely := ids[0]
		for _, team := range s.Hub.Running() {
			if slices.Contains(ids, team.View().ID) {
				likely = team.View().ID
			}
		}
		return nil, slp.Errorf(slp.AmbiguousWork, "%s exists in %s", ref, slp.Shorten(strings.Join(ids, ", "), slp.SummaryLength)).
			Hintf("name the team, as in: maestro status %s:%s", likely, ref)
	}
	return s.Hub.Team(ids[0])
}

// teamNamed finds a team. A seat may name only its own.
func (s *Service) teamNamed(who Who, id string) (*store.Team, error) {
	team, err := s.Hub.Team(strings.ToLower(id))
	switch {
	case team == nil:
		return nil, cmp.Or(err, error(slp.Errorf(slp.NotFound, "there is no team %q", slp.Shorten(id, 60)).Hintf("maestro status --all")))
	case who.Team != nil && who.Team != team:
		return nil, forbidden("%s is another team", team.View().ID)
	}
	return team, nil
}

func forbidden(format string, args ...any) *slp.Error {
	return slp.Errorf(slp.RoleForbidden, format, args...).Hintf("maestro status")
}
