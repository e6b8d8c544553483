package handlers

import (
	"context"
	"fmt"
	"strings"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file answers what only the board asks.

// maxPatch is more than anyone reads in a terminal.
const maxPatch = 1 << 20

// Approve passes on a person's answer to an approval.
func (h *Handlers) Approve(_ context.Context, c Call, r *api.ApproveRequest) (bool, error) {
	// An agent's commands carry their conversation, at the Hub too.
	if c.Who.Actor != slp.Hub || len(r.Caller.Conversations) > 0 {
		return false, slp.Errorf(slp.RoleForbidden, "only a person approves, and this board was started by an agent").
			Hintf("answer in the seat's pane, or run maestro board in a shell of your own")
	}
	team, err := h.teamNamed(r.Team)
	if err != nil {
		return false, err
	}
	return true, h.Supervisor.Approve(team, r.Digest, r.Allow)
}

// Diff returns the patch of an item or of the team's folder.
func (h *Handlers) Diff(_ context.Context, _ Call, r *api.DiffRequest) (api.Diff, error) {
	diff, err := h.wholeDiff(r)
	if len(diff.Patch) > maxPatch {
		diff.Patch = strings.ToValidUTF8(diff.Patch[:maxPatch], "") + "\n… cut at 1 MiB: git shows the rest"
	}
	return diff, err
}

func (h *Handlers) wholeDiff(r *api.DiffRequest) (api.Diff, error) {
	team, err := h.teamNamed(r.Team)
	if err != nil {
		return api.Diff{}, err
	}
	if r.Item != "" {
		record, err := h.Ops.Peek(r.Team + ":" + r.Item)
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
