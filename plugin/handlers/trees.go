package handlers

import (
	"context"
	"errors"
	"path/filepath"

	"maestro/plugin/git"
	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

// Apply answers slp apply. Git runs here, outside the caller's sandbox, so a sandboxed caller may
// name only a team's own folder, and of the seats only those above the Peers may call.
func (h *Handlers) Apply(_ context.Context, c Call, r *api.ApplyRequest) (slp.Merge, error) {
	folder, err := h.folderFor(c, r)
	if err != nil {
		return slp.Merge{}, err
	}
	if r.Undo {
		return folder.Undo(r.Commit)
	}
	return folder.Apply(r.Commit)
}

func (h *Handlers) folderFor(c Call, r *api.ApplyRequest) (worktree.Folder, error) {
	team, err := h.teamIn(r.Project)
	if err != nil {
		return worktree.Folder{}, err
	}
	if c.Who.Team != nil && (c.Who.Team != team || c.Who.Actor.Role() == slp.RolePeer) {
		return worktree.Folder{}, slp.Errorf(slp.RoleForbidden, "a Peer applies nothing, and another seat only to its own team's folder").Hintf("maestro status")
	}
	if team != nil && !team.View().Stopped() {
		return worktree.Of(team.View().Generation), nil
	}
	if c.Sandboxed {
		if team == nil {
			return worktree.Folder{}, slp.Errorf(slp.RoleForbidden, "no team has worked in %s, so that is not for a sandboxed caller", r.Project).
				Hintf("run it outside the sandbox")
		}
		return worktree.Of(team.View().Generation).Archive(), nil
	}
	common, err := git.CommonDir(r.Project, r.Caller.GitEnv)
	folder := worktree.Folder{Path: r.Project, CommonDir: common, Home: filepath.Join(worktree.Root(), "none"), Env: r.Caller.GitEnv}
	return folder.Archive(), err
}

// teamIn returns the team whose folder that is, or nil.
func (h *Handlers) teamIn(folder string) (*store.Team, error) {
	for _, team := range h.Hub.Running() {
		if files.Same(team.View().Folder(), folder) {
			return team, nil
		}
	}
	return h.Hub.TeamAt(folder, "")
}

// noteStart records what is loose in a new team's folder. A team needs none of this until it makes a worktree.
func (h *Handlers) noteStart(id string) {
	team, _ := h.Hub.Team(id)
	if team == nil || team.View().CommonDir == "" {
		return
	}
	defer func() { go h.TidyTrees() }()
	if team.View().Branch.Name != "" { // it begins with nothing loose
		return
	}
	if err := worktree.Of(team.View().Generation).NoteOrigin(); err != nil {
		h.Log.Info("cannot record the loose changes", "team", id, "error", err)
	}
}

// TidyTrees takes back merges that a crash left half made, moves the snapshots of 0.1.0 out of their
// repositories, and removes what stopped teams no longer need.
func (h *Handlers) TidyTrees() {
	generations, err := h.Hub.LatestGenerations()
	upgraded := map[string]bool{}
	for _, g := range generations {
		folder := worktree.Of(g)
		err = errors.Join(err, folder.Recover())
		if g.GitEnv == nil && !upgraded[g.CommonDir] {
			upgraded[g.CommonDir] = folder.Upgrade() == nil // a project that has gone has nothing to move
		}
	}
	if err := errors.Join(err, worktree.Sweep(worktree.Root(), h.Now())); err != nil {
		h.Log.Warn("cannot tidy the worktrees", "error", err)
	}
}
