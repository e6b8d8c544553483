// Package ops works out who is calling, and runs the nine operations as transactions. It writes
// the stores, and runs git outside the team's lock. The team's loop, in package supervisor, acts on
// what the stores then hold.
package ops

import (
	"slices"
	"strings"
	"sync"
	"time"

	"maestro/runtime/slp"
	"maestro/store"
)

// Service runs operations against one Hub.
type Service struct {
	Hub    *store.Hub
	Room   slp.Room
	Now    func() time.Time
	Random func() string

	// followedUp holds, for each team with no follow-up due, the open project store that showed it.
	followedUp sync.Map
	// beforeCheck holds a stampedSnapshot for each worktree whose check is running.
	beforeCheck sync.Map
	// memories holds a *memory for each seatKey.
	memories sync.Map
}

// checkRunning refuses a write to a team that has stopped.
func checkRunning(g *slp.Generation) error {
	if g.Stopped() {
		return slp.Errorf(slp.NoActiveTeam, "no team runs in %s", g.Project).Hintf(`%s "<objective>"`, g.RepairCommand())
	}
	return nil
}

// checkNotStopping refuses a write once a stop has begun.
func checkNotStopping(g *slp.Generation) error {
	if g.StopBegun() {
		return slp.Errorf(slp.StopInProgress, "%s is stopping", g.Name()).Hintf("maestro team stop %s", g.ID)
	}
	return nil
}

// teamOf finds the team that holds the record which ref names.
func (s *Service) teamOf(who Who, ref slp.Ref) (*store.Team, error) {
	if ref.Team != "" {
		return s.teamNamed(who, ref.Team)
	}
	if who.Team != nil {
		return who.Team, nil
	}
	ids, err := s.Hub.TeamsWith(ref)
	if err != nil {
		return nil, err
	}
	switch len(ids) {
	case 0:
		return nil, notFound("no team has %s", ref)
	case 1:
		return s.Hub.Team(ids[0])
	}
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

// teamNamed finds a team. A seat may name only its own.
func (s *Service) teamNamed(who Who, id string) (*store.Team, error) {
	team, err := s.Hub.Team(strings.ToLower(id))
	if err != nil {
		return nil, err
	}
	if team == nil {
		return nil, notFound("there is no team %q", slp.Shorten(id, 60))
	}
	if who.Team != nil && who.Team != team {
		return nil, forbidden("%s is another team", team.View().ID)
	}
	return team, nil
}

// refOf reads an id that has been validated. The empty id gives the zero Ref.
func refOf(id string) slp.Ref {
	ref, _ := slp.ParseRef(id, slp.AnyRecord)
	return ref
}

func workID(id string) slp.WorkID { return slp.WorkID(refOf(id).Number) }

func forbidden(format string, args ...any) *slp.Error {
	return slp.Errorf(slp.RoleForbidden, format, args...).Hintf("maestro status")
}

func notFound(format string, args ...any) *slp.Error {
	return slp.Errorf(slp.NotFound, format, args...).Hintf("maestro status --all")
}

func invalid(format string, args ...any) *slp.Error {
	return slp.Errorf(slp.InvalidArgument, format, args...)
}
