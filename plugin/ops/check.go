package ops

import (
	"cmp"
	"errors"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// This file holds the plugin process's half of a check. It never runs one. A return that nothing
// else stands in the way of is refused with an order; the seat's command runs that, and sends the
// return again with the result. Nothing is written in between, so a command that is killed leaves no trace.

var errCheckDue = errors.New("the team's check has yet to run")

// Return hands an item to its reviewer, once the team's check has run.
func (s *Service) Return(who Who, r *api.ReturnRequest) (api.WorkResult, error) {
	entry := slp.Entry{Act: slp.ActReturn, Body: r.Result, Proof: r.Proof, Blocker: r.Blocker, Risk: r.Risk}
	order := checkOrder(who, r.Item)
	if order != nil && r.Check != nil && r.Check.Command == order.Command {
		entry.Check = new(*r.Check)
		entry.Check.FilesChanged = stampsDiffer(r.Check.Files, order.Files)
	}
	result, err := s.handIn(who, r, entry, order)
	if errors.Is(err, errCheckDue) {
		// Only a command of an earlier version prints this.
		due := slp.Errorf(slp.CheckFailed, "%s was not returned, since %v", r.Item, err).Hintf("return again, with %s", s.Room.Launcher())
		due.CheckDue = order
		return api.WorkResult{}, due
	}
	if err != nil {
		return api.WorkResult{}, err
	}
	result.Check = checkView(entry.Check, "")
	return result, nil
}

// checkOrder returns what the holder of an item must run to return it, or nil.
func checkOrder(who Who, id string) *slp.CheckOrder {
	if who.Team == nil {
		return nil
	}
	team := who.Team.View()
	item := team.Item(workID(id))
	if item == nil || !item.HeldBy(who.Actor) || team.CheckFor(item) == "" {
		return nil
	}
	folder := worktree.Of(team.Generation)
	dir := cmp.Or(item.Worktree, folder.Path)
	return &slp.CheckOrder{Command: team.CheckFor(item), Dir: dir, Timeout: team.Config.CheckTimeout, Files: folder.Stamp(dir)}
}

// snapshotOnce spares a return a second snapshot of files that its check has left as they were.
// The first is taken before the check, since taking it can refuse the return.
func (s *Service) snapshotOnce(tree treeTx, e slp.Entry, order *slp.CheckOrder) (*slp.Snapshot, error) {
	if !tree.due || order == nil || order.Files == "" {
		return tree.snapshot(e.Request)
	}
	stored, _ := s.beforeCheck.LoadAndDelete(order.Dir)
	earlier, _ := stored.(stampedSnapshot)
	if e.Check != nil && earlier.files == order.Files {
		return earlier.snapshot, nil
	}
	snapshot, err := tree.snapshot(e.Request)
	if err == nil && e.Check == nil {
		s.beforeCheck.Store(order.Dir, stampedSnapshot{order.Files, snapshot})
	}
	return snapshot, err
}

type stampedSnapshot struct {
	files    string
	snapshot *slp.Snapshot
}

// admitCheck is the last thing that can refuse a return.
func (t *tx) admitCheck(item *slp.Item, e slp.Entry) error {
	switch {
	case e.Act != slp.ActReturn || t.CheckFor(item) == "":
		return nil
	case e.Check == nil:
		return errCheckDue
	case e.Check.Passed() || e.Blocker != "":
		return nil
	}
	return slp.Errorf(slp.CheckFailed, "%s was not returned, since the team's check %s:\n$ %s\n%s",
		item.ID, show.Verdict(checkView(e.Check, "")), e.Check.Command, e.Check.Output).
		Hintf(`mend it and return again, which runs the check again; if you cannot, add --blocker "<why>"`)
}

// leadsFiles returns the present stamp of the team's folder, if a check of the Lead's can be compared with it.
func leadsFiles(g *slp.Generation) string {
	// On a branch the Lead's return is a snapshot, as a Peer's is.
	if g.Config.Project.Check == "" || g.Branch.Name != "" {
		return ""
	}
	folder := worktree.Of(g)
	return folder.Stamp(folder.Path)
}

// filesUnderReview is leadsFiles for an item that the Lead has returned, and empty for any other.
func (s *Service) filesUnderReview(who Who, id string) string {
	team, err := s.teamOf(who, refOf(id))
	if err != nil {
		return ""
	}
	view := team.View()
	item := view.Item(workID(id))
	if item == nil || item.AssignedTo != slp.Lead || item.State != slp.Returned {
		return ""
	}
	return leadsFiles(view.Generation)
}

// stampsDiffer is false if either stamp is unknown.
func stampsDiffer(then, now string) bool { return then != "" && now != "" && then != now }

// checkOf shows a return's check. A Peer's work is a snapshot from then on, so only the Lead's can change later.
func (t *tx) checkOf(e *slp.Entry) *api.CheckView {
	if e.Actor != slp.Lead {
		return checkView(e.Check, "")
	}
	return checkView(e.Check, t.files)
}

func checkView(c *slp.Check, filesNow string) *api.CheckView {
	if c == nil {
		return nil
	}
	return &api.CheckView{
		Command:      c.Command,
		Passed:       c.Passed(),
		ExitCode:     c.ExitCode,
		Seconds:      c.Seconds,
		Output:       c.Output,
		TimedOut:     c.TimedOut,
		FilesChanged: c.FilesChanged || stampsDiffer(c.Files, filesNow),
	}
}
