package ops

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"maestro/packs"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// A Setup is what a start needs from outside the stores, already checked.
type Setup struct {
	Pack        packs.Pack
	Pin         profiles.Pin
	PeerProfile string
	Config      slp.Config
	// CommonDir is the project's git common directory, if it has one.
	CommonDir string
	// Worktrees is the folder below which all teams' worktrees lie.
	Worktrees string
	Socket    string
	HubTarget slp.HubTarget
}

// CheckStart refuses a start on what the stores know. It returns the team that already runs in
// the project, if one does: the start is then a repair.
func (s *Service) CheckStart(who Who, r *api.Request) (*store.Team, error) {
	if info, err := os.Stat(r.Subject); err != nil || !info.IsDir() || !filepath.IsAbs(r.Subject) {
		return nil, slp.Errorf(slp.NotFound, "%s is not a folder", r.Subject).Hintf(`maestro team start <path to the project> "<objective>"`)
	}
	if s.Room.Holds(r.Subject) {
		return nil, slp.Errorf(slp.InvalidArgument, "the first argument is the project's folder, which may not lie in the Hub room, as %s does", r.Subject).
			Hintf(`maestro team start <path to the project> "<objective>"`)
	}
	team, err := s.Hub.TeamAt(r.Subject)
	runs := team != nil && !team.View().Stopped()
	switch {
	case err != nil:
		return nil, err
	case !runs && r.Text == "":
		return nil, slp.Errorf(slp.NoActiveTeam, "no team runs in %s, and a new one needs an objective", r.Subject).
			Hintf(`maestro team start %s "<objective>"`, slp.ShellQuote(r.Subject))
	case who.Actor != slp.Hub:
		return nil, forbidden("only the Hub starts a team")
	case !runs:
		return nil, nil
	}
	t := team.View()
	if r.Text != "" && r.Text != t.Objective || r.Profile != "" && !strings.EqualFold(r.Profile, t.PeerProfile) {
		return nil, cmp.Or(fence(t.Generation), error(
			slp.Errorf(slp.TeamRunning, "%s already runs, with the Peer profile %s and the objective: %s", t.Name(), t.PeerProfile, slp.Shorten(t.Objective, 80)).
				Hintf(`maestro work note %s "<the change>" tells the running team; or maestro team stop %s, and start again`, t.Card.For(slp.Hub, t.ID), t.ID)))
	}
	return team, fence(t.Generation)
}

// Start begins a generation and writes its card. The team's loop then opens its panes.
func (s *Service) Start(who Who, r *api.Request, setup Setup) (api.TeamResult, error) {
	s.Hub.Lock()
	defer s.Hub.Unlock()
	team, err := s.CheckStart(who, r)
	if err != nil {
		return api.TeamResult{}, err
	}
	if team != nil {
		return s.Repair(team, r, setup.HubTarget)
	}
	g, err := s.draft(r, setup)
	if err != nil {
		return api.TeamResult{}, err
	}
	undo, err := s.snapshotPack(g, setup.Pack.Bytes)
	if err != nil {
		return api.TeamResult{}, slp.Errorf(slp.StoreFailed, "cannot write the pack's snapshot: %v", err).
			Hintf("make %s a folder that you can write, then start again", slp.ShellQuote(filepath.Join(g.Project, ".maestro")))
	}
	if team, err = s.Hub.Begin(g, setup.Pack.Bytes); err != nil {
		undo()
		return api.TeamResult{}, err
	}
	s.Wake(team)
	return s.Started(team, r)
}

func (s *Service) draft(r *api.Request, setup Setup) (*slp.Generation, error) {
	pin, err := json.Marshal(setup.Pin)
	g := &slp.Generation{
		Charter: slp.Charter{Objective: r.Text, Config: setup.Config, Pin: pin},
		Tag:     s.Random()[:slp.TagLength], Project: r.Subject, CommonDir: setup.CommonDir,
		PackVersion: setup.Pack.Version, PackDigest: setup.Pack.Digest, PeerProfile: setup.PeerProfile,
		StartedAt: slp.Time{Time: s.Now()}, Socket: setup.Socket, HubTarget: setup.HubTarget,
		RuntimePane: slp.Seat{Name: slp.Runtime},
	}
	earlier, lookErr := s.Hub.TeamAt(g.Project)
	if earlier == nil {
		earlier = s.moved(g)
	}
	if earlier == nil {
		g.ID, err = s.Hub.FreeID(slp.TeamSlug(filepath.Base(g.Project)))
	} else if g.ID = earlier.View().ID; !slp.Is(earlier.Fault(), slp.StoreMissing) {
		g.StorePath = earlier.View().StorePath
	}
	if g.StorePath == "" {
		// git clean spares the common directory. A project outside git may be in it tomorrow.
		g.StorePath = filepath.Join(g.CommonDir, "maestro", g.ID+".db")
		if g.CommonDir == "" {
			g.StorePath = filepath.Join(s.Room.Private(), "projects", g.ID+".db")
		}
	}
	g.Worktrees = filepath.Join(setup.Worktrees, g.ID+"-"+g.Tag)
	for _, name := range []slp.Actor{slp.Supervisor, slp.Lead} {
		g.Seats = append(g.Seats, s.newSeat(g, name, setup.Pin.Profiles[setup.Pin.Seats[name.Role()]]))
	}
	g.RuntimePane.Relaunch(s.Random, g.StartedAt)
	return g, cmp.Or(lookErr, err)
}

// Repair wants again whatever the team is missing, and gives a launch that waits a new timer.
func (s *Service) Repair(team *store.Team, r *api.Request, caller slp.HubTarget) (api.TeamResult, error) {
	err := s.inTurn(Who{}, team, func(t *turn) error {
		if err := cmp.Or(running(t.Generation), fence(t.Generation)); err != nil {
			return err
		}
		g, now := t.Clone(), slp.Time{Time: t.now}
		g.HubTarget = cmp.Or(caller, g.HubTarget)
		for _, seat := range g.Bindings() {
			if seat.State == slp.NeedsHuman {
				seat.Become(slp.Starting, "", now)
				seat.Overdue = false
			} else if seat.State == slp.Gone && (seat.Name.Role() != slp.RolePeer || t.Unfinished(seat.Name) != nil) {
				g.Reopen(seat, s.Random, now)
			}
		}
		return t.save(g)
	})
	if err != nil {
		return api.TeamResult{}, err
	}
	result, err := s.Started(team, r)
	result.Repeated = true
	return result, err
}

// Started returns a running team with its card.
func (s *Service) Started(team *store.Team, r *api.Request) (result api.TeamResult, err error) {
	err = s.inTurn(Who{}, team, func(t *turn) error {
		if err := running(t.Generation); err != nil {
			return err
		}
		card, err := t.item(t.Card, slp.Hub)
		if err != nil {
			return err
		}
		view, err := s.itemView(t, card, r.Brief())
		result = api.TeamResult{Team: s.TeamView(team, r.Brief()), Work: &view}
		return err
	})
	return result, err
}
