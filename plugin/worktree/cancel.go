package worktree

import (
	"errors"
	"slices"

	"maestro/plugin/git"
	"maestro/runtime/slp"
)

// This file takes a cancelled item of the Lead's out of a branch's worktree.

// Cancel takes what changed between the item's take and its return out of the folder, and keeps it in a snapshot.
func (b Branch) Cancel(item slp.WorkID) (result slp.Merge, err error) {
	err = b.with(func(o *loadedBranch) error {
		result, err = o.cancel(item)
		return err
	})
	return result, failed(err, "set the changes of "+item.String()+" aside", "mend that, and cancel it again")
}

func (o *loadedBranch) cancel(item slp.WorkID) (slp.Merge, error) {
	if o.last(taken, item) < 0 || o.last(returned, item) < 0 { // it is still OPEN
		return slp.Merge{}, nil
	}
	remains, err := o.takeOut(item)
	if err != nil {
		return slp.Merge{}, err
	}
	// The journal has the result, since a cancel that is sent again finds nothing left to take out.
	if o.last(cancelled, item) < 0 {
		return slp.Merge{Remains: remains}, nil
	}
	err = o.takeOutUncovered(o.Steps[o.last(cancelled, item)])
	return o.Steps[o.last(cancelled, item)].Result, err
}

// takeOut sets the item's changes aside, and returns the files in which they must remain.
func (o *loadedBranch) takeOut(item slp.WorkID) (remains []string, err error) {
	err = o.write(func(now *capture) (without string, err error) {
		without, remains, err = o.without(item, now.tree)
		if err != nil || without == now.tree {
			return now.tree, err
		}
		s := step{Kind: cancelled, Item: item, Tree: without, Ignored: now.ignored, Result: slp.Merge{Remains: remains}}
		return without, o.noteAside(s, snapshot{Peer: slp.Lead, Start: without, Tree: now.tree})
	})
	return remains, err
}

// takeOutUncovered adds to a cancel the files that only the item's own rules ignored. They would pass for new work.
func (o *loadedBranch) takeOutUncovered(cancel step) error {
	wasIgnored := setOf(cancel.Ignored)
	return o.write(func(now *capture) (string, error) {
		changes, err := o.Diff(cancel.Tree, now.tree)
		uncovered := slices.DeleteFunc(changes, func(c git.Change) bool { return c.From.Exists() || !listed(wasIgnored, c.Path) })
		if err != nil || len(uncovered) == 0 {
			return now.tree, err
		}
		aside, err := o.readSnapshot(cancel.Work)
		if err != nil {
			return "", err
		}
		aside.Tree, err = o.edit(aside.Tree, uncovered)
		if err != nil {
			return "", err
		}
		if err := o.noteAside(cancel, aside); err != nil {
			return "", err
		}
		var removals []git.Change
		for _, c := range uncovered {
			removals = append(removals, git.Change{Path: c.Path, From: c.To, To: c.From})
		}
		return o.edit(now.tree, removals)
	})
}

// noteAside keeps the work that a cancel is about to take out, and notes the cancel's step.
func (o *loadedBranch) noteAside(cancel step, work snapshot) error {
	kept, err := o.keepWork(work, o.top)
	if err != nil {
		return err
	}
	cancel.Work = kept.Commit
	cancel.Result.Changed = kept.Changed
	cancel.Result.SetAside = kept.ApplyCommand
	return o.note(cancel)
}

// without returns the folder's tree less the item's changes, and the files in which those must remain.
func (o *loadedBranch) without(item slp.WorkID, now string) (tree string, remains []string, err error) {
	began := o.Steps[o.last(taken, item)]
	ended := o.Steps[o.last(returned, item)]
	beganOn, beganErr := o.treeOf(began.Base)
	endedOn, endedErr := o.treeOf(ended.Base)
	if err := errors.Join(beganErr, endedErr); err != nil {
		return "", nil, err
	}
	// What was loose at the take is other work, unless it has been committed since.
	before, conflicts, err := o.mergeTrees(beganOn, side{endedOn, teamSide}, side{began.Tree, yourSide})
	if err != nil {
		return "", nil, err
	}
	if len(conflicts) > 0 {
		before = endedOn
	}
	tree, conflicts, err = o.mergeTrees(ended.Tree, side{now, teamSide}, side{before, yourSide})
	if err != nil {
		return "", nil, err
	}
	undoing, undoErr := o.Diff(now, tree)
	loose, looseErr := o.Diff(o.baseTree, now)
	if err := errors.Join(undoErr, looseErr); err != nil {
		return "", nil, err
	}
	isLoose := git.ByPath(loose)
	var out []git.Change
	for _, c := range undoing {
		if isLoose[c.Path].Path == "" || slices.Contains(conflicts, c.Path) {
			remains = append(remains, c.Path)
		} else {
			out = append(out, c)
		}
	}
	tree, err = o.edit(now, out)
	return tree, remains, err
}
