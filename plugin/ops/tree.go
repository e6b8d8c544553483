package ops

import (
	"time"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file holds the git half of the operations on an item with a worktree, a Peer's or the branch's. Each locks that
// worktree, checks its entry, runs git with the team unlocked, and then commits. The git half can
// be repeated, so a request that is sent again after a crash ends the same way.

// A treeTurn is an operation's hold on the worktree of one item. The zero turn is for an item without one.
type treeTurn struct {
	worktree.Tree
	team   *slp.Team
	item   *slp.Item
	unlock func()
	// branch is set, in the Tree's place, for an item of the Lead's on a branch.
	branch *worktree.Branch
	// due says that the entry is allowed, and has not been written yet.
	due bool
}

func (turn treeTurn) end() {
	if turn.unlock != nil {
		turn.unlock()
	}
}

// beginTurn locks the item's worktree, and refuses an entry that would be refused after git has run.
// The caller must call end.
func (s *Service) beginTurn(who Who, id string, e slp.Entry) (treeTurn, error) {
	// Only seats may do what needs git.
	if who.Team == nil {
		return treeTurn{}, nil
	}
	view := who.Team.View()
	item := view.Item(workID(id))
	e.Actor = who.Actor
	if item == nil || item.Worktree == "" && !view.Commits(item) || item.Authorize(e, view.ID) != nil {
		return treeTurn{}, nil
	}
	var turn treeTurn
	folder := worktree.Of(view.Generation)
	if view.Commits(item) {
		turn.branch = new(folder.OnBranch())
		turn.unlock = turn.branch.Lock()
	} else {
		turn.Tree = folder.Tree(item.AssignedTo)
		turn.unlock = turn.Lock()
	}
	t, err := s.beginFor(who, id)
	if err != nil {
		return turn, err
	}
	defer t.end()
	turn.team = t.Team
	turn.item, err = t.item(item.ID, who.Actor)
	if err != nil {
		return turn, err
	}
	written, err := t.records.WrittenBy(e.Request)
	if err != nil || written != 0 {
		return turn, err
	}
	repeated, err := t.admit(turn.item, e)
	turn.due = !repeated
	return turn, err
}

// beginTree makes the Peer's worktree match the team's folder, unless an earlier item still has it.
// It returns the folder in which the Peer starts.
func beginTree(who Who, r *api.AddRequest, tree worktree.Tree) (string, error) {
	view := who.Team.View()
	spec, err := itemSpec(view.Generation, who.Actor, r)
	if err != nil {
		return "", err
	}
	if earlier := view.Unfinished(spec.AssignedTo); earlier != nil {
		return earlier.Worktree, nil
	}
	defer refreshSoon(tree)
	return tree.Begin(0)
}

// refreshSoon spares the first return after a checkout the reading of every file.
func refreshSoon(tree worktree.Tree) {
	time.AfterFunc(1100*time.Millisecond, func() {
		defer tree.Lock()()
		tree.Refresh()
	})
}

// Take makes an item ACTIVE, and returns it in full, with what its Peer must know of its worktree.
func (s *Service) Take(who Who, r *api.TakeRequest) (api.ItemRecord, error) {
	turn, err := s.beginTurn(who, r.Item, slp.Entry{Act: slp.ActTake, Request: r.ID})
	defer turn.end()
	if err != nil {
		return api.ItemRecord{}, err
	}
	if turn.item == nil || turn.item.State == slp.Done || !turn.due && turn.item.State != slp.Active {
		return s.take(who, r)
	}
	briefing, err := turn.ready()
	if err != nil {
		return api.ItemRecord{}, err
	}
	record, err := s.take(who, r)
	record.Worktree = &briefing
	return record, err
}

// ready gets the worktree ready for a take.
func (turn treeTurn) ready() (slp.Briefing, error) {
	if turn.branch != nil {
		return turn.branch.Take(turn.item.ID)
	}
	return turn.Take(turn.item, len(turn.team.InHand(turn.item.AssignedTo)) > 1)
}

// snapshot records the worktree for a return. It returns nil if there is none, or nothing is to be written.
func (turn treeTurn) snapshot(request string) (*slp.Snapshot, error) {
	if !turn.due {
		return nil, nil
	}
	if turn.branch != nil {
		snapshot, err := turn.branch.Return(turn.item.ID)
		return &snapshot, err
	}
	var held []slp.WorkID
	for _, item := range turn.team.InHand(turn.item.AssignedTo) {
		if item.State == slp.Active {
			held = append(held, item.ID)
		}
	}
	snapshot, err := turn.Return(turn.item.ID, request, held...)
	return &snapshot, err
}

// Accept makes an item DONE. Work from a worktree is merged into the team's folder first, and the Lead's is committed to its branch.
func (s *Service) Accept(who Who, r *api.AcceptRequest) (api.WorkResult, error) {
	entry := slp.Entry{Act: slp.ActAccept, Flag: r.Outcome, Body: r.Reason, Request: r.ID}
	turn, err := s.beginTurn(who, r.Item, entry)
	defer turn.end()
	if err != nil {
		return api.WorkResult{}, err
	}
	if !turn.due {
		return s.writeEntry(who, r.Head(), r.Item, entry)
	}
	if turn.branch != nil {
		entry.Snapshot, err = s.commit(who, turn, r.Outcome)
		if err != nil {
			return api.WorkResult{}, err
		}
		return s.writeEntry(who, r.Head(), r.Item, entry)
	}
	entry.Snapshot, err = s.merge(who, turn, r.Outcome)
	if err != nil {
		return api.WorkResult{}, err
	}
	result, err := s.writeEntry(who, r.Head(), r.Item, entry)
	// After a store error the item may be DONE all the same, so only a stop takes the merge back.
	if slp.Is(err, slp.StopInProgress) {
		_, _ = worktree.Of(turn.team.Generation).Withdraw(turn.item.ID)
	}
	if err != nil {
		return api.WorkResult{}, err
	}
	next := who.Team.View().Unfinished(turn.item.AssignedTo)
	if next != nil && !next.Waiting && turn.team.Item(next.ID).Waiting {
		_, _ = turn.Begin(next.ID) // if it fails, the take tries again and says why
		refreshSoon(turn.Tree)
	}
	return result, nil
}

// merge brings accepted work into the team's folder, and takes cancelled work that was applied out of it.
func (s *Service) merge(who Who, turn treeTurn, outcome slp.Flag) (*slp.Snapshot, error) {
	folder := worktree.Of(turn.team.Generation)
	if outcome == slp.Cancelled {
		merge, err := folder.Withdraw(turn.item.ID)
		if len(merge.Changed)+len(merge.Remains) == 0 {
			return nil, err
		}
		return &slp.Snapshot{Merge: &merge}, err
	}
	t, err := s.begin(who, who.Team)
	if err != nil {
		return nil, err
	}
	returned, err := t.records.LastReturn(turn.item.ID)
	t.end()
	if err != nil {
		return nil, err
	}
	if returned.Snapshot == nil { // 0.1.0 could store such a return
		return nil, slp.Errorf(slp.WorktreeFailed, "the return of %s has no snapshot, so there is nothing to merge", turn.item.ID).
			Hintf(`maestro work note %s "return it again" --rework`, turn.item.ID)
	}
	merge, err := folder.Accept(turn.item.ID, returned.Snapshot.Commit)
	return &slp.Snapshot{Commit: returned.Snapshot.Commit, Merge: &merge}, err
}

// treeResult adds to the reply to a return or an accept what its stored entry says of the worktree.
func treeResult(t *tx, item *slp.Item, act slp.Act, result *api.WorkResult) error {
	if item.Worktree == "" && !t.Commits(item) || act != slp.ActReturn && act != slp.ActAccept {
		return nil
	}
	entries, err := t.records.Entries(item.ID, item.Moved)
	for _, e := range entries {
		if e.Act == act && e.Snapshot != nil && act == slp.ActReturn {
			result.Snapshot = e.Snapshot
		} else if e.Act == act && e.Snapshot != nil {
			result.Merge = e.Snapshot.Merge
		}
	}
	return err
}
