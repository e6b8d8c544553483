package daemon

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"maestro/packs"
	"maestro/plugin"
	"maestro/plugin/herdr"
	"maestro/plugin/ops"
	"maestro/plugin/supervisor"
	"maestro/plugin/worktree"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// start checks everything that it can before anything is opened, and then begins a generation
// or repairs the running one.
func (e *engine) start(ctx context.Context, c call, r *api.StartRequest) (result api.TeamResult, err error) {
	running, err := e.ops.CheckStart(c.who, r)
	if err != nil {
		return result, err
	}
	if running != nil {
		socket := running.View().Socket
		if err := e.checkHerdr(socket); err != nil {
			return result, err
		}
		// What has only just gone must be missed before it can be repaired.
		if err := e.supervisor.Sync(ctx, running); err != nil {
			return result, err
		}
		return e.ops.Repair(running, e.supervisor.CallerAgent(r.Caller, socket), e.observed(), r.Brief())
	}

	setup := ops.Setup{Socket: r.Caller.Socket}
	if err := e.readOwnerFiles(&setup, r); err != nil {
		return result, err
	}
	if err := e.checkHerdr(setup.Socket); err != nil {
		return result, err
	}
	if setup.CommonDir, _, err = worktree.CommonDir(r.Project); err != nil {
		return result, err
	}
	// A sandboxed caller does not get to say where files are written.
	dirs := profiles.Dirs(r.Caller.Dirs)
	if c.sandboxed {
		dirs = profiles.DirsFrom(os.Getenv)
	}
	if _, err := setup.Pin.Render(dirs); err != nil {
		return result, err
	}
	// Worktrees lie outside the Hub room, whose CLAUDE.md a harness would load from above.
	setup.Worktrees = filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(os.Getenv("HOME"), ".local", "state")), "maestro", "worktrees")
	setup.HubTarget = e.supervisor.CallerAgent(r.Caller, setup.Socket)
	e.supervisor.Sweep(setup.Socket)
	return e.ops.Start(c.who, r, setup)
}

func (e *engine) readOwnerFiles(setup *ops.Setup, r *api.StartRequest) (err error) {
	if setup.Pack, err = packs.Load(e.room.Pack()); err != nil {
		return err
	}
	if setup.Config, err = packs.LoadConfig(e.room.Config()); err != nil {
		return err
	}
	// An agent's commands may see less of PATH than a pane's shell will.
	installed := slices.Concat(r.Caller.Harnesses, profiles.Installed(os.Getenv("PATH")))
	if setup.Pin, err = profiles.Resolve(e.room.Profiles(), setup.Pack, installed); err != nil {
		return err
	}
	for _, name := range []string{setup.Pin.Seats[slp.RoleSupervisor], setup.Pin.Seats[slp.RoleLead], cmp.Or(r.PeerProfile, setup.Pin.Seats[slp.RolePeer])} {
		profile, err := setup.Pin.Profile(name)
		if err != nil {
			return err
		}
		if setup.PeerProfile = profile.Name; !slices.Contains(installed, profile.Harness) {
			return slp.Errorf(slp.HarnessNotFound, "the profile %s needs %s, which is not on PATH", profile.Name, profile.Harness).
				Hintf("install Claude Code or Codex, or set harness in %s; then: maestro doctor", filepath.Join(e.room.Profiles(), profile.Name+".yaml"))
		}
	}
	return nil
}

func (e *engine) checkHerdr(socket string) error {
	plugins, err := herdr.Client{Socket: socket}.Plugins()
	if err != nil {
		return supervisor.HerdrUnavailable(socket, err)
	}
	_, absent := os.Stat(e.room.Launcher())
	if absent != nil || !slices.ContainsFunc(plugins, func(p herdr.Plugin) bool { return p.ID == plugin.ID && p.Enabled }) {
		return slp.Errorf(slp.RuntimePaneFailed, "Maestro's plugin is not linked and enabled in Herdr, so no runtime pane can open").Hintf("maestro install")
	}
	return nil
}
