package daemon

import (
	"context"
	"fmt"
	"strings"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file answers what only the board asks.

// maxPatch is more than anyone reads in a terminal.
const maxPatch = 1 << 20

func (e *engine) approve(_ context.Context, c call, r *api.ApproveRequest) (bool, error) {
	// An agent's commands carry their conversation, at the Hub too.
	if c.who.Actor != slp.Hub || len(r.Caller.Conversations) > 0 {
		return false, slp.Errorf(slp.RoleForbidden, "only a person approves, and this board was started by an agent").
			Hintf("answer in the seat's pane, or run maestro board in a shell of your own")
	}
	team, err := e.teamNamed(r.Team)
	if err != nil {
		return false, err
	}
	return true, e.supervisor.Approve(team, r.Digest, r.Allow)
}

func (e *engine) diff(_ context.Context, _ call, r *api.DiffRequest) (api.Diff, error) {
	diff, err := e.wholeDiff(r)
	if len(diff.Patch) > maxPatch {
		diff.Patch = strings.ToValidUTF8(diff.Patch[:maxPatch], "") + "\n… cut at 1 MiB: git shows the rest"
	}
	return diff, err
}

func (e *engine) wholeDiff(r *api.DiffRequest) (api.Diff, error) {
	team, err := e.teamNamed(r.Team)
	if err != nil {
		return api.Diff{}, err
	}
	if r.Item != "" {
		record, err := e.ops.Peek(r.Team + ":" + r.Item)
		if err != nil {
			return api.Diff{}, err
		}
		if n := len(record.Returns); n > 0 && record.Returns[n-1].Snapshot != nil {
			latest := record.Returns[n-1]
			patch, err := worktree.Diff(worktree.Root(), latest.Commit)
			return api.Diff{Title: fmt.Sprintf("%s, as %s returned it", r.Item, latest.Actor), Patch: patch}, err
		}
	}
	g := team.View().Generation
	if g.CommonDir == "" {
		return api.Diff{}, slp.Errorf(slp.InvalidState, "%s is not in git, so there is no diff", g.Project).Hintf("maestro report %s", g.ID)
	}
	patch, err := worktree.Of(g).Changes()
	if g.Branch.Name != "" {
		return api.Diff{Title: "The branch " + g.Branch.Name, Patch: patch}, err
	}
	return api.Diff{Title: g.ID + "'s folder, since the team started", Patch: patch}, err
}

func (e *engine) teamNamed(id string) (*store.Team, error) {
	team, err := e.hub.Team(id)
	if err == nil && team == nil {
		err = slp.Errorf(slp.NotFound, "there is no team %q", slp.Shorten(id, 60)).Hintf("maestro --hub status --all")
	}
	return team, err
}
