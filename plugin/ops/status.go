package ops

import (
	"cmp"
	"slices"

	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// briefItems is how many items plain status lists for a seat, within its budget of 1,600 characters.
const briefItems = 5

// Status answers with a api.Status, or for an id with a api.ItemRecord or api.DecisionResult.
func (s *Service) Status(who Who, r *api.Request) (any, error) {
	ref, _ := slp.ParseRef(r.Subject, "wdh")
	switch {
	case ref.Kind == slp.WorkRecord:
		return s.itemStatus(who, r.Subject)
	case r.Subject != "":
		return s.decisionStatus(who, ref)
	case who.Team != nil:
		return s.seatStatus(who, r)
	case r.Ready != "":
		return nil, slp.Errorf(slp.InvalidArgument, "only a seat answers a ready challenge").Hintf("maestro status")
	}
	return s.hubStatus(r)
}

func (s *Service) hubStatus(r *api.Request) (api.Status, error) {
	status := api.Status{Teams: []api.TeamView{}}
	for _, team := range s.Hub.Running() {
		if s.Behind(team) {
			_ = s.CatchUp(team) // a store's fault stands among the needs
		}
		status.Teams = append(status.Teams, s.TeamView(team, r.Brief()))
	}
	if !r.All {
		return status, nil
	}
	all, err := s.Hub.Generations()
	for _, g := range all {
		if g.Stopped() {
			status.Teams = append(status.Teams, s.pastView(g, r.Brief()))
		}
	}
	decisions, decisionsErr := s.Hub.Decisions(store.Every())
	status.Decisions = []slp.Decision{}
	for _, d := range decisions {
		if d.ReplacedBy == "" {
			status.Decisions = append(status.Decisions, *d)
		}
	}
	return status, cmp.Or(err, decisionsErr)
}

func (s *Service) seatStatus(who Who, r *api.Request) (status api.Status, err error) {
	err = s.inTurn(who, who.Team, func(t *turn) (err error) {
		if r.Ready != "" {
			if err := t.answerChallenge(who.Actor, r.Ready); err != nil {
				return err
			}
		}
		team := s.TeamView(who.Team, r.Brief())
		status = api.Status{Team: &team, Work: []api.ItemView{}, Guide: api.Guide{Next: t.Next(who.Actor, nil)}}
		status.Role = &team.Roles[slices.IndexFunc(team.Roles, func(role api.RoleView) bool { return role.Name == who.Actor })]
		items := t.Items
		if r.All {
			if items, err = t.records.Items(t.Number); err != nil {
				return err
			}
			if status.Decisions, err = s.decisions(t, store.BindingOn(t.ID)); err != nil {
				return err
			}
			status.Decisions = slices.DeleteFunc(status.Decisions, func(d slp.Decision) bool { return d.ReplacedBy != "" })
		}
		items = slices.DeleteFunc(slices.Clone(items), func(i *slp.Item) bool { return !i.VisibleTo(who.Actor) })
		if r.Brief() && !r.All {
			items, status.More = mostPressing(items, who.Actor), max(len(items)-briefItems, 0)
		}
		for _, item := range items {
			view, err := s.itemView(t, item, r.Brief())
			if err != nil {
				return err
			}
			status.Work = append(status.Work, view)
		}
		return nil
	})
	return status, err
}

// mostPressing picks what the seat holds, then what it owes, then the rest.
func mostPressing(items []*slp.Item, seat slp.Actor) []*slp.Item {
	var held, owed, rest []*slp.Item
	for _, item := range items {
		if _, owes := slp.FirstDebt(seat, item); owes {
			owed = append(owed, item)
		} else if item.HeldBy(seat) {
			held = append(held, item)
		} else {
			rest = append(rest, item)
		}
	}
	return slices.Concat(held, owed, rest)[:min(len(items), briefItems)]
}

func (t *turn) answerChallenge(name slp.Actor, answer string) error {
	g := t.Clone()
	seat := g.Seat(name)
	if answer != seat.Challenge {
		return slp.Errorf(slp.InvalidArgument, "that is not this launch's ready challenge").
			Hintf("maestro status --ready <the last word of the latest prompt that began: slp team %s>", t.ID)
	}
	if !seat.Launching() {
		return nil
	}
	seat.Become(slp.Ready, "", slp.Time{Time: t.now})
	seat.Failures, seat.Quits = 0, 0
	return t.save(g)
}

func (s *Service) itemStatus(who Who, id string) (record api.ItemRecord, err error) {
	err = s.onItem(who, id, func(t *turn, item *slp.Item) (err error) {
		if err := item.Authorize(slp.Entry{Actor: who.Actor}, t.ID); err != nil {
			return err
		}
		if record, err = s.record(t, item); err != nil {
			return err
		}
		if item.Generation != t.Number || t.Stopping() {
			record.Next = "maestro status"
			return nil
		}
		change := t.Change(t.now)
		item = change.Shown(item, who.Actor, slp.Refusal{})
		record.Next = change.Next(who.Actor, item)
		_ = t.commit(change) // a full disk must not keep anybody from reading
		return nil
	})
	return record, err
}

func (s *Service) decisionStatus(who Who, ref slp.Ref) (result api.DecisionResult, err error) {
	team := who.Team
	if ref.Kind == slp.DecisionRecord {
		if team, err = s.teamOf(who, ref); err != nil {
			return result, err
		}
	}
	err = s.inTurnIfAny(who, team, func(t *turn) error {
		d, err := s.decision(t, ref)
		if err != nil {
			return err
		}
		if result.Decision, result.Next = *d, "maestro status"; who.Team != nil {
			result.Next = t.Next(who.Actor, nil)
		}
		return nil
	})
	return result, err
}
