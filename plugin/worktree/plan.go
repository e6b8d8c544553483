package worktree

import (
	"errors"
	"slices"
	"strings"

	"maestro/plugin/git"
)

// A plan is the result of merging a piece of work with the team's folder.
type plan struct {
	tree      string
	conflicts []string
	// team is the team's folder as the merge saw it. absorbed are the earlier merges of this work that were not taken back.
	team     string
	absorbed []merge
}

// plan merges the work with a snapshot of the team's folder. If the work has been applied before, that is taken back
// first, so that a rework replaces it. Where somebody has built on it, only what is new since is merged.
func (r *repo) plan(work snapshot, team string, intoWorktree bool) (plan, error) {
	earlier, err := r.mergesOf(work)
	if err != nil {
		return plan{}, err
	}
	try := func(base string, p plan) (plan, error) {
		ours := side{p.team, teamSide}
		theirs := side{work.Tree, peerSide}
		if intoWorktree {
			ours = side{work.Tree, yourSide}
			theirs = side{p.team, teamSide}
		}
		p.tree, p.conflicts, err = r.mergeTrees(base, ours, theirs)
		return p, err
	}
	without, clean, err := r.takeBack(earlier, team)
	if err != nil {
		return plan{}, err
	}
	if clean {
		p, err := try(work.Start, plan{team: without})
		if err != nil || len(p.conflicts) == 0 || len(earlier) == 0 {
			return p, err
		}
	}
	base, err := r.lastHeld(earlier, team, work.Start)
	if err != nil {
		return plan{}, err
	}
	return try(base, plan{team: team, absorbed: earlier})
}

// lastHeld returns the work as the last of its merges that nobody has thrown away brought it, or else start.
func (r *repo) lastHeld(merges []merge, team, start string) (string, error) {
	held := start
	for _, m := range merges {
		gone, err := r.thrownAway(m, merges[len(merges)-1].After, team)
		if gone || err != nil {
			return held, err
		}
		held = m.Work.Tree
	}
	return held, nil
}

// thrownAway reports whether a file that the merge changed, and the work's last merge left changed, is back as it
// was. A conflict may have been resolved that way, so those count only if nothing else of the merge is left.
func (r *repo) thrownAway(m merge, last, team string) (bool, error) {
	var conflicts []string
	var mergeErr error
	if m.Forced {
		_, conflicts, mergeErr = r.mergeTrees(m.Work.Start, side{m.Before, teamSide}, side{m.Work.Tree, peerSide})
	}
	byLast, lastErr := r.Diff(m.Before, last)
	byNow, nowErr := r.Diff(m.Before, team)
	if err := errors.Join(mergeErr, lastErr, nowErr); err != nil {
		return false, err
	}
	expected := setOf(git.PathsOf(byLast))
	changed := setOf(git.PathsOf(byNow))
	someBack := false
	someLeft := false
	for _, path := range slices.Concat(m.paths(), conflicts) {
		back := expected[path] && !changed[path]
		if back && !slices.Contains(conflicts, strings.TrimSuffix(path, besideSuffix)) {
			return true, nil
		}
		someBack = someBack || back
		someLeft = someLeft || changed[path]
	}
	return someBack && !someLeft, nil
}

// takeBack returns the tree without what the merges brought, if that can be told apart from later changes.
func (r *repo) takeBack(merges []merge, tree string) (without string, clean bool, err error) {
	without = tree
	for _, m := range slices.Backward(merges) {
		var conflicts []string
		without, conflicts, err = r.mergeTrees(m.After, side{without, teamSide}, side{m.Before, peerSide})
		if err != nil || len(conflicts) > 0 || m.Forced {
			return "", false, err
		}
	}
	if without == tree {
		return without, true, nil
	}
	// Other work may have brought the very same change since, and keeps it.
	all, err := r.merges()
	if err != nil {
		return "", false, err
	}
	removed, err := r.Diff(tree, without)
	if err != nil {
		return "", false, err
	}
	touched := git.ByPath(removed)
	for _, m := range all {
		if m.Number < merges[0].Number || m.Undone || m.Work.Commit == "" || m.Work.sameWork(merges[0].Work) {
			continue
		}
		again, conflicts, err := r.mergeTrees(m.Work.Start, side{without, teamSide}, side{m.Work.Tree, peerSide})
		if err != nil {
			return "", false, err
		}
		changes, err := r.Diff(without, again)
		if err != nil {
			return "", false, err
		}
		without, err = r.edit(without, slices.DeleteFunc(changes, func(c git.Change) bool {
			return touched[c.Path].Path == "" || slices.Contains(conflicts, c.Path)
		}))
		if err != nil {
			return "", false, err
		}
	}
	return without, true, nil
}

// sameWork reports whether two snapshots are of one item. One from 0.1.0 does not know its item.
func (s snapshot) sameWork(other snapshot) bool {
	if s.Item != 0 && other.Item != 0 {
		return s.Item == other.Item
	}
	return s.Commit == other.Commit || s.Start == other.Start && s.Peer == other.Peer
}
