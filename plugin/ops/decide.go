package ops

import (
	"fmt"

	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Decide records a decision: a seat's in its project store, the Hub's in the Hub store.
func (s *Service) Decide(who Who, r *api.DecideRequest) (api.DecisionResult, error) {
	if who.Actor == slp.Hub {
		s.Hub.Lock()
		defer s.Hub.Unlock()
	}
	team, err := s.teamConcerned(who, r)
	if err != nil {
		return api.DecisionResult{}, err
	}
	// A decision of the Hub's may concern no team. t then stays nil, here and in the calls below.
	var t *tx
	if team != nil {
		t, err = s.begin(who, team)
		if err != nil {
			return api.DecisionResult{}, err
		}
		defer t.end()
	}
	d, err := s.decideOnce(t, who.Actor, r)
	if err != nil {
		return api.DecisionResult{}, err
	}
	result := api.DecisionResult{Decision: *d}
	passOn := s.passOn(t, d)
	if who.Team != nil {
		result.Next = passOn + t.Next(s.reader(t, who.Actor), nil)
	} else if passOn != "" {
		result.Next = passOn + slp.HubRests
	}
	return result, nil
}

// passOn has the decider tell whoever still works by the decision that d has replaced.
func (s *Service) passOn(t *tx, d *slp.Decision) string {
	if t == nil || d.Replaces == "" {
		return ""
	}
	old, err := s.decision(t, refOf(string(d.Replaces)))
	if err != nil || old.WorkID == "" || old.WorkID == d.WorkID || string(old.TeamID) != t.ID {
		return ""
	}
	item := t.Item(workID(string(old.WorkID)))
	if item == nil || !d.Actor.Outranks(item.AssignedTo) {
		return ""
	}
	return fmt.Sprintf(`%s has not been told: maestro work note %s "<what %s changes>"; then `, item.AssignedTo, item.ID.For(d.Actor, t.ID), d.ID)
}

// teamConcerned returns the caller's team, or at the Hub the one that the decision names, if any.
func (s *Service) teamConcerned(who Who, r *api.DecideRequest) (*store.Team, error) {
	team := who.Team
	replaces := refOf(r.Replaces)
	for _, ref := range []slp.Ref{refOf(r.Work), replaces} {
		if ref.Kind != slp.WorkRecord && ref.Kind != slp.DecisionRecord {
			continue
		}
		named, err := s.teamOf(who, ref)
		if err != nil {
			return nil, err
		}
		if team != nil && named != team {
			return nil, differentTeams()
		}
		team = named
	}
	if team == nil && replaces.Kind == slp.HubDecisionRecord {
		return s.runningTeamOf(replaces), nil
	}
	return team, nil
}

// runningTeamOf returns the team that a decision of the Hub's concerns, if that runs.
func (s *Service) runningTeamOf(ref slp.Ref) *store.Team {
	old, err := s.decision(nil, ref)
	if err != nil {
		return nil
	}
	team, _ := s.Hub.Team(string(old.TeamID))
	if team == nil || team.View().Stopped() {
		return nil
	}
	return team
}

func differentTeams() error {
	return invalid("--work and --replaces name different teams").Hintf("record one decision for each team")
}

// decideOnce commits the request's decision, unless it has done so before.
func (s *Service) decideOnce(t *tx, actor slp.Actor, r *api.DecideRequest) (*slp.Decision, error) {
	find := s.Hub.Decisions
	if actor != slp.Hub {
		find = t.records.Decisions
	}
	made, err := find(store.ByRequest(r.ID))
	if err != nil {
		return nil, err
	}
	if len(made) > 0 {
		return made[0], nil
	}

	d := &slp.Decision{Actor: actor, Choice: r.Choice, Why: r.Why, Request: r.ID, CreatedAt: slp.Time{Time: s.Now()}}
	item, err := s.admitDecision(t, d, r)
	if err != nil {
		return nil, err
	}
	if t == nil {
		return d, s.Hub.Decide(d)
	}
	d.TeamID = slp.Optional(t.ID)
	d.Generation = t.Number
	if actor == slp.Hub {
		s.markFollowUpDue(t.handle)
		if err := s.Hub.Decide(d); err != nil {
			return nil, err
		}
		_ = s.finishFollowUps(t) // the decision stands, and the loop tries again
		return d, nil
	}
	change := t.Change(t.now)
	change.Decide(d)
	if item != nil {
		change.Record(item, d.Entry())
	}
	return d, t.commit(change)
}

// admitDecision checks in the public order: subjects, authority, state. It gives d its scope
// and links, and returns the item that d concerns, if any.
func (s *Service) admitDecision(t *tx, d *slp.Decision, r *api.DecideRequest) (item *slp.Item, err error) {
	var old *slp.Decision
	if r.Replaces != "" {
		old, err = s.decision(t, refOf(r.Replaces))
		if err != nil {
			return nil, err
		}
	}
	if r.Work != "" {
		item, err = t.item(workID(r.Work), d.Actor)
		if err != nil {
			return nil, err
		}
		d.WorkID = slp.Optional(item.ID.String())
	}

	d.Scope, err = scopeOf(d.Actor, r.Scope)
	if err != nil {
		return nil, err
	}
	if old != nil {
		// Every team that the old decision bound must see what stands in its place.
		if old.Scope == slp.ScopeCrossTeam && r.Scope == "" {
			d.Scope = old.Scope
		} else if d.Actor == slp.Hub && item != nil && old.TeamID != "" && string(old.TeamID) != t.ID {
			return nil, differentTeams()
		}
		if old.Actor.Outranks(d.Actor) {
			return nil, forbidden("%s is a decision of %s scope, which is above yours", old.ID, old.Scope).
				Hintf(`maestro work note <id> "<why it should change>" --blocked`)
		}
	}

	if item != nil {
		_, err = t.admit(item, d.Entry())
	} else if d.Actor != slp.Hub {
		err = checkWritable(t.Generation, d.Actor)
	}
	if err != nil {
		return nil, err
	}
	if old == nil {
		return item, nil
	}
	if old.ReplacedBy != "" {
		return nil, slp.Errorf(slp.InvalidState, "%s has already been replaced by %s", old.ID, old.ReplacedBy).
			Hintf("maestro status %s", old.IDFor(d.Actor, string(old.ReplacedBy)))
	}
	d.Replaces = slp.Optional(old.IDFor(d.Actor, old.ID))
	d.TeamID = old.TeamID
	d.Generation = old.Generation
	return item, nil
}

// scopeOf returns the scope in which the actor decides. asked is the value of --scope.
func scopeOf(actor slp.Actor, asked slp.Scope) (slp.Scope, error) {
	var own slp.Scope
	switch actor {
	case slp.Lead:
		own = slp.ScopeTechnical
	case slp.Supervisor:
		own = slp.ScopeTeam
	case slp.Hub:
		own = slp.ScopeOwner
	default:
		return "", forbidden("a Peer proposes and does not decide").Hintf(`maestro work note <id> "<your proposal>" --blocked`)
	}
	if asked == "" || asked == own {
		return own, nil
	}
	if asked == slp.ScopeCrossTeam && actor == slp.Hub {
		return asked, nil
	}
	return "", forbidden("%s does not decide in %s scope", actor, asked).Hintf("leave --scope out")
}

// decision finds a decision in the store that its id names. t may be nil for one of the Hub's.
func (s *Service) decision(t *tx, ref slp.Ref) (*slp.Decision, error) {
	find := s.Hub.Decisions
	if ref.Kind == slp.DecisionRecord {
		find = t.records.Decisions
	}
	found, err := find(store.Numbered(ref.Number))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, notFound("there is no decision %s", ref)
	}
	return found[0], nil
}

// decisions lists what matches in both stores, the project's first.
func (t *tx) decisions(q store.DecisionQuery) ([]slp.Decision, error) {
	own, err := t.records.Decisions(q)
	if err != nil {
		return nil, err
	}
	hubs, err := t.hub.Decisions(q)
	if err != nil {
		return nil, err
	}
	all := []slp.Decision{}
	for _, d := range append(own, hubs...) {
		all = append(all, *d)
	}
	return all, nil
}
