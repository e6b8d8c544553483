package ops

import (
	"time"

	"maestro/runtime/slp"
	"maestro/store"
)

// A tx is an operation's hold on its team's lock. It embeds the team as the latest commit left it.
// Nothing slow, such as git, may run while one is open.
type tx struct {
	*slp.Team
	handle  *store.Team
	records *store.Records
	hub     *store.Hub
	now     time.Time
	// files is the stamp of the team's folder, if the operation took one before it began.
	files string
}

// begin locks the team for the caller. Unless it fails, the caller must call end.
func (s *Service) begin(who Who, team *store.Team) (*tx, error) {
	team.Lock()
	opened := false
	defer func() {
		if !opened {
			team.Unlock()
		}
	}()
	if who.Team == team && !who.stillSeated() {
		return nil, slp.Errorf(slp.RoleUnproven, "this launch of %s has just ended", who.Actor).Hintf("end your turn")
	}
	records, err := team.Records()
	if err != nil {
		return nil, err
	}
	t := &tx{Team: team.View(), handle: team, records: records, hub: s.Hub, now: s.Now()}
	if err := s.finishFollowUps(t); err != nil {
		return nil, err
	}
	opened = true
	return t, nil
}

// beginFor locks the team that holds the record which id names.
func (s *Service) beginFor(who Who, id string) (*tx, error) {
	team, err := s.teamOf(who, refOf(id))
	if err != nil {
		return nil, err
	}
	return s.begin(who, team)
}

// end releases the lock. Whatever was committed stays.
func (t *tx) end() { t.handle.Unlock() }

// commit writes a change to the project store.
func (t *tx) commit(c *slp.Change) error {
	err := t.handle.Commit(c)
	t.Team = t.handle.View()
	return err
}

// save writes the generation to the Hub store.
func (t *tx) save(g *slp.Generation) error {
	err := t.handle.Save(g)
	t.Team = t.handle.View()
	return err
}

// item returns an item of any of the team's generations.
func (t *tx) item(id slp.WorkID, reader slp.Actor) (*slp.Item, error) {
	item, err := t.records.Item(t.Team, id)
	if err != nil {
		return nil, err
	}
	if item == nil {
		return nil, notFound("there is no item %s", id.For(reader, t.ID))
	}
	return item, nil
}
