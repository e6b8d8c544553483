package ops

import (
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// take makes an item ACTIVE, and returns it in full.
func (s *Service) take(who Who, r *api.TakeRequest) (api.ItemRecord, error) {
	t, err := s.beginFor(who, r.Item)
	if err != nil {
		return api.ItemRecord{}, err
	}
	defer t.end()
	item, repeated, err := t.write(workID(r.Item), slp.Entry{Act: slp.ActTake, Actor: who.Actor, Request: r.ID})
	if err != nil {
		return api.ItemRecord{}, err
	}
	// What a notice has just brought is not printed again, unless a repeated take asks for it.
	wanted := s.whatIsNew(t, item, who.Actor, MaxBytesFor(who, r.Head()))
	if repeated || wanted.after == 0 {
		wanted = reading{item: item, reader: who.Actor, room: wanted.room}
	}
	record, err := s.read(t, r.Head(), wanted)
	if err != nil {
		return api.ItemRecord{}, err
	}
	if record.Excerpt != nil && wanted.knowsObjective() {
		*record.Excerpt = show.Objective(item.Summary) + *record.Excerpt
	}
	record.Repeated = repeated
	record.SharedWith = t.SharingFolder(item)
	if who.Actor == slp.Lead && !item.AskedBy(slp.Lead) && record.Next == t.Next(s.reader(t, who.Actor), item) {
		record.Next = `do it, or hand out parts with maestro work add "<brief>" --to <name>; ` + record.Next
	}
	return record, nil
}

// Note records a note, which may ask a question or grant rework.
func (s *Service) Note(who Who, r *api.NoteRequest) (api.WorkResult, error) {
	return s.writeEntry(who, r.Head(), r.Item, slp.Entry{Act: slp.ActNote, Flag: r.Flag, Body: r.Text, Answers: r.Answers})
}

// handIn writes a return, with a snapshot if its holder has a worktree.
func (s *Service) handIn(who Who, r *api.ReturnRequest, entry slp.Entry, order *slp.CheckOrder) (api.WorkResult, error) {
	entry.Request = r.ID
	tree, err := s.beginTreeTx(who, r.Item, entry)
	defer tree.end()
	if err != nil {
		return api.WorkResult{}, err
	}
	if order != nil && entry.Check == nil {
		if err := tree.catchUp(order); err != nil {
			return api.WorkResult{}, err
		}
	}
	entry.Snapshot, err = s.snapshotOnce(tree, entry, order)
	if err != nil {
		return api.WorkResult{}, err
	}
	if err := refuseRepositories(r.Item, entry); err != nil {
		return api.WorkResult{}, err
	}
	return s.writeEntry(who, r.Head(), r.Item, entry)
}

// writeEntry appends the caller's entry to the item that id names, and returns the item as it then stands.
func (s *Service) writeEntry(who Who, r *api.Header, id string, e slp.Entry) (api.WorkResult, error) {
	e.Actor = who.Actor
	e.Request = r.ID
	t, err := s.beginFor(who, id)
	if err != nil {
		return api.WorkResult{}, err
	}
	defer t.end()
	answered := answeredBy(e, t.Item(workID(id)))
	item, repeated, err := t.write(workID(id), e)
	if err != nil {
		return api.WorkResult{}, err
	}
	result, err := s.workResult(t, who, item, r.WantsShortReply())
	if err != nil {
		return api.WorkResult{}, err
	}
	result.Repeated = repeated
	result.Answered = answered
	err = treeResult(t, item, e.Act, &result)
	return result, err
}

func (s *Service) workResult(t *tx, who Who, item *slp.Item, brief bool) (api.WorkResult, error) {
	view, err := s.itemView(t, item, brief)
	if err != nil {
		return api.WorkResult{}, err
	}
	return api.WorkResult{Work: view, Guide: api.Guide{Next: t.Next(s.reader(t, who.Actor), nil)}}, nil
}

// write checks an entry and commits it, unless its request has done so before. repeated says
// that another request had already had the same effect.
func (t *tx) write(id slp.WorkID, e slp.Entry) (item *slp.Item, repeated bool, err error) {
	item, err = t.item(id, e.Actor)
	if err != nil {
		return nil, false, err
	}
	written, err := t.records.WrittenBy(e.Request)
	if err != nil {
		return nil, false, err
	}
	if written != 0 {
		return item, false, nil
	}
	repeated, err = t.admit(item, e)
	if err != nil {
		return nil, false, err
	}

	if repeated {
		return item, true, nil
	}
	if err := t.admitCheck(item, e); err != nil {
		return nil, false, err
	}
	change := t.Change(t.now)
	// The result comes first, since the Hub's notice tells of it.
	if e.Flag == slp.Accepted && item.AssignedTo == slp.Lead {
		returned, err := t.records.LastReturn(item.ID)
		if err != nil {
			return nil, false, err
		}
		change.Result = new(change.Result.After(item, returned))
	}
	item = change.Record(item, namingItsQuestion(e, item))
	return item, false, t.commit(change)
}

// admit checks an entry in the public order: subject, authority, state.
func (t *tx) admit(item *slp.Item, e slp.Entry) (repeated bool, err error) {
	if err := checkRunning(t.Generation); err != nil {
		return false, err
	}
	if err := item.Authorize(e, t.ID); err != nil {
		return false, err
	}
	if err := checkWritable(t.Generation, e.Actor); err != nil {
		return false, err
	}
	if item.Generation != t.Number {
		return false, slp.Errorf(slp.InvalidState, "%s belongs to generation %d, which has stopped", item.ID.For(e.Actor, t.ID), item.Generation).
			Hintf("maestro status")
	}
	if err := checkAnswer(item, e, t.ID); err != nil {
		return false, err
	}
	if e.Act == slp.ActReturn {
		return t.admitReturn(item, e)
	}
	repeated, err = item.Admit(e)
	if e.Flag == slp.Accepted && !repeated && err == nil {
		return false, t.checkHubHeard(item, e.Actor)
	}
	return repeated, err
}

func (t *tx) admitReturn(item *slp.Item, e slp.Entry) (repeated bool, err error) {
	if item.State == slp.Returned && !item.Granted {
		last, err := t.records.LastReturn(item.ID)
		if err != nil {
			return false, err
		}
		if last.Body == e.Body && last.Proof == e.Proof && last.Blocker == e.Blocker && last.Risk == e.Risk {
			return true, nil
		}
	}
	if _, err := item.Admit(e); err != nil {
		return false, err
	}
	return false, t.refuseUnread(item, e)
}
