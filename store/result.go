package store

import "maestro/runtime/slp"

// LastReturn returns an item's latest return, or nil.
func (r *Records) LastReturn(item slp.WorkID) (*slp.Entry, error) {
	var id int
	err := r.file.get(`SELECT id FROM entries WHERE item = ? AND act = ? ORDER BY id DESC LIMIT 1`, []any{item, slp.ActReturn}, &id)
	if err != nil || id == 0 {
		return nil, err
	}
	return first(r.Entries(item, id))
}

// Result works out a generation's result from its history, for a ledger or a stop that holds none.
func (r *Records) Result(generation int) (*slp.Result, error) {
	accepted, err := r.items(`generation = ? AND standing ->> 'assignedTo' = ? AND standing ->> 'outcome' = ?
		ORDER BY (SELECT id FROM entries WHERE item = items.id AND act = ?)`, generation, slp.Lead, slp.Accepted, slp.ActAccept)
	if err != nil {
		return nil, err
	}
	var result slp.Result
	for _, item := range accepted {
		returned, err := r.LastReturn(item.ID)
		if err != nil {
			return nil, err
		}
		if returned != nil {
			result = result.After(item, returned)
		}
	}
	return &result, nil
}
