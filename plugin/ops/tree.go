package ops

import (
	"time"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file holds the git half of the operations on an item with a worktree, a Peer's or the branch's.
// Each locks that worktree, checks its entry, runs git with the team unlocked, and then commits.
// The git half can be repeated, so a request that is sent again after a crash ends the same way.

// A treeTx is an operation's hold on the worktree of one item. The zero value is for an item without one.
type treeTx struct {
	worktree.Tree
	team   *slp.Team
	item   *slp.Item
	unlock func()
	// branch is set, in the Tree's place, for an item of the Lead's on a branch.
	branch *worktree.Branch
	// due says that the entry is allowed, and has not been written yet.
	due bool
}

func (tree treeTx) end() {
	if tree.unlock != nil {
		tree.unlock()
	}
}

// beginTreeTx locks the item's worktree, and refuses an entry that would be refused after git has run.
// The caller must call end.
func (s *Service) beginTreeTx(who Who, id string, e slp.Entry) (treeTx, error) {
	// Only seats may do what needs git.
	if who.Team == nil {
		return treeTx{}, nil
	}
	view := who.Team.View()
	item := view.Item(workID(id))
	e.Actor = who.Actor
	if item == nil || item.Worktree == "" && !view.Commits(item) || item.Authorize(e, view.ID) != nil {
		return treeTx{}, nil
	}
	// A Peer's return is a snapshot, which its reviewer can accept without the worktree.
	if view.Commits(item) || e.Act != slp.ActAccept {
		if err := refuseLostSetup(view.Generation, item.AssignedTo); err != nil {
			return treeTx{}, err
		}
	}
	var tree treeTx
	folder := worktree.Of(view.Generation)
	if view.Commits(item) {
		tree.branch = new(folder.OnBranch())
		tree.unlock = tree.branch.Lock()
	} else {
		tree.Tree = folder.Tree(item.AssignedTo)
		tree.unlock = tree.Lock()
	}
	t, err := s.beginFor(who, id)
	if err != nil {
		return tree, err
	}
	defer t.end()
	tree.team = t.Team
	tree.item, err = t.item(item.ID, who.Actor)
	if err != nil {
		return tree, err
	}
	written, err := t.records.WrittenBy(e.Request)
	if err != nil || written != 0 {
		return tree, err
	}
	repeated, err := t.admit(tree.item, e)
	tree.due = !repeated
	return tree, err
}

// refuseLostSetup keeps a deleted worktree from being made again while a seat can write there, since
// its setup could then not run. The team's loop launches that seat anew, and the worktree comes back with it.
func refuseLostSetup(g *slp.Generation, name slp.Actor) error {
	seat := g.Seat(name)
	if seat == nil || !seat.Answered() || !worktree.Of(g).LostSetup(seat) {
		return nil
	}
	return slp.Errorf(slp.WorktreeFailed, "the worktree of %s has been deleted, so that seat is about to be launched again, after the setup", name).
		Hintf("run this again once maestro status shows it ready")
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
	if err := refuseLostSetup(view.Generation, spec.AssignedTo); err != nil {
		return "", err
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
	tree, err := s.beginTreeTx(who, r.Item, slp.Entry{Act: slp.ActTake, Request: r.ID})
	defer tree.end()
	if err != nil {
		return api.ItemRecord{}, err
	}
	if tree.item == nil || tree.item.State == slp.Done || !tree.due && tree.item.State != slp.Active {
		return s.take(who, r)
	}
	briefing, err := tree.ready()
	if err != nil {
		return api.ItemRecord{}, err
	}
	briefing.HasSetup = worktree.Of(tree.team.Generation).Setup != ""
	record, err := s.take(who, r)
	record.Worktree = &briefing
	return record, err
}

// ready gets the worktree ready for a take.
func (tree treeTx) ready() (slp.Briefing, error) {
	if tree.branch != nil {
		return tree.branch.Take(tree.item.ID)
	}
	return tree.Take(tree.item, len(tree.team.InHand(tree.item.AssignedTo)) > 1)
}

// catchUp has the Lead's check run on the branch's tip, which spares a rework if that has moved.
func (tree treeTx) catchUp(order *slp.CheckOrder) error {
	if !tree.due || tree.branch == nil {
		return nil
	}
	merged, err := tree.branch.CatchUp(tree.item.ID)
	if merged {
		order.Files = worktree.Of(tree.team.Generation).Stamp(order.Dir)
	}
	return err
}

// snapshot records the worktree for a return. It returns nil if there is none, or nothing is to be written.
func (tree treeTx) snapshot(request string) (*slp.Snapshot, error) {
	if !tree.due {
		return nil, nil
	}
	if tree.branch != nil {
		snapshot, err := tree.branch.Return(tree.item.ID, request)
		return &snapshot, err
	}
	var held []slp.WorkID
	for _, item := range tree.team.InHand(tree.item.AssignedTo) {
		if item.State == slp.Active {
			held = append(held, item.ID)
		}
	}
	snapshot, err := tree.Return(tree.item.ID, request, held...)
	return &snapshot, err
}

// refuseRepositories stops a return that would leave work behind. What the check itself writes there is no work.
func refuseRepositories(id string, e slp.Entry) error {
	if e.Snapshot == nil || len(e.Snapshot.Repositories) == 0 || e.Blocker != "" || e.Check != nil {
		return nil
	}
	return slp.Errorf(slp.WorktreeFailed, "%s was not returned, since a submodule or a nested repository differs from what would arrive: %s",
		id, slp.FileList(e.Snapshot.Repositories)).
		Hintf(`if the work needs them, add --blocker "<what must be pushed there>", and they stay in the worktree. Otherwise undo them ` +
			`(git submodule update, and git stash -u inside it), or move a nested repository out, or delete its .git; then return again`)
}

// Accept makes an item DONE. Work from a worktree is merged into the team's folder first, and the Lead's is committed to its branch.
func (s *Service) Accept(who Who, r *api.AcceptRequest) (api.WorkResult, error) {
	entry := slp.Entry{Act: slp.ActAccept, Flag: r.Outcome, Body: r.Reason, Request: r.ID}
	tree, err := s.beginTreeTx(who, r.Item, entry)
	defer tree.end()
	if err != nil {
		return api.WorkResult{}, err
	}
	if !tree.due {
		return s.writeEntry(who, r.Head(), r.Item, entry)
	}
	entry.Snapshot, err = s.merge(who, tree, r.Outcome)
	if err != nil {
		return api.WorkResult{}, err
	}
	result, err := s.writeEntry(who, r.Head(), r.Item, entry)
	if tree.branch != nil {
		return result, err
	}
	// After a store error the item may be DONE all the same, so only a stop takes the merge back.
	if slp.Is(err, slp.StopInProgress) {
		_, _ = worktree.Of(tree.team.Generation).Withdraw(tree.item.ID)
	}
	if err != nil {
		return api.WorkResult{}, err
	}
	next := who.Team.View().Unfinished(tree.item.AssignedTo)
	if next != nil && !next.Waiting && tree.team.Item(next.ID).Waiting && !tree.Deleted() {
		_, _ = tree.Begin(next.ID) // if it fails, the take tries again and says why
		refreshSoon(tree.Tree)
	}
	return result, nil
}

// merge brings accepted work into the team's folder or onto its branch, and takes cancelled work out of the folder.
func (s *Service) merge(who Who, tree treeTx, outcome slp.Flag) (*slp.Snapshot, error) {
	if outcome == slp.Cancelled {
		merge, err := tree.withdraw()
		if len(merge.Changed)+len(merge.Remains) == 0 {
			return nil, err
		}
		return &slp.Snapshot{Merge: &merge}, err
	}
	review, err := s.underReview(who, tree.item)
	if err != nil {
		return nil, err
	}
	returned := review.returned
	if returned.Snapshot == nil { // 0.1.0 could store such a return
		return nil, slp.Errorf(slp.WorktreeFailed, "the return of %s has no snapshot, so there is nothing to merge", tree.item.ID).
			Hintf(`maestro work note %s "return it again" --rework`, tree.item.ID)
	}
	var merge slp.Merge
	if tree.branch != nil {
		message := tree.item.CommitMessage(review.objective, returned)
		merge, err = tree.branch.Commit(tree.item.ID, message, returned.Snapshot.Commit, review.passed...)
	} else {
		merge, err = worktree.Of(tree.team.Generation).Accept(tree.item.ID, returned.Snapshot.Commit)
	}
	return &slp.Snapshot{Commit: returned.Snapshot.Commit, Merge: &merge}, err
}

func (tree treeTx) withdraw() (slp.Merge, error) {
	if tree.branch != nil {
		return tree.branch.Cancel(tree.item.ID)
	}
	return worktree.Of(tree.team.Generation).Withdraw(tree.item.ID)
}

// A review is what an accept needs from the store.
type review struct {
	objective string
	returned  *slp.Entry
	// passed are the snapshots of the holder's returned items that have passed the check.
	passed []string
}

func (s *Service) underReview(who Who, item *slp.Item) (review, error) {
	t, err := s.begin(who, who.Team)
	if err != nil {
		return review{}, err
	}
	defer t.end()
	view, err := s.itemView(t, item, false)
	if err != nil {
		return review{}, err
	}
	r := review{objective: view.Objective}
	for _, other := range t.Items {
		if other.AssignedTo != item.AssignedTo || other.State != slp.Returned {
			continue
		}
		returned, err := t.records.LastReturn(other.ID)
		if err != nil {
			return review{}, err
		}
		if returned.Check != nil && returned.Check.Passed() && returned.Snapshot != nil {
			r.passed = append(r.passed, returned.Snapshot.Commit)
		}
	}
	r.returned, err = t.records.LastReturn(item.ID)
	return r, err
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
