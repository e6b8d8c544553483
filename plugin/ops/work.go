package ops

import (
	"cmp"
	"fmt"
	"strings"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Take makes an item ACTIVE, and returns it in full.
func (s *Service) Take(who Who, r *api.Request) (record api.ItemRecord, err error) {
	err = s.write(who, r, slp.Entry{Act: slp.ActTake}, func(t *turn, item *slp.Item, repeated bool) (err error) {
		record, err = s.record(t, item)
		record.Guide = api.Guide{Repeated: repeated, Next: t.Next(who.Actor, item)}
		if who.Actor == slp.Lead && !item.AskedBy(slp.Lead) {
			record.Next = `do it, or hand out parts with maestro work add "<brief>" --to <name>; ` + record.Next
		}
		return err
	})
	return record, err
}

// Note records a note, which may ask a question or grant rework.
func (s *Service) Note(who Who, r *api.Request) (api.WorkResult, error) {
	return s.writeAndShow(who, r, slp.Entry{Act: slp.ActNote, Flag: r.Flag, Body: r.Text})
}

// Accept makes an item DONE.
func (s *Service) Accept(who Who, r *api.Request) (api.WorkResult, error) {
	return s.writeAndShow(who, r, slp.Entry{Act: slp.ActAccept, Flag: r.Flag, Body: r.Reason})
}

// Return hands an item to its reviewer, with a snapshot if its holder has a worktree.
func (s *Service) Return(who Who, r *api.Request) (api.WorkResult, error) {
	entry := slp.Entry{Act: slp.ActReturn, Body: r.Text, Proof: r.Proof, Blocker: r.Blocker, Risk: r.Risk}
	if who.Actor.Role() == slp.RolePeer {
		defer who.Team.LockTree(who.Actor)()
		ref, _ := slp.ParseRef(r.Subject, "w")
		view := who.Team.View()
		// A return that is going to be refused makes no snapshot.
		if item := view.Item(slp.WorkID(ref.Number)); item != nil && item.Worktree != "" && item.HeldBy(who.Actor) &&
			!view.Stopping() && item.UnreadFrom(r.ID) == 0 {
			snapshot, err := worktree.Of(view.Generation, who.Actor).Snapshot(s.returnOf(who, item))
			if err != nil {
				return api.WorkResult{}, err
			}
			entry.Snapshot = &snapshot
		}
	}
	return s.writeAndShow(who, r, entry)
}

func (s *Service) returnOf(who Who, item *slp.Item) worktree.Return {
	r := worktree.Return{Item: item.ID.String(), Cancelled: func(id string) (cancelled bool) {
		_ = s.onItem(who, id, func(_ *turn, other *slp.Item) error { cancelled = other.Outcome == slp.Cancelled; return nil })
		return cancelled
	}}
	for _, other := range who.Team.View().Items {
		if other.HeldBy(who.Actor) {
			r.Held = append(r.Held, other.ID.String())
		}
	}
	return r
}

func (s *Service) writeAndShow(who Who, r *api.Request, e slp.Entry) (result api.WorkResult, err error) {
	err = s.write(who, r, e, func(t *turn, item *slp.Item, repeated bool) (err error) {
		result, err = s.result(t, who, r, item)
		result.Repeated = repeated
		return err
	})
	return result, err
}

func (s *Service) result(t *turn, who Who, r *api.Request, item *slp.Item) (api.WorkResult, error) {
	view, err := s.itemView(t, item, r.Brief())
	return api.WorkResult{Work: view, Guide: api.Guide{Next: t.Next(who.Actor, nil)}}, err
}

// write appends the caller's entry to the item that the request names, and then calls show.
func (s *Service) write(who Who, r *api.Request, e slp.Entry, show func(t *turn, item *slp.Item, repeated bool) error) error {
	e.Actor, e.Request = who.Actor, r.ID
	return s.onItem(who, r.Subject, func(t *turn, item *slp.Item) error {
		if written, err := t.records.WrittenBy(r.ID); err != nil {
			return err
		} else if written != 0 {
			return show(t, item, false)
		}
		repeated, err := t.admit(item, e)
		if err != nil {
			return err
		}
		change := t.Change(t.now)
		if !repeated {
			item = change.Record(item, e)
		}
		if !repeated && e.Flag == slp.Accepted && item.AssignedTo == slp.Lead {
			returned, err := t.records.LastReturn(item.ID)
			if err != nil {
				return err
			}
			change.Result = new(change.Result.After(item, returned))
		}
		if e.Act == slp.ActTake {
			item = change.Shown(item, who.Actor, slp.Refusal{})
		}
		if err := t.commit(change); err != nil {
			return err
		}
		return show(t, item, repeated)
	})
}

// admit checks an entry in the public order: subject, authority, state.
func (t *turn) admit(item *slp.Item, e slp.Entry) (repeated bool, err error) {
	if err := cmp.Or(running(t.Generation), item.Authorize(e, t.ID), fence(t.Generation)); err != nil {
		return false, err
	}
	if item.Generation != t.Number {
		return false, slp.Errorf(slp.InvalidState, "%s belongs to generation %d, which has stopped", item.ID.For(e.Actor, t.ID), item.Generation).
			Hintf("maestro status")
	}
	if e.Act == slp.ActReturn && item.State == slp.Returned && !item.Granted {
		if same, err := sameReturn(t.records, item, e); same || err != nil {
			return same, err
		}
	}
	if repeated, err = item.Admit(e); err != nil || e.Act != slp.ActReturn {
		return repeated, err
	}
	return false, t.refuseUnread(item, e)
}

func sameReturn(records *store.Records, item *slp.Item, e slp.Entry) (bool, error) {
	since, err := records.Entries(item.ID, item.Moved)
	if err != nil {
		return false, err
	}
	last := since[0]
	return last.Body == e.Body && last.Proof == e.Proof && last.Blocker == e.Blocker && last.Risk == e.Risk, nil
}

// refuseUnread stops a return once, to print what the holder has not been shown.
func (t *turn) refuseUnread(item *slp.Item, e slp.Entry) error {
	from := item.UnreadFrom(e.Request)
	if from == 0 {
		return nil
	}
	// The refusal ends the holder's waiting notices, so it prints what they point at too.
	for _, n := range t.Notices {
		if n.Item == item.ID && n.To == e.Actor && n.Kind == slp.News {
			from = min(from, n.Entry)
		}
	}
	entries, err := t.records.Entries(item.ID, from)
	if err != nil {
		return err
	}
	var unread strings.Builder
	for _, entry := range entries {
		switch {
		case !entry.Actor.Outranks(e.Actor):
		case entry.Act == slp.ActNote:
			fmt.Fprintf(&unread, "\nnote from %s: %s", entry.Actor, entry.Body)
		case entry.Act == slp.ActDecide:
			fmt.Fprintf(&unread, "\ndecided by %s: %s\nwhy: %s", entry.Actor, entry.Body, entry.Proof)
		}
	}
	change := t.Change(t.now)
	change.Shown(item, e.Actor, slp.Refusal{Request: e.Request, From: from})
	return cmp.Or(t.commit(change), error(slp.Errorf(slp.UnreadNote, "%s was not returned, since you have not read this:%s", item.ID, unread.String()).
		Hintf(`honour it, then: maestro work return %s "<result>" --proof "<what you ran and saw>"`, item.ID)))
}
