package store

import (
	"sync"
	"sync/atomic"

	"maestro/runtime/slp"
)

// A Team is the handle of one team, at its latest generation. Anyone may View it. Every write
// is made under its lock, and goes to one store, since WAL is not atomic across two files.
type Team struct {
	hub  *Hub
	view atomic.Pointer[slp.Team]

	mutex   sync.Mutex
	records *Records
	fault   atomic.Pointer[slp.Error]
	damage  atomic.Pointer[damage]
}

// View returns the team as its last commit left it.
func (t *Team) View() *slp.Team { return t.view.Load() }

// Lock locks the team's stores. Nothing slow may happen while it is held.
func (t *Team) Lock() { t.mutex.Lock() }

// Unlock releases the lock. A stopped team keeps no file open.
func (t *Team) Unlock() {
	if t.View().Stopped() {
		t.closeRecords()
	}
	t.mutex.Unlock()
}

// Records returns the project store. If it had to be opened, View is read from it anew.
func (t *Team) Records() (*Records, error) {
	if t.records != nil && t.records.file.present() == nil {
		return t.records, nil
	}
	t.closeRecords()
	records, err := t.openRecords()
	if slp.Is(err, slp.StoreMissing) {
		err = t.missing()
	}
	t.fault.Store(slp.AsError(err))
	if err != nil {
		return nil, err
	}
	records.file.onCorrupt = t.noteDamage
	t.records = records
	return records, nil
}

func (t *Team) openRecords() (*Records, error) {
	g := t.View().Generation
	records, err := t.hub.openRecords(g.StorePath, false)
	if err != nil {
		return nil, err
	}
	if g.Stopped() {
		return records, nil
	}
	view, err := records.load(g)
	if err != nil {
		records.file.close()
		return nil, err
	}
	t.view.Store(view)
	return records, nil
}

func (t *Team) closeRecords() {
	if t.records != nil {
		t.records.file.close()
		t.records = nil
	}
}

// Commit writes a change, made from View after a call of Records, to the project store.
func (t *Team) Commit(c *slp.Change) error {
	if c.Empty() {
		return nil
	}
	if err := t.records.commit(c); err != nil {
		// Whether a failed commit reached the disk is only known by reading it again.
		t.closeRecords()
		return err
	}
	next := c.Team
	t.view.Store(&next)
	return nil
}

// Save writes the generation to the Hub store.
func (t *Team) Save(g *slp.Generation) error {
	next := *t.View()
	next.Generation = g
	err := t.hub.file.write(func(tx *transaction) {
		tx.exec(`UPDATE generations SET active = ?, standing = ? WHERE team = ? AND number = ?`, g.NeedsLoop(), asJSON{g}, g.ID, g.Number)
		tx.exec(`UPDATE teams SET last_work = max(last_work, ?), last_decision = max(last_decision, ?) WHERE id = ?`,
			next.LastWork, next.LastDecision, g.ID)
	})
	if err != nil {
		return err
	}
	if g.Stopped() {
		next = slp.Team{Generation: g}
	}
	t.view.Store(&next)
	return nil
}

// Edit takes the lock, and saves what edit makes of a copy of generation g, unless it returns
// false or a later generation has begun.
func (t *Team) Edit(g *slp.Generation, edit func(*slp.Generation) bool) error {
	t.Lock()
	defer t.Unlock()
	own := t.View().Clone()
	if own.Number != g.Number {
		return nil
	}
	changed := edit(own)
	if !changed {
		return nil
	}
	return t.Save(own)
}

// Change takes the lock, and commits what build adds to a change.
func (t *Team) Change(build func(*Records, *slp.Team) (*slp.Change, error)) error {
	t.Lock()
	defer t.Unlock()
	records, err := t.Records()
	if err != nil || t.View().Stopped() {
		return err
	}
	change, err := build(records, t.View())
	if err != nil || change == nil {
		return err
	}
	return t.Commit(change)
}
