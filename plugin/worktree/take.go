package worktree

import (
	"slices"

	"maestro/plugin/git"
	"maestro/runtime/slp"
)

// Take gets the worktree ready for an item, and returns what the Peer must know. For a rework it merges
// the team's folder in. shared says that the Peer has other items in hand, as 0.1.0 allowed.
func (t Tree) Take(item *slp.Item, shared bool) (slp.Briefing, error) {
	s, err := t.readState()
	if err == nil && s.Item == item.ID && !s.Filling && !item.Granted && t.occupied() {
		return s.Briefing, nil
	}
	err = t.with(func(w *loadedTree) error {
		err := w.take(item, shared)
		s = w.state
		return err
	})
	return s.Briefing, failed(err, "get the worktree "+t.dir+" ready", "mend that and take it again, or tell the Lead in a note with --blocked")
}

func (w *loadedTree) take(item *slp.Item, shared bool) error {
	if err := w.mend(); err != nil {
		return err
	}
	// A worktree that was deleted a moment ago must do without its setup, since the Peer can now write there.
	if err := w.finishSetup(); err != nil {
		return err
	}
	switch {
	case shared:
		return nil
	case item.Granted:
		return w.mergeTeamFolder(item.ID)
	case item.State == slp.Open && w.Item != item.ID:
		return w.begin(item.ID)
	}
	return nil
}

// mergeTeamFolder merges the team's folder into the worktree.
func (w *loadedTree) mergeTeamFolder(item slp.WorkID) error {
	held, err := w.capture()
	if err != nil {
		return err
	}
	head, err := w.peersHead()
	if err != nil {
		return err
	}
	// The worktree's files mean nothing from another HEAD. The return will say how to get back.
	strayed, err := w.strayed(head)
	if strayed || err != nil {
		return err
	}
	work, err := w.review(item, held.tree)
	if err != nil {
		return err
	}
	next := w.state
	team, err := w.snapshotTeamFolder(&next)
	if err != nil {
		return err
	}
	if len(work.Earlier) > 0 {
		unlock, err := w.repo.lockFolder()
		if err != nil {
			return err
		}
		err = w.repo.guessOldMerge(work.snapshot, team.tree)
		unlock()
		if err != nil {
			return err
		}
	}
	plan, err := w.repo.plan(work.snapshot, team.tree, true)
	if err != nil {
		return err
	}
	plan.tree, plan.conflicts, err = w.repo.labelPlainly(work.Tree, plan.tree, plan.conflicts)
	if err != nil {
		return err
	}
	if _, err := w.repo.own(plan.team, plan.tree); err != nil {
		return err
	}
	// Start lacks what was applied of this work. If that has been committed, its absence is no loose change.
	earlier, err := w.repo.mergesOf(work.snapshot)
	if err != nil {
		return err
	}
	committed, clean, err := w.repo.takeBack(earlier, next.Committed)
	if err != nil {
		return err
	}
	if clean && plan.team != team.tree {
		next.Committed = committed
	}
	next.Item = item
	next.Start = plan.team
	next.Starts = nil
	next.Earlier = nil
	next.Last = plan.tree
	next.Detach = next.Head != w.Head
	// A take that is sent again finds nothing new to merge, and must name the same files.
	conflicts := slices.Concat(plan.conflicts, withMarkers(w.dir, w.Briefing.Markers))
	if next.Start == w.Start {
		conflicts = append(conflicts, w.Briefing.Unmarked...)
	}
	slices.Sort(conflicts)
	next.Briefing.Markers = slices.Compact(conflicts)
	own := setOf(append(git.PathsOf(work.changes), conflicts...))
	next.Briefing.Loose = slices.DeleteFunc(next.Briefing.Loose, func(path string) bool { return own[path] })
	if err := w.moveTo(next, held); err != nil {
		return err
	}
	if err := w.repo.settle(plan.absorbed); err != nil {
		return err
	}
	marked := withMarkers(w.dir, w.Briefing.Markers)
	w.Briefing.Unmarked = slices.DeleteFunc(w.Briefing.Markers, func(path string) bool { return slices.Contains(marked, path) })
	w.Briefing.Markers = marked
	return w.include(w.repo, team)
}
