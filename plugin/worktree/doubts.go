package worktree

import (
	"errors"
	"fmt"
	"slices"

	"maestro/plugin/git"
	"maestro/runtime/slp"
)

// The Lead's items share a folder and a branch, so work on one can cost another its changes. Only the Lead
// knows whether it meant that. This file finds such returns, and has each confirmed.

// A doubt is a sign that work has been lost. Its key tells it from the item's other doubts.
type doubt struct {
	key     string
	refusal error
}

// refuseDoubtful refuses a return of the tree for each doubt in turn. The same request is refused again; another one confirms it.
func (o *loadedBranch) refuseDoubtful(item slp.WorkID, request, tree string) error {
	doubts := o.droppedCommit()
	if len(doubts) == 0 { // a dropped commit's files have gone too, which would be the same doubt again
		var err error
		doubts, err = o.undoneWork(item, tree)
		if err != nil {
			return err
		}
	}
	for _, d := range append(doubts, o.takenOut(item)...) {
		key := item.String() + " " + d.key
		if refused, warned := o.Warned[key]; warned && refused != request {
			continue
		}
		if o.Warned == nil {
			o.Warned = map[string]string{}
		}
		o.Warned[key] = request
		if err := o.save(); err != nil {
			return err
		}
		return d.refusal
	}
	return nil
}

// droppedCommit doubts a branch that has lost the commit at which the last accept, or else the start, left it.
func (o *loadedBranch) droppedCommit() []doubt {
	last := o.Branch.Start
	for _, s := range o.Steps {
		if s.Kind == committed {
			last = s.Result.Commit
		}
	}
	if last == o.base || o.holds(last) {
		return nil
	}
	refusal := slp.Errorf(slp.WorktreeFailed, "the branch no longer has the commit %.12s, which held earlier work", last).
		Hintf("if you meant to drop or rewrite it, return again; else first bring it back: git merge %s", last)
	return []doubt{{last, refusal}}
}

// undoneWork doubts a tree in which files are back as they were before the latest return of another item.
func (o *loadedBranch) undoneWork(item slp.WorkID, tree string) ([]doubt, error) {
	var other step
	for _, s := range o.Steps {
		if s.Kind == returned && s.Item != item && o.last(cancelled, s.Item) < 0 {
			other = s
		}
	}
	if other.Work == "" {
		return nil, nil
	}
	byOther, otherErr := o.Diff(other.Base, other.Tree)
	byNow, nowErr := o.Diff(other.Base, tree)
	if err := errors.Join(otherErr, nowErr); err != nil {
		return nil, err
	}
	stillChanged := setOf(git.PathsOf(byNow))
	for _, s := range o.Steps {
		if s.Kind == cancelled { // what left with a cancel was never the other item's
			for _, path := range s.Result.Changed {
				stillChanged[path] = true
			}
		}
	}
	undone := slices.DeleteFunc(git.PathsOf(byOther), func(path string) bool { return stillChanged[path] })
	if len(undone) == 0 {
		return nil, nil
	}
	refusal := slp.Errorf(slp.WorktreeFailed, "this return undoes what you returned for %s, in: %s", other.Item, slp.FileList(undone)).
		Hintf("if you meant that, return again; else first put it back: %s", o.applyCommand(other.Work))
	return []doubt{{other.Work, refusal}}, nil
}

// takenOut doubts each cancel of an item that the Lead worked on while it held this one.
func (o *loadedBranch) takenOut(item slp.WorkID) (doubts []doubt) {
	began := o.last(taken, item)
	for at, s := range o.Steps {
		isCancel := s.Kind == cancelled && at == o.last(cancelled, s.Item)
		if !isCancel || began < 0 || began > o.last(returned, s.Item) {
			continue
		}
		what := fmt.Sprintf("the cancel of %s took out what changed while you held %s too", s.Item, item)
		refusal := slp.Errorf(slp.WorktreeFailed, "%s: %s", what, slp.FileList(s.Result.Changed)).
			Hintf("if none of that was for %s, return again; else first bring it back, and remove what was for %s: %s", item, s.Item, s.Result.SetAside)
		doubts = append(doubts, doubt{s.Work, refusal})
	}
	return doubts
}
