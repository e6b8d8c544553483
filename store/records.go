package store

import (
	"maestro/runtime/slp"
)

// Records is a project store. It is used under its team's lock.
type Records struct {
	file *file
	hub  *Hub
}

func (h *Hub) openRecords(path string, fresh bool) (*Records, error) {
	f, err := open(path, "project", slp.DecisionRecord, fresh)
	if err != nil {
		return nil, err
	}
	return &Records{file: f, hub: h}, nil
}

// load reads what is live in a generation.
func (r *Records) load(g *slp.Generation) (*slp.Team, error) {
	ledger, err := r.ledger(g)
	if err != nil {
		return nil, err
	}
	items, err := r.items("generation = ? AND live = 1 ORDER BY id", g.Number)
	if err != nil {
		return nil, err
	}
	notices, err := list(r.file, func(n *slp.Notice) []any { return []any{&n.ID, asJSON{n}} },
		`SELECT id, standing FROM notices WHERE generation = ? ORDER BY id`, g.Number)
	if err != nil {
		return nil, err
	}
	return &slp.Team{Generation: g, Ledger: ledger, Items: items, Notices: notices}, nil
}

// ledger reads a generation's totals. Its ids go on from the highest that either store knows.
func (r *Records) ledger(g *slp.Generation) (slp.Ledger, error) {
	var ledger, inHub slp.Ledger
	err := r.file.get(`SELECT standing FROM ledgers WHERE generation = ?`, []any{g.Number}, asJSON{&ledger})
	if err != nil {
		return slp.Ledger{}, err
	}
	err = r.file.get(`SELECT
		(SELECT coalesce(max(id), 0) FROM items),
		(SELECT coalesce(max(id), 0) FROM decisions),
		(SELECT coalesce(max(id), 0) FROM entries)`, nil, &ledger.LastWork, &ledger.LastDecision, &ledger.LastEntry)
	if err != nil {
		return slp.Ledger{}, err
	}
	err = r.hub.file.get(`SELECT last_work, last_decision FROM teams WHERE id = ?`, []any{g.ID}, &inHub.LastWork, &inHub.LastDecision)
	if err != nil {
		return slp.Ledger{}, err
	}
	if ledger.Result == nil {
		ledger.Result, err = r.Result(g.Number)
		if err != nil {
			return slp.Ledger{}, err
		}
	}
	ledger.LastWork = max(ledger.LastWork, inHub.LastWork)
	ledger.LastDecision = max(ledger.LastDecision, inHub.LastDecision)
	return ledger, nil
}

func (r *Records) commit(c *slp.Change) error {
	return r.file.write(func(tx *transaction) {
		for _, i := range c.Written {
			tx.exec(`INSERT INTO items VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET live = excluded.live, standing = excluded.standing`,
				i.ID, i.Generation, i.Summary, i.Live(), asJSON{i})
		}
		for _, e := range c.Entries {
			tx.exec(`INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?)`,
				e.ID, e.Item, e.Act, e.Actor, e.Flag, asTime{&e.At}, e.Request, e.Body, e.Proof, e.Blocker, e.Risk, asJSON{e.Snapshot}, asJSON{e.Check})
		}
		if c.Decision != nil {
			tx.addDecision(c.Decision)
		}
		for id, n := range c.Posted {
			if n == nil {
				tx.exec(`DELETE FROM notices WHERE generation = ? AND id = ?`, c.Number, id)
			} else {
				tx.exec(`REPLACE INTO notices VALUES (?, ?, ?)`, c.Number, id, asJSON{n})
			}
		}
		tx.exec(`REPLACE INTO ledgers VALUES (?, ?)`, c.Number, asJSON{c.Ledger})
	})
}

func (r *Records) items(where string, args ...any) ([]*slp.Item, error) {
	return list(r.file, func(i *slp.Item) []any { return []any{&i.ID, &i.Generation, &i.Summary, asJSON{i}} },
		`SELECT id, generation, summary, standing FROM items WHERE `+where, args...)
}

// Item returns an item of any generation, or nil. A live one comes from view.
func (r *Records) Item(view *slp.Team, id slp.WorkID) (*slp.Item, error) {
	if item := view.Item(id); item != nil {
		return item, nil
	}
	return first(r.items("id = ?", id))
}

// Items returns all of a generation's items.
func (r *Records) Items(generation int) ([]*slp.Item, error) {
	return r.items("generation = ? ORDER BY id", generation)
}

// LatestDone returns a generation's last few items that are no longer live, the latest first.
func (r *Records) LatestDone(generation, limit int) ([]*slp.Item, error) {
	return r.items("generation = ? AND live = 0 ORDER BY id DESC LIMIT ?", generation, limit)
}

// Objective returns an item's objective in full.
func (r *Records) Objective(item *slp.Item) (text string, err error) {
	err = r.file.get(`SELECT body FROM entries WHERE id = ?`, []any{item.Opened}, &text)
	return text, err
}

const selectEntries = `SELECT id, item, act, actor, flag, created_at, body, proof, blocker, risk, snapshot, checked FROM entries`

func entryColumns(e *slp.Entry) []any {
	return []any{&e.ID, &e.Item, &e.Act, &e.Actor, &e.Flag, asTime{&e.At}, &e.Body, &e.Proof, &e.Blocker, &e.Risk, asJSON{&e.Snapshot}, asJSON{&e.Check}}
}

// Entries returns an item's entries, from the one with the given id on.
func (r *Records) Entries(item slp.WorkID, from int) ([]*slp.Entry, error) {
	return list(r.file, entryColumns, selectEntries+` WHERE item = ? AND id >= ? ORDER BY id`, item, from)
}

// WrittenBy returns the item to which a request has written, or zero.
func (r *Records) WrittenBy(request string) (id slp.WorkID, err error) {
	err = r.file.get(`SELECT item FROM entries WHERE request = ?`, []any{request}, &id)
	return id, err
}
