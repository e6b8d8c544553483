package store

import (
	"slices"

	"maestro/runtime/slp"
)

// entryOverhead is less than any entry takes to print, beyond its texts.
const entryOverhead = 8

// A Window picks a run of an item's entries that has something to print: no take, and of the
// returns only the latest. Reading it takes time in proportion to Bytes, however long the item is.
type Window struct {
	Item slp.WorkID
	// From and To are the lowest and highest ids to consider.
	From, To int
	// Newest takes the run from the item's end, and not from From.
	Newest bool
	// Except leaves out an actor's own entries.
	Except slp.Actor
	// Bytes ends the run after the entry that passes it.
	Bytes int
}

// Window returns the entries oldest first, and whether there are more beyond them.
func (r *Records) Window(w Window) (entries []*slp.Entry, more bool, err error) {
	order := "ASC"
	if w.Newest {
		order = "DESC"
	}
	rows, err := r.file.db.Query(selectEntries+` WHERE item = ?1 AND id BETWEEN ?2 AND ?6 AND actor != ?3 AND act != ?4
		AND (act != ?5 OR id = (SELECT id FROM entries WHERE item = ?1 AND act = ?5 ORDER BY id DESC LIMIT 1))
		ORDER BY id `+order, w.Item, w.From, w.Except, slp.ActTake, slp.ActReturn, w.To)
	if err != nil {
		return nil, false, r.file.failure(err)
	}
	defer rows.Close()
	size := 0
	for rows.Next() {
		if size > w.Bytes {
			more = true
			break
		}
		e := new(slp.Entry)
		if err := rows.Scan(entryColumns(e)...); err != nil {
			return nil, false, r.file.failure(err)
		}
		entries = append(entries, e)
		size += entryOverhead + len(e.Body) + len(e.Proof) + len(e.Blocker) + len(e.Risk)
	}
	if err := rows.Err(); err != nil {
		return nil, false, r.file.failure(err)
	}
	if w.Newest {
		slices.Reverse(entries)
	}
	return entries, more, nil
}

// NoteFromAbove returns the id of the first note after an entry whose writer outranks the item's
// assignee, or zero.
func (r *Records) NoteFromAbove(item *slp.Item, after int) (id int, err error) {
	err = r.file.get(`SELECT id FROM entries WHERE item = ? AND id > ? AND act = ? AND actor IN (?, ?, ?) AND actor != ? ORDER BY id LIMIT 1`,
		[]any{item.ID, after, slp.ActNote, slp.Hub, slp.Supervisor, slp.Lead, item.AssignedTo}, &id)
	return id, err
}
