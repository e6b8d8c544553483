package handlers

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"maestro/packs"
	"maestro/plugin"
	"maestro/plugin/git"
	"maestro/plugin/herdr"
	"maestro/plugin/ops"
	"maestro/plugin/supervisor"
	"maestro/plugin/worktree"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

// Start checks everything that it can before anything is opened, and then begins a generation
// or repairs the running one.
func (h *Handlers) Start(ctx context.Context, c Call, r *api.StartRequest) (api.TeamResult, error) {
	running, err := h.Ops.CheckStart(c.Who, r)
	if err != nil {
		return api.TeamResult{}, err
	}
	// Whatever runs in a sandbox may have run unasked.
	if c.Sandboxed && r.PersonsFlag() != "" {
		return api.TeamResult{}, slp.Errorf(slp.RoleForbidden, "%s needs the human's approval, so it is not taken from inside a sandbox", r.PersonsFlag()).
			Hintf("ask to run the same command outside the sandbox, or have the human run it")
	}
	if !c.Sandboxed && len(r.Caller.NotifyEnv) > 0 {
		h.Outbox.UseEnvironment(r.Caller.NotifyEnv)
	}
	if running != nil {
		return h.repair(ctx, running, r)
	}
	setup, err := h.prepare(c, r)
	if err != nil {
		return api.TeamResult{}, err
	}
	warnings := render(setup.Pin, c, r)
	h.Supervisor.Sweep(setup.Socket)
	result, err := h.Ops.Start(c.Who, r, setup)
	result.Warnings = append(result.Warnings, warnings...)
	if err == nil && !result.Repeated {
		h.noteStart(result.Team.TeamID)
	}
	return result, err
}

func (h *Handlers) repair(ctx context.Context, team *store.Team, r *api.StartRequest) (api.TeamResult, error) {
	socket := team.View().Socket
	if err := h.checkHerdr(socket); err != nil {
		return api.TeamResult{}, err
	}
	// The loop must have seen that a pane is gone before it can be reopened.
	if err := h.Supervisor.Sync(ctx, team); err != nil {
		return api.TeamResult{}, err
	}
	return h.Ops.Repair(team, r, h.Supervisor.CallerAgent(r.Caller, socket), h.observed())
}

// prepare gathers what a new generation needs from outside the stores.
func (h *Handlers) prepare(c Call, r *api.StartRequest) (ops.Setup, error) {
	setup := ops.Setup{Socket: r.Caller.Socket}
	err := h.readOwnerFiles(&setup, r)
	if err != nil {
		return ops.Setup{}, err
	}
	if err := h.checkHerdr(setup.Socket); err != nil {
		return ops.Setup{}, err
	}
	// A sandboxed caller does not get to say which programs git runs.
	setup.GitEnv = git.Environment(r.Caller.GitEnv)
	if c.Sandboxed || len(setup.GitEnv) == 0 {
		setup.GitEnv = git.Environment(os.Environ())
	}
	setup.CommonDir, err = git.CommonDir(r.Project, setup.GitEnv)
	if err != nil {
		return ops.Setup{}, err
	}
	if r.Branch != "" && setup.CommonDir == "" {
		return ops.Setup{}, slp.Errorf(slp.WorktreeFailed, "--branch needs git, and %s is in no repository, or in one that tracks nothing of it", r.Project).
			Hintf("commit the project first, or leave --branch out")
	}
	if r.Branch != "" {
		setup.Branch, err = worktree.PlanBranch(r.Project, r.Branch, setup.GitEnv)
		if err != nil {
			return ops.Setup{}, err
		}
	}
	setup.Worktrees = worktree.Root()
	setup.HubTarget = h.Supervisor.CallerAgent(r.Caller, setup.Socket)
	return setup, nil
}

// render brings the renders up to date, and returns a warning if it cannot.
func render(pin profiles.Pin, c Call, r *api.StartRequest) []string {
	// A sandboxed caller does not get to say where files are written.
	dirs := profiles.Dirs(r.Caller.Dirs)
	if c.Sandboxed {
		dirs = profiles.DirsFrom(os.Getenv)
	}
	if _, err := pin.Render(dirs.Only(r.Caller.Harnesses)); err != nil {
		return []string{"a profile was not rendered, which no seat needs: " + slp.AsError(err).Message}
	}
	return nil
}

func (h *Handlers) readOwnerFiles(setup *ops.Setup, r *api.StartRequest) (err error) {
	setup.Pack, err = packs.Load(h.Room.Pack())
	if err != nil {
		return err
	}
	setup.Config, err = packs.LoadConfigFor(h.Room.Config(), r.Project)
	if err != nil {
		return err
	}
	setup.Config.Project.Check = cmp.Or(r.Check, setup.Config.Project.Check)
	// An agent's commands may see less of PATH than a pane's shell will.
	installed := slices.Concat(r.Caller.Harnesses, profiles.Installed(os.Getenv("PATH")))
	setup.Pin, err = profiles.Resolve(h.Room.Profiles(), setup.Pack, installed)
	if err != nil {
		return err
	}
	for _, role := range []slp.Role{slp.RoleSupervisor, slp.RoleLead, slp.RolePeer} {
		name := setup.Pin.Seats[role]
		if role == slp.RolePeer && r.PeerProfile != "" {
			name = r.PeerProfile
		}
		profile, err := setup.Pin.Profile(name)
		if err != nil {
			return err
		}
		if !slices.Contains(installed, profile.Harness) {
			return slp.Errorf(slp.HarnessNotFound, "the profile %s needs %s, which is not on PATH", profile.Name, profile.Harness).
				Hintf("install %s, or set harness in %s; then: maestro doctor", profiles.Titles(), filepath.Join(h.Room.Profiles(), profile.Name+".yaml"))
		}
		if r.Unattended != nil && *r.Unattended {
			if err := checkProfileRefusable(profile, r.Caller.Dirs, r.Project); err != nil {
				return err
			}
		}
		if role == slp.RolePeer {
			setup.PeerProfile = profile.Name
		}
	}
	return nil
}

func (h *Handlers) checkHerdr(socket string) error {
	plugins, err := herdr.Client{Socket: socket}.Plugins()
	if err != nil {
		return supervisor.HerdrUnavailable(socket, err)
	}
	enabled := slices.ContainsFunc(plugins, func(p herdr.Plugin) bool { return p.ID == plugin.ID && p.Enabled })
	if !enabled || !files.Exists(h.Room.Launcher()) {
		return slp.Errorf(slp.RuntimePaneFailed, "Maestro's plugin is not linked and enabled in Herdr, so no runtime pane can open").Hintf("maestro install")
	}
	return nil
}
