package ops

import (
	"cmp"
	"slices"

	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file reads the stores for people: the report and the board.

// Report returns the whole record of a team's generation: the latest, unless one is asked for.
func (s *Service) Report(r *api.Request) (team *store.Team, report api.Report, err error) {
	if team, err = s.teamNamed(Who{}, r.Subject); err != nil {
		return nil, report, err
	}
	if report.Team, err = s.GenerationView(team, cmp.Or(r.Generation, team.View().Number), false); err != nil {
		return nil, report, err
	}
	var items []*slp.Item
	err = s.inTurn(Who{}, team, func(t *turn) (err error) {
		if items, err = t.records.Items(report.Team.Generation); err == nil {
			report.Decisions, err = s.decisions(t, store.MadeIn(t.ID, report.Team.Generation))
		}
		return err
	})
	if err == nil && len(items) == 0 && report.Team.WorkCounts != (slp.Counts{}) {
		err = slp.Errorf(slp.StoreMissing, "%s holds no work of generation %d, whose store has been moved or removed", team.View().StorePath, report.Team.Generation).
			Hintf("maestro status --all shows what the Hub keeps of it")
	}
	// A long record is read in many turns, so that the team's operations go on meanwhile.
	report.Work = []api.ItemRecord{}
	for some := range slices.Chunk(items, 200) {
		err = cmp.Or(err, s.inTurn(Who{}, team, func(t *turn) error {
			for _, item := range some {
				record, err := s.record(t, item)
				if err != nil {
					return err
				}
				report.Work = append(report.Work, record)
			}
			return nil
		}))
	}
	return team, report, err
}

// Peek returns an item in full, and records nothing of the reading.
func (s *Service) Peek(id string) (record api.ItemRecord, err error) {
	err = s.onItem(Who{Actor: slp.Hub}, id, func(t *turn, item *slp.Item) (err error) {
		record, err = s.record(t, item)
		return err
	})
	return record, err
}

// RecentWork returns a team's live items and its latest DONE ones, their objectives shortened.
func (s *Service) RecentWork(team *store.Team) (work []api.ItemView, err error) {
	const most, latestDone = 200, 10
	work = []api.ItemView{}
	err = s.inTurn(Who{}, team, func(t *turn) error {
		done, err := t.records.LatestDone(t.Number, latestDone)
		for _, item := range slices.Concat(t.Items[:min(len(t.Items), most)], done) {
			work = append(work, briefView(t.Generation, item))
		}
		return err
	})
	return work, err
}
