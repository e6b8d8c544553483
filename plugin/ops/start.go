package ops

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"maestro/packs"
	"maestro/plugin/worktree"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

// A Setup is what a start needs from outside the stores, already checked.
type Setup struct {
	Pack        packs.Pack
	Pin         profiles.Pin
	PeerProfile string
	Config      slp.Config
	// CommonDir is the project's git common directory, if it has one.
	CommonDir string
	GitEnv    []string
	// Branch is as worktree.PlanBranch returns it.
	Branch slp.Branch
	// Worktrees is the folder below which all teams' worktrees lie.
	Worktrees string
	Socket    string
	HubTarget slp.HubTarget
}

// CheckStart refuses a start on what the stores know. It returns the team that already runs in
// the project, on that branch, if one does: the start is then a repair.
func (s *Service) CheckStart(who Who, r *api.StartRequest) (*store.Team, error) {
	const usage = `maestro team start <path to the project> "<objective>"`
	info, err := os.Stat(r.Project)
	if err != nil || !info.IsDir() || !filepath.IsAbs(r.Project) {
		return nil, notFound("%s is not a folder", r.Project).Hintf(usage)
	}
	if files.Within(r.Project, string(s.Room)) {
		return nil, invalid("the first argument is the project's folder, which may not lie in the Hub room, as %s does", r.Project).Hintf(usage)
	}
	team, err := s.Hub.TeamAt(r.Project, r.Branch)
	if err != nil {
		return nil, err
	}
	runs := team != nil && !team.View().Stopped()
	if !runs && r.Objective == "" {
		return nil, s.noTeamAt(r.Project, r.Branch)
	}
	if who.Actor != slp.Hub {
		return nil, forbidden("only the Hub starts a team")
	}
	if !runs {
		return nil, nil
	}
	if err := checkSameJob(team.View(), r); err != nil {
		return nil, err
	}
	return team, nil
}

// checkSameJob refuses a start that asks a running team for anything but a repair.
func checkSameJob(t *slp.Team, r *api.StartRequest) error {
	if err := checkNotStopping(t.Generation); err != nil {
		return err
	}
	sameObjective := r.Objective == "" || r.Objective == t.Objective
	sameCheck := r.Check == "" || r.Check == t.Config.Project.Check
	sameProfile := r.PeerProfile == "" || strings.EqualFold(r.PeerProfile, t.PeerProfile)
	if sameObjective && sameProfile && sameCheck {
		return nil
	}
	if sameObjective && sameProfile {
		return slp.Errorf(slp.TeamRunning, "%s already runs, and its check was fixed at its start: %s", t.Name(), cmp.Or(t.Config.Project.Check, "none")).
			Hintf("leave --check out; or maestro team stop %s, and start again", t.ID)
	}
	return slp.Errorf(slp.TeamRunning, "%s already runs, with the Peer profile %s and the objective: %s", t.Name(), t.PeerProfile, slp.Shorten(t.Objective, 80)).
		Hintf(`for a second job beside it, give --branch <new name>; maestro work note %s "<the change>" tells the running team; or maestro team stop %s, and start again`,
			t.Card.For(slp.Hub, t.ID), t.ID)
}

// Start begins a generation and writes its card. The team's loop then opens its panes.
func (s *Service) Start(who Who, r *api.StartRequest, setup Setup) (api.TeamResult, error) {
	s.Hub.Lock()
	defer s.Hub.Unlock()
	team, err := s.CheckStart(who, r)
	if err != nil {
		return api.TeamResult{}, err
	}
	if team != nil {
		// Another start has just begun it, so its panes have shown nothing yet.
		return s.Repair(team, r, setup.HubTarget, nil)
	}
	g, err := s.newGeneration(r, setup)
	if err != nil {
		return api.TeamResult{}, err
	}
	undo, err := s.snapshotPack(g, setup.Pack.Bytes)
	if err != nil {
		return api.TeamResult{}, slp.Errorf(slp.StoreFailed, "cannot write the pack's snapshot: %v", err).
			Hintf("make %s a folder that you can write, then start again", slp.ShellQuote(filepath.Join(g.Folder(), ".maestro")))
	}
	team, err = s.Hub.Begin(g, setup.Pack.Bytes)
	if err != nil {
		undo()
		return api.TeamResult{}, err
	}
	return s.Started(team, nil, r.WantsShortReply())
}

func (s *Service) newGeneration(r *api.StartRequest, setup Setup) (*slp.Generation, error) {
	pin, err := json.Marshal(setup.Pin)
	if err != nil {
		return nil, err
	}
	g := &slp.Generation{
		Charter:     slp.Charter{Objective: r.Objective, Config: setup.Config, Pin: pin},
		Tag:         s.Random()[:slp.TagLength],
		Project:     r.Project,
		CommonDir:   setup.CommonDir,
		GitEnv:      setup.GitEnv,
		Branch:      setup.Branch,
		PackVersion: setup.Pack.Version,
		PackDigest:  setup.Pack.Digest,
		PeerProfile: setup.PeerProfile,
		StartedAt:   slp.Time{Time: s.Now()},
		Socket:      setup.Socket,
		HubTarget:   setup.HubTarget,
		Budget:      cmp.Or(r.Budget, setup.Config.Budget),
		Unattended:  r.Unattended != nil && *r.Unattended,
		RuntimePane: slp.Seat{Name: slp.Runtime},
	}
	if err := s.assignTeam(g); err != nil {
		return nil, err
	}
	g.Worktrees = filepath.Join(setup.Worktrees, g.ID+"-"+g.Tag)
	if g.Branch.Name != "" {
		g.Branch.Folder = filepath.Join(worktree.BranchRoot(g.Worktrees), setup.Branch.Folder)
	}
	for _, name := range []slp.Actor{slp.Supervisor, slp.Lead} {
		profile := setup.Pin.Profiles[setup.Pin.Seats[name.Role()]]
		g.Seats = append(g.Seats, s.newSeat(g, name, profile))
	}
	g.RuntimePane.Relaunch(s.Random, g.StartedAt)
	return g, nil
}

// assignTeam gives g the id and the store of the project's earlier generations, or new ones.
func (s *Service) assignTeam(g *slp.Generation) error {
	earlier, err := s.Hub.TeamAt(g.Project, g.Branch.Name)
	if err != nil {
		return err
	}
	if earlier == nil {
		earlier = s.movedTeam(g)
	}
	if earlier == nil {
		g.ID, err = s.Hub.FreeID(slp.TeamSlug(filepath.Base(g.Project) + " " + g.Branch.Name))
		if err != nil {
			return err
		}
	} else {
		g.ID = earlier.View().ID
	}
	switch {
	case earlier != nil && !slp.Is(earlier.Fault(), slp.StoreMissing):
		g.StorePath = earlier.View().StorePath
	case g.CommonDir != "":
		// git clean spares the common directory.
		g.StorePath = filepath.Join(g.CommonDir, "maestro", g.ID+".db")
	default:
		// Not in the project, which may be put under git tomorrow.
		g.StorePath = filepath.Join(s.Room.Private(), "projects", g.ID+".db")
	}
	return nil
}

// Repair resumes the team, marks whatever it is missing for its loop to open, and gives a launch
// that waits a new timer. caller is the Hub's agent, if one is calling.
func (s *Service) Repair(team *store.Team, r *api.StartRequest, caller slp.HubTarget, observed Observed) (api.TeamResult, error) {
	wasPaused := team.View().Paused()
	if err := s.reopenSeats(team, r, caller, observed[team].Spent); err != nil {
		return api.TeamResult{}, err
	}
	result, err := s.Started(team, observed, r.WantsShortReply())
	if err != nil {
		return api.TeamResult{}, err
	}
	result.Repeated = true
	result.Resumed = wasPaused
	return result, nil
}

func (s *Service) reopenSeats(team *store.Team, r *api.StartRequest, caller slp.HubTarget, spent int64) error {
	t, err := s.begin(Who{}, team)
	if err != nil {
		return err
	}
	defer t.end()
	if err := checkRunning(t.Generation); err != nil {
		return err
	}
	if err := checkNotStopping(t.Generation); err != nil {
		return err
	}
	g := t.Clone()
	if err := resume(g, r, spent); err != nil {
		return err
	}
	g.HubTarget = cmp.Or(caller, g.HubTarget)
	now := slp.Time{Time: t.now}
	for _, seat := range g.SeatsAndRuntimePane() {
		needed := seat.Name.Role() != slp.RolePeer || t.Unfinished(seat.Name) != nil
		if seat.State == slp.NeedsHuman {
			seat.Apply(slp.SeatRetried, slp.Trouble{}, now)
		} else if seat.State == slp.Gone && needed {
			g.Reopen(seat, s.Random, now)
		}
	}
	return t.save(g)
}

// Started returns a running team with its card.
func (s *Service) Started(team *store.Team, observed Observed, brief bool) (api.TeamResult, error) {
	t, err := s.begin(Who{}, team)
	if err != nil {
		return api.TeamResult{}, err
	}
	defer t.end()
	if err := checkRunning(t.Generation); err != nil {
		return api.TeamResult{}, err
	}
	card, err := t.item(t.Card, slp.Hub)
	if err != nil {
		return api.TeamResult{}, err
	}
	view, err := s.itemView(t, card, brief)
	if err != nil {
		return api.TeamResult{}, err
	}
	return api.TeamResult{Team: s.TeamView(team, observed, brief), Work: &view}, nil
}

// noTeamAt refuses a repair where no team runs. It points at a team on another of the project's branches, if there is one.
func (s *Service) noTeamAt(project, branch string) error {
	where := project
	if branch != "" {
		where += " on the branch " + branch
	}
	err := slp.Errorf(slp.NoActiveTeam, "no team runs in %s, and a new one needs an objective", where)
	start := slp.StartCommand(project, branch) + ` "<objective>"`
	for _, team := range s.Hub.Running() {
		if g := team.View(); g.Project == project {
			return err.Hintf("for %s: %s; for a new team: %s", g.ID, g.RepairCommand(), start)
		}
	}
	return err.Hintf("%s", start)
}
