package ops

import (
	"slices"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// briefView shows an item of generation g, its objective shortened.
func briefView(g *slp.Generation, item *slp.Item) api.ItemView {
	view := api.ItemView{
		ID:                item.ID.String(),
		TeamID:            g.ID,
		Generation:        item.Generation,
		State:             item.State,
		Objective:         item.Summary,
		CreatedBy:         item.CreatedBy,
		CreatedAt:         item.CreatedAt,
		AssignedTo:        item.AssignedTo,
		ReturnRevision:    item.Revision,
		Waiting:           item.Waiting,
		Worktree:          item.Worktree,
		ReworkGranted:     item.Granted,
		Blocked:           len(item.Questions) > 0,
		AcceptanceOutcome: slp.Optional(item.Outcome),
	}
	if view.Blocked {
		view.AskedBy = slp.Optional(item.Questions[len(item.Questions)-1].By)
	}
	if item.State == slp.Active {
		view.Owner = slp.Optional(item.AssignedTo)
	}
	if g.Stop.Emergency && item.State != slp.Done {
		view.AbandonedAt = g.Stop.BegunAt
		view.AbandonedBy = slp.Optional(g.Stop.By)
		view.AbandonmentReason = slp.Optional(g.Stop.Reason)
	}
	return view
}

// itemView shows an item of any of the team's generations.
func (s *Service) itemView(t *tx, item *slp.Item, brief bool) (api.ItemView, error) {
	g := t.Generation
	// Only an unfinished item can have been abandoned, which its own generation records.
	if item.Generation != g.Number && item.State != slp.Done {
		own, err := s.Hub.Generation(g.ID, item.Generation)
		if err != nil {
			return api.ItemView{}, err
		}
		if own == nil {
			own = &slp.Generation{ID: t.ID} // the project store is older than this Hub
		}
		g = own
	}
	view := briefView(g, item)
	if brief {
		return view, nil
	}
	objective, err := t.records.Objective(item)
	if err != nil {
		return api.ItemView{}, err
	}
	view.Objective = objective
	return view, nil
}

// itemRecord returns an item in full. Its history is in the order of the entries' ids, whatever the clock said.
func (s *Service) itemRecord(t *tx, item *slp.Item) (api.ItemRecord, error) {
	view, err := s.itemView(t, item, true)
	if err != nil {
		return api.ItemRecord{}, err
	}
	entries, err := t.records.Entries(item.ID, 0)
	if err != nil {
		return api.ItemRecord{}, err
	}
	record := api.ItemRecord{Work: view, Notes: []api.NoteView{}, Returns: []api.ReturnView{}, Decisions: []slp.Decision{}}
	record.Work.Objective = entries[0].Body
	history, unplaced, err := t.history(item, entries)
	if err != nil {
		return api.ItemRecord{}, err
	}
	// A decision of the Hub's has no entry if the project store was put back from an older backup.
	for _, d := range unplaced {
		history = append(history, api.Event{Decision: &d})
	}
	record.History = history
	for _, event := range history {
		switch {
		case event.Note != nil:
			record.Notes = append(record.Notes, *event.Note)
		case event.Return != nil:
			record.Returns = append(record.Returns, *event.Return)
		case event.Decision != nil:
			record.Decisions = append(record.Decisions, *event.Decision)
		case event.Acceptance != nil:
			record.Acceptance = event.Acceptance
		}
	}
	return record, nil
}

// history turns some of an item's entries into events. unplaced are its decisions that are not among them.
func (t *tx) history(item *slp.Item, entries []*slp.Entry) (history []api.Event, unplaced []slp.Decision, err error) {
	if slices.ContainsFunc(entries, func(e *slp.Entry) bool { return e.Act == slp.ActDecide }) {
		unplaced, err = t.decisions(store.LinkedTo(t.ID, item.ID))
		if err != nil {
			return nil, nil, err
		}
	}
	returns := 0
	for _, e := range entries {
		event := api.Event{Entry: e.ID}
		switch e.Act {
		case slp.ActNote:
			event.Note = &api.NoteView{Actor: e.Actor, Body: e.Body, Flag: slp.Optional(e.Flag), CreatedAt: e.At, Answers: item.AnsweredBy(e.ID)}
			if e.Flag == slp.Blocked {
				event.Note.Question = e.ID
			}
		case slp.ActReturn:
			returns++
			event.Return = new(returnView(e, returns))
			event.Return.Worktree = item.Worktree
			event.Return.Snapshot = worktree.Of(t.Generation).Current(e.Snapshot)
			event.Return.Check = t.checkOf(e)
		case slp.ActAccept:
			event.Acceptance = &api.AcceptanceView{Actor: e.Actor, Outcome: e.Flag, Reason: slp.Optional(e.Body), CreatedAt: e.At}
			if e.Snapshot != nil {
				event.Acceptance.Merge = e.Snapshot.Merge
			}
		case slp.ActDecide:
			at := slices.IndexFunc(unplaced, func(d slp.Decision) bool { return d.Actor == e.Actor && d.Choice == e.Body && d.Why == e.Proof })
			if at < 0 {
				continue
			}
			event.Decision = new(unplaced[at])
			unplaced = slices.Delete(unplaced, at, at+1)
		default:
			continue
		}
		history = append(history, event)
	}
	return history, unplaced, nil
}

func returnView(e *slp.Entry, revision int) api.ReturnView {
	return api.ReturnView{
		Revision:  revision,
		Actor:     e.Actor,
		Body:      e.Body,
		Proof:     slp.Optional(e.Proof),
		Blocker:   slp.Optional(e.Blocker),
		Risk:      slp.Optional(e.Risk),
		CreatedAt: e.At,
		Snapshot:  e.Snapshot,
	}
}

// earlierWork returns the Lead's items of the last generation, each with its result.
func (s *Service) earlierWork(t *tx) ([]api.EarlierWork, error) {
	items, err := t.records.Items(t.Number - 1)
	if err != nil {
		return nil, err
	}
	var earlier []api.EarlierWork
	for _, item := range items {
		if item.AssignedTo != slp.Lead {
			continue
		}
		view, err := s.itemView(t, item, true)
		if err != nil {
			return nil, err
		}
		returned, err := t.records.LastReturn(item.ID)
		if err != nil {
			return nil, err
		}
		work := api.EarlierWork{Work: view}
		if returned != nil {
			work.Result = slp.Optional(slp.Shorten(returned.Body, 2*slp.SummaryLength))
		}
		earlier = append(earlier, work)
	}
	return earlier, nil
}
