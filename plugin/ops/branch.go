package ops

import (
	"maestro/runtime/slp"
)

// This file holds the git half of accepting a Lead's item on a branch. tree.go has the treeTx that it runs in.

// commit commits accepted work to the team's branch, and sets cancelled work aside.
func (s *Service) commit(who Who, tree treeTx, outcome slp.Flag) (*slp.Snapshot, error) {
	item := tree.item
	if outcome == slp.Cancelled {
		merge, err := tree.branch.Cancel(item.ID, item.State == slp.Returned)
		if len(merge.Changed)+len(merge.Remains) == 0 {
			return nil, err
		}
		return &slp.Snapshot{Merge: &merge}, err
	}
	t, err := s.begin(who, who.Team)
	if err != nil {
		return nil, err
	}
	objective, returned, err := s.accepted(t, item)
	t.end()
	if err != nil {
		return nil, err
	}
	merge, err := tree.branch.Commit(item.ID, slp.CommitMessage(objective, returned), returned.Snapshot.Commit)
	return &slp.Snapshot{Commit: returned.Snapshot.Commit, Merge: &merge}, err
}

// accepted returns an item's whole objective, and its last return.
func (s *Service) accepted(t *tx, item *slp.Item) (objective string, returned *slp.Entry, err error) {
	view, err := s.itemView(t, item, false)
	if err != nil {
		return "", nil, err
	}
	returned, err = t.records.LastReturn(item.ID)
	return view.Objective, returned, err
}

// noTeamAt refuses a repair where no team runs. It points at a team on another of the project's branches, if there is one.
func (s *Service) noTeamAt(project, branch string) error {
	where := project
	if branch != "" {
		where += " on the branch " + branch
	}
	err := slp.Errorf(slp.NoActiveTeam, "no team runs in %s, and a new one needs an objective", where)
	start := slp.StartCommand(project, branch) + ` "<objective>"`
	for _, team := range s.Hub.Running() {
		if g := team.View(); g.Project == project {
			return err.Hintf("for %s: %s; for a new team: %s", g.ID, g.RepairCommand(), start)
		}
	}
	return err.Hintf("%s", start)
}
