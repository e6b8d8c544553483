package worktree

import (
	"errors"
	"slices"

	"maestro/plugin/git"
)

// recordOldMerge makes up for the record that 0.1.0 did not keep of an apply, so that a rework can
// replace it. As 0.1.0 did, it goes by what each file holds. The team's folder must be locked.
func (r *repo) recordOldMerge(work snapshot, team string) error {
	if len(work.Earlier) == 0 {
		return nil
	}
	recorded, err := r.mergesOf(work)
	if err != nil || len(recorded) > 0 {
		return err
	}
	without := team
	applied := work.Start
	for _, returned := range work.Earlier {
		held, err := r.heldChanges(work.Start, returned, team)
		if err != nil {
			return err
		}
		part, err := r.edit(work.Start, held)
		if err != nil {
			return err
		}
		tree, conflicts, err := r.mergeTrees(part, side{without, teamSide}, side{work.Start, peerSide})
		if err != nil {
			return err
		}
		if len(conflicts) > 0 {
			continue
		}
		without = tree
		applied, err = r.edit(applied, held)
		if err != nil {
			return err
		}
	}
	if without == team {
		return nil
	}
	_, folderErr := r.own(without, team)
	_, workErr := r.own(work.Start, applied)
	number, numberErr := r.nextMerge()
	if err := errors.Join(folderErr, workErr, numberErr); err != nil {
		return err
	}
	work.Commit = applied // no commit has just these files
	work.Tree = applied
	return r.saveMerge(merge{Number: number, Work: work, Before: without, After: team})
}

// heldChanges returns the changes from start to returned that the team's folder has already.
func (r *repo) heldChanges(start, returned, team string) ([]git.Change, error) {
	merged, conflicts, err := r.mergeTrees(start, side{team, teamSide}, side{returned, peerSide})
	if err != nil {
		return nil, err
	}
	missing, missingErr := r.Diff(team, merged)
	changes, changesErr := r.Diff(start, returned)
	lacks := setOf(append(git.PathsOf(missing), conflicts...))
	held := slices.DeleteFunc(changes, func(c git.Change) bool { return lacks[c.Path] })
	return held, errors.Join(missingErr, changesErr)
}
