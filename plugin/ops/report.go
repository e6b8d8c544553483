package ops

import (
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// This file reads the stores for people: the report and the board.

// Report returns the whole record of a team's generation: the latest, unless one is asked for.
func (s *Service) Report(r *api.ReportRequest, observed Observed) (*store.Team, api.Report, error) {
	team, err := s.teamToReport(r)
	if err != nil {
		return nil, api.Report{}, err
	}
	generation := r.Generation
	if generation == 0 {
		generation = team.View().Number
	}
	view, err := s.GenerationView(team, generation, observed, false)
	if err != nil {
		return nil, api.Report{}, err
	}
	items, decisions, err := s.contents(team, generation)
	if err != nil {
		return nil, api.Report{}, err
	}
	if len(items) == 0 && view.WorkCounts != (slp.Counts{}) {
		return nil, api.Report{}, slp.Errorf(slp.StoreMissing,
			"%s holds no work of generation %d, whose store has been moved or removed", team.View().StorePath, generation).
			Hintf("maestro status --all shows what the Hub keeps of it")
	}
	report := api.Report{Team: view, Work: []api.ItemRecord{}, Decisions: decisions}
	if view.Branch != "" {
		g, err := s.Hub.Generation(view.TeamID, generation)
		if err != nil {
			return nil, api.Report{}, err
		}
		report.Diffstat = worktree.Of(g).Diffstat()
	}
	files := ""
	if latest := team.View(); generation == latest.Number {
		files = leadsFiles(latest.Generation)
	}
	// A long record is read in batches, so that the team's operations go on meanwhile.
	for batch := range slices.Chunk(items, 200) {
		records, err := s.itemRecords(team, batch, files)
		if err != nil {
			return nil, api.Report{}, err
		}
		report.Work = append(report.Work, records...)
	}
	return team, report, nil
}

// teamToReport returns the team that is named, or else that of the innermost project around the caller.
func (s *Service) teamToReport(r *api.ReportRequest) (*store.Team, error) {
	if r.Team != "" {
		return s.teamNamed(Who{}, r.Team)
	}
	generations, err := s.Hub.Generations()
	if err != nil {
		return nil, err
	}
	for dir := r.Caller.Cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		var ids []string
		for _, g := range generations {
			if (g.Project == dir || g.Folder() == dir) && !slices.Contains(ids, g.ID) {
				ids = append(ids, g.ID)
			}
		}
		if len(ids) == 1 {
			return s.teamNamed(Who{}, ids[0])
		}
		if len(ids) > 1 {
			return nil, slp.Errorf(slp.AmbiguousWork, "%s has several teams: %s", dir, strings.Join(ids, ", ")).Hintf("maestro report %s", ids[0])
		}
	}
	return nil, notFound("no team has worked in this folder").Hintf("name the team: maestro report <team>")
}

// contents lists a generation's items and decisions.
func (s *Service) contents(team *store.Team, generation int) ([]*slp.Item, []slp.Decision, error) {
	t, err := s.begin(Who{}, team)
	if err != nil {
		return nil, nil, err
	}
	defer t.end()
	items, err := t.records.Items(generation)
	if err != nil {
		return nil, nil, err
	}
	decisions, err := t.decisions(store.MadeIn(t.ID, generation))
	return items, decisions, err
}

func (s *Service) itemRecords(team *store.Team, items []*slp.Item, files string) ([]api.ItemRecord, error) {
	t, err := s.begin(Who{}, team)
	if err != nil {
		return nil, err
	}
	defer t.end()
	t.files = files
	var records []api.ItemRecord
	for _, item := range items {
		record, err := s.itemRecord(t, item)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Peek returns an item in full, and records nothing of the reading.
func (s *Service) Peek(id string) (api.ItemRecord, error) {
	t, err := s.beginFor(Who{Actor: slp.Hub}, id)
	if err != nil {
		return api.ItemRecord{}, err
	}
	defer t.end()
	item, err := t.item(workID(id), slp.Hub)
	if err != nil {
		return api.ItemRecord{}, err
	}
	return s.itemRecord(t, item)
}

// RecentWork returns a team's live items and its latest DONE ones, their objectives shortened.
// With an error it still returns what it could read.
func (s *Service) RecentWork(team *store.Team) ([]api.ItemView, error) {
	const mostLive, mostDone = 200, 10
	work := []api.ItemView{}
	t, err := s.begin(Who{}, team)
	if err != nil {
		return work, err
	}
	defer t.end()
	live := t.Items[:min(len(t.Items), mostLive)]
	done, err := t.records.LatestDone(t.Number, mostDone)
	for _, item := range slices.Concat(live, done) {
		work = append(work, briefView(t.Generation, item))
	}
	return work, err
}
