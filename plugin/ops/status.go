package ops

import (
	"slices"

	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// briefItems is how many items plain status lists for a seat, within its budget of 1,600 characters.
const briefItems = 5

// Status shows an item or a decision in full, or with no id an overview for the caller.
func (s *Service) Status(who Who, r *api.StatusRequest, observed Observed) (api.StatusResult, error) {
	var result api.StatusResult
	var err error
	switch {
	case r.From != "" && !r.WantsShortReply():
		err = invalid("--from does not go with --json, which prints it all").Hintf("leave one of them out")
	case refOf(r.Record).Kind == slp.WorkRecord:
		result.Item, err = s.itemStatus(who, r)
	case r.Record != "":
		result.Decision, err = s.decisionStatus(who, r.Record)
	case who.Team != nil:
		result.Overview, err = s.seatStatus(who, r, observed)
	default:
		result.Overview, err = s.hubStatus(r, observed)
	}
	return result, err
}

func (s *Service) hubStatus(r *api.StatusRequest, observed Observed) (*api.Status, error) {
	if r.Ready != "" {
		return nil, invalid("only a seat answers a ready challenge").Hintf("maestro status")
	}
	status := &api.Status{Teams: []api.TeamView{}}
	for _, team := range s.Hub.Running() {
		if s.FollowUpDue(team) {
			_ = s.FinishFollowUps(team) // a store's fault stands among the needs
		}
		view := s.TeamView(team, observed, r.WantsShortReply())
		view.Warnings = profiles.TrustWarnings(team.View().Generation)
		status.Teams = append(status.Teams, view)
	}
	if !r.All {
		return status, nil
	}
	generations, err := s.Hub.Generations()
	if err != nil {
		return nil, err
	}
	for _, g := range generations {
		if g.Stopped() {
			status.Teams = append(status.Teams, s.pastView(g, r.WantsShortReply()))
		}
	}
	decisions, err := s.Hub.Decisions(store.Every())
	if err != nil {
		return nil, err
	}
	status.Decisions = []slp.Decision{}
	for _, d := range decisions {
		if d.ReplacedBy == "" {
			status.Decisions = append(status.Decisions, *d)
		}
	}
	return status, nil
}

func (s *Service) seatStatus(who Who, r *api.StatusRequest, observed Observed) (*api.Status, error) {
	t, err := s.begin(who, who.Team)
	if err != nil {
		return nil, err
	}
	defer t.end()
	if r.Ready != "" {
		if err := t.answerChallenge(who.Actor, r.Ready); err != nil {
			return nil, err
		}
	}
	team := s.TeamView(who.Team, observed, r.WantsShortReply())
	own := slices.IndexFunc(team.Roles, func(role api.RoleView) bool { return role.Name == who.Actor })
	status := &api.Status{Team: &team, Role: &team.Roles[own], Work: []api.ItemView{}}
	status.Next = t.Next(s.reader(t, who.Actor), nil)

	items := slices.Clone(t.Items)
	if r.All {
		items, err = t.records.Items(t.Number)
		if err != nil {
			return nil, err
		}
		decisions, err := t.decisions(store.BindingOn(t.ID))
		if err != nil {
			return nil, err
		}
		status.Decisions = slices.DeleteFunc(decisions, func(d slp.Decision) bool { return d.ReplacedBy != "" })
		status.Earlier, err = s.earlierWork(t)
		if err != nil {
			return nil, err
		}
	}
	items = slices.DeleteFunc(items, func(i *slp.Item) bool { return !i.Concerns(who.Actor) })
	if r.WantsShortReply() && !r.All {
		status.More = max(len(items)-briefItems, 0)
		items = mostPressing(items, who.Actor)
	}
	for _, item := range items {
		view, err := s.itemView(t, item, r.WantsShortReply())
		if err != nil {
			return nil, err
		}
		status.Work = append(status.Work, view)
	}
	return status, nil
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

func (t *tx) answerChallenge(name slp.Actor, answer string) error {
	g := t.Clone()
	seat := g.Seat(name)
	if answer != seat.Challenge {
		return slp.Errorf(slp.InvalidArgument, "that is not this launch's ready challenge").
			Hintf("maestro status --ready <the last word of the latest prompt that began: slp team %s>", t.ID)
	}
	if !seat.Apply(slp.SeatAnswered, slp.Trouble{}, slp.Time{Time: t.now}) {
		return nil
	}
	return t.save(g)
}

// itemStatus returns an item, and records how much of it the caller has been shown.
func (s *Service) itemStatus(who Who, r *api.StatusRequest) (*api.ItemRecord, error) {
	files := s.filesUnderReview(who, r.Record)
	t, err := s.beginFor(who, r.Record)
	if err != nil {
		return nil, err
	}
	defer t.end()
	t.files = files
	item, err := t.item(workID(r.Record), who.Actor)
	if err != nil {
		return nil, err
	}
	wanted := reading{item: item, reader: who.Actor, room: MaxBytesFor(who, r.Head())}
	if r.From != "" {
		place, _ := api.ParsePlace(r.From)
		wanted.from = &place
	}
	record, err := s.read(t, r.Head(), wanted)
	return &record, err
}

func (s *Service) decisionStatus(who Who, id string) (*api.DecisionResult, error) {
	ref := refOf(id)
	// The Hub reads its own decisions with no team, and t then stays nil.
	var t *tx
	if who.Team != nil || ref.Kind == slp.DecisionRecord {
		var err error
		t, err = s.beginFor(who, id)
		if err != nil {
			return nil, err
		}
		defer t.end()
	}
	d, err := s.decision(t, ref)
	if err != nil {
		return nil, err
	}
	next := "maestro status"
	if who.Team != nil {
		next = t.Next(s.reader(t, who.Actor), nil)
	}
	return &api.DecisionResult{Decision: *d, Guide: api.Guide{Next: next}}, nil
}
