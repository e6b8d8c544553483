package daemon

import (
	"context"
	"errors"
	"path/filepath"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

// apply answers slp apply. Git runs here, outside the caller's sandbox, so a sandboxed caller may
// name only a team's own folder, and of the seats only those above the Peers may call.
func (e *engine) apply(_ context.Context, c call, r *api.ApplyRequest) (slp.Merge, error) {
	folder, err := e.folderFor(c, r)
	if err != nil {
		return slp.Merge{}, err
	}
	if r.Undo {
		return folder.Undo(r.Commit)
	}
	return folder.Apply(r.Commit)
}

func (e *engine) folderFor(c call, r *api.ApplyRequest) (worktree.Folder, error) {
	team, err := e.teamIn(r.Project)
	if err != nil {
		return worktree.Folder{}, err
	}
	if c.who.Team != nil && (c.who.Team != team || c.who.Actor.Role() == slp.RolePeer) {
		return worktree.Folder{}, slp.Errorf(slp.RoleForbidden, "a Peer applies nothing, and another seat only to its own team's folder").Hintf("maestro status")
	}
	if team != nil && !team.View().Stopped() {
		return worktree.Of(team.View().Generation), nil
	}
	if c.sandboxed {
		if team == nil {
			return worktree.Folder{}, slp.Errorf(slp.RoleForbidden, "no team has worked in %s, so that is not for a sandboxed caller", r.Project).
				Hintf("run it outside the sandbox")
		}
		return worktree.Of(team.View().Generation).Archive(), nil
	}
	common, err := worktree.CommonDir(r.Project, r.Caller.GitEnv)
	folder := worktree.Folder{Path: r.Project, CommonDir: common, Home: filepath.Join(worktree.Root(), "none"), Env: r.Caller.GitEnv}
	return folder.Archive(), err
}

// teamIn returns the team whose folder that is, or nil.
func (e *engine) teamIn(folder string) (*store.Team, error) {
	for _, team := range e.hub.Running() {
		if files.Same(team.View().Folder(), folder) {
			return team, nil
		}
	}
	return e.hub.TeamAt(folder, "")
}

// noteStart records what is loose in a new team's folder. A team needs none of this until it makes a worktree.
func (e *engine) noteStart(id string) {
	team, _ := e.hub.Team(id)
	if team == nil || team.View().CommonDir == "" {
		return
	}
	defer func() { go e.tidyTrees() }()
	if team.View().Branch.Name != "" { // it begins with nothing loose
		return
	}
	if err := worktree.Of(team.View().Generation).NoteOrigin(); err != nil {
		e.log.Info("cannot record the loose changes", "team", id, "error", err)
	}
}

// tidyTrees takes back merges that a crash left half made, moves the snapshots of 0.1.0 out of their
// repositories, and removes what stopped teams no longer need.
func (e *engine) tidyTrees() {
	generations, err := e.hub.LatestGenerations()
	upgraded := map[string]bool{}
	for _, g := range generations {
		folder := worktree.Of(g)
		err = errors.Join(err, folder.Recover())
		if g.GitEnv == nil && !upgraded[g.CommonDir] {
			upgraded[g.CommonDir] = folder.Upgrade() == nil // a project that has gone has nothing to move
		}
	}
	if err := errors.Join(err, worktree.Sweep(worktree.Root(), e.now())); err != nil {
		e.log.Warn("cannot tidy the worktrees", "error", err)
	}
}
