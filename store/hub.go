package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// Hub is the Hub store, and the way to every team.
type Hub struct {
	// The Hub's lock is held by a start and by a decision of the Hub's, before any team's.
	sync.Mutex
	file *file

	stoppedLoaded sync.Once
	teamsLock     sync.Mutex
	teams         map[string]*Team
}

// OpenHub opens the Hub store, which it makes if fresh is set, and loads the active teams.
func OpenHub(path string, fresh bool) (*Hub, error) {
	f, err := open(path, "hub", slp.HubDecisionRecord, fresh)
	if err != nil {
		return nil, err
	}
	h := &Hub{file: f, teams: map[string]*Team{}}
	active, err := h.generations("WHERE active")
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	for _, g := range active {
		team := h.adopt(g)
		team.Lock()
		_, _ = team.Records() // a failure is that team's own fault, and stops no other
		team.Unlock()
	}
	return h, nil
}

// Close closes every store.
func (h *Hub) Close() error {
	for _, team := range h.loaded() {
		team.Lock()
		team.closeRecords()
		team.Unlock()
	}
	return h.file.close()
}

// Fault reports a Hub store that has vanished.
func (h *Hub) Fault() error { return h.file.present() }

func (h *Hub) generations(where string, args ...any) ([]*slp.Generation, error) {
	return list(h.file, func(g *slp.Generation) []any {
		// A team that an older Maestro started has pinned no value for a newer key.
		g.Config = slp.DefaultConfig()
		return []any{asJSON{g}, &g.Objective, asJSON{&g.Config}, &g.Pin}
	}, `SELECT standing, objective, config, iif(active, pin, '') FROM generations JOIN charters USING (team, number) `+where, args...)
}

// adopt returns the one handle of g's team, which it makes from g if there is none.
func (h *Hub) adopt(g *slp.Generation) *Team {
	h.teamsLock.Lock()
	defer h.teamsLock.Unlock()
	if h.teams[g.ID] == nil {
		h.teams[g.ID] = &Team{hub: h}
		h.teams[g.ID].view.Store(&slp.Team{Generation: g})
	}
	return h.teams[g.ID]
}

func (h *Hub) loaded() []*Team {
	h.teamsLock.Lock()
	defer h.teamsLock.Unlock()
	return slices.Collect(maps.Values(h.teams))
}

// NeedingLoops returns, by id, the teams that run or have yet to tell the Hub of their stop.
func (h *Hub) NeedingLoops() []*Team {
	teams := slices.DeleteFunc(h.loaded(), func(t *Team) bool { return !t.View().NeedsLoop() })
	slices.SortFunc(teams, func(a, b *Team) int { return cmp.Compare(a.View().ID, b.View().ID) })
	return teams
}

// Running returns the running teams, by id.
func (h *Hub) Running() []*Team {
	return slices.DeleteFunc(h.NeedingLoops(), func(t *Team) bool { return t.View().Stopped() })
}

// Team returns a team, or nil.
func (h *Hub) Team(id string) (*Team, error) {
	h.teamsLock.Lock()
	team := h.teams[id]
	h.teamsLock.Unlock()
	if team != nil {
		return team, nil
	}
	g, err := first(h.generations("WHERE team = ? ORDER BY number DESC LIMIT 1", id))
	if g == nil {
		return nil, err
	}
	return h.adopt(g), nil
}

// TeamAt returns the team of a project's branch, or nil. No branch means the project itself.
func (h *Hub) TeamAt(project, branch string) (*Team, error) {
	var id string
	if err := h.file.get(`SELECT id FROM teams WHERE project = ? AND branch = ?`, []any{project, branch}, &id); err != nil {
		return nil, err
	}
	if id == "" {
		return h.teamAtSameFolder(project, branch)
	}
	return h.Team(id)
}

// teamAtSameFolder finds a project by another spelling of its path, as on a disk that ignores case.
func (h *Hub) teamAtSameFolder(project, branch string) (*Team, error) {
	generations, err := h.LatestGenerations()
	if err != nil {
		return nil, err
	}
	for _, g := range generations {
		if g.Branch.Name == branch && files.Same(g.Project, project) {
			return h.Team(g.ID)
		}
	}
	return nil, nil
}

// FreeID returns slug, numbered if another project has it.
func (h *Hub) FreeID(slug string) (string, error) {
	id := slug
	for n := 2; ; n++ {
		team, err := h.Team(id)
		if team == nil {
			return id, err
		}
		id = fmt.Sprintf("%s-%d", slug, n)
	}
}

// Generation returns one generation of a team, or nil.
func (h *Hub) Generation(team string, number int) (*slp.Generation, error) {
	return first(h.generations("WHERE team = ? AND number = ?", team, number))
}

// Tagged returns the generation with the tag, or nil.
func (h *Hub) Tagged(tag string) (*slp.Generation, error) {
	return first(h.generations("WHERE tag = ?", tag))
}

// Archived reports whether a generation has had the pack with this digest.
func (h *Hub) Archived(digest string) (found bool) {
	_ = h.file.get(`SELECT TRUE FROM packs WHERE digest = ?`, []any{digest}, &found)
	return found
}

// Generations returns every generation, by team and number.
func (h *Hub) Generations() ([]*slp.Generation, error) { return h.generations("ORDER BY team, number") }

// LatestGenerations returns each team's latest generation.
func (h *Hub) LatestGenerations() ([]*slp.Generation, error) {
	return h.generations("WHERE (team, number) IN (SELECT team, max(number) FROM generations GROUP BY team)")
}

// TeamsWith returns the ids of the teams that have given out ref's number.
func (h *Hub) TeamsWith(ref slp.Ref) ([]string, error) {
	isWork := ref.Kind == slp.WorkRecord
	ids, err := h.file.texts(`SELECT id FROM teams WHERE iif(?, last_work, last_decision) >= ?`, isWork, ref.Number)
	if err != nil {
		return nil, err
	}
	// A running team's numbers reach the Hub store only when its generation is saved.
	for _, team := range h.Running() {
		view := team.View()
		hasWork := isWork && int(view.LastWork) >= ref.Number
		hasDecision := ref.Kind == slp.DecisionRecord && view.LastDecision >= ref.Number
		if hasWork || hasDecision {
			ids = append(ids, view.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// lastGeneration returns the highest number that either store knows. The project store, which
// it makes if there is none, may remember generations that this Hub does not.
func (h *Hub) lastGeneration(g *slp.Generation) (int, error) {
	records, err := h.openRecords(g.StorePath, true)
	if err != nil {
		return 0, err
	}
	defer records.file.close()
	var inHub, inProject int
	err = h.file.get(`SELECT coalesce(max(number), 0) FROM generations WHERE team = ?`, []any{g.ID}, &inHub)
	if err != nil {
		return 0, err
	}
	err = records.file.get(`SELECT coalesce(max(generation), 0) FROM ledgers`, nil, &inProject)
	if err != nil {
		return 0, err
	}
	return max(inHub, inProject), nil
}

// Begin numbers and records a new generation. pack is the pack's bytes.
// The caller holds the Hub's lock, and has seen that the team does not run.
func (h *Hub) Begin(g *slp.Generation, pack []byte) (*Team, error) {
	last, err := h.lastGeneration(g)
	if err != nil {
		return nil, err
	}
	g.Number = last + 1

	earlier, err := h.Team(g.ID)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		earlier.Lock()
		defer earlier.Unlock()
		g.EarlierStops = earlier.View().UntoldStops()
	}
	err = h.file.write(func(tx *transaction) {
		tx.exec(`INSERT INTO teams (id, project, branch) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET project = excluded.project`,
			g.ID, g.Project, g.Branch.Name)
		tx.exec(`INSERT OR IGNORE INTO packs VALUES (?, ?, ?)`, g.PackDigest, g.PackVersion, pack)
		tx.exec(`INSERT INTO charters VALUES (?, ?, ?, ?, ?, ?)`, g.ID, g.Number, g.Objective, g.PackDigest, asJSON{g.Config}, string(g.Pin))
		tx.exec(`UPDATE generations SET active = 0 WHERE team = ? AND active`, g.ID)
		tx.exec(`INSERT INTO generations VALUES (?, ?, ?, 1, ?)`, g.ID, g.Number, g.Tag, asJSON{g})
	})
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		earlier.view.Store(&slp.Team{Generation: g})
	}
	return h.adopt(g), nil
}
