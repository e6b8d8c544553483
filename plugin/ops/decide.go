package ops

import (
	"cmp"
	"fmt"

	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

// Decide records a decision: a seat's in its project store, the Hub's in the Hub store.
func (s *Service) Decide(who Who, r *api.Request) (result api.DecisionResult, err error) {
	if who.Actor == slp.Hub {
		s.Hub.Lock()
		defer s.Hub.Unlock()
	}
	team, err := s.teamConcerned(who, r)
	if err != nil {
		return result, err
	}
	err = s.inTurnIfAny(who, team, func(t *turn) error {
		d, err := s.decide(t, who.Actor, r)
		if err != nil {
			return err
		}
		if result.Decision = *d; who.Team != nil {
			result.Next = s.passOn(t, d) + t.Next(who.Actor, nil)
		} else if tell := s.passOn(t, d); tell != "" {
			result.Next = tell + slp.HubRests
		}
		return nil
	})
	return result, err
}

// passOn has the decider tell whoever still works by the decision that d has replaced.
func (s *Service) passOn(t *turn, d *slp.Decision) string {
	ref, err := slp.ParseRef(string(d.Replaces), "dh")
	if err != nil || t == nil {
		return ""
	}
	old, _ := s.decision(t, ref)
	if old == nil || old.WorkID == "" || old.WorkID == d.WorkID || string(old.TeamID) != t.ID {
		return ""
	}
	work, _ := slp.ParseRef(string(old.WorkID), "w")
	item := t.Item(slp.WorkID(work.Number))
	if item == nil || !d.Actor.Outranks(item.AssignedTo) {
		return ""
	}
	return fmt.Sprintf(`%s has not been told: maestro work note %s "<what %s changes>"; then `, item.AssignedTo, item.ID.For(d.Actor, t.ID), d.ID)
}

// teamConcerned returns the caller's team, or at the Hub the one that the decision names, if any.
func (s *Service) teamConcerned(who Who, r *api.Request) (*store.Team, error) {
	team := who.Team
	for _, id := range []string{r.Work, r.Replaces} {
		if ref, _ := slp.ParseRef(id, "wdh"); id != "" && ref.Kind != slp.HubDecisionRecord {
			named, err := s.teamOf(who, ref)
			if err != nil {
				return nil, err
			}
			if team != nil && named != team {
				return nil, differentTeams()
			}
			team = named
		}
	}
	if ref, err := slp.ParseRef(r.Replaces, "h"); err == nil && team == nil {
		return s.runningTeamOf(ref), nil
	}
	return team, nil
}

// runningTeamOf returns the team that a decision of the Hub's concerns, if that runs.
func (s *Service) runningTeamOf(ref slp.Ref) *store.Team {
	if old, _ := s.decision(nil, ref); old != nil {
		if team, _ := s.Hub.Team(string(old.TeamID)); team != nil && !team.View().Stopped() {
			return team
		}
	}
	return nil
}

func differentTeams() error {
	return slp.Errorf(slp.InvalidArgument, "--work and --replaces name different teams").Hintf("record one decision for each team")
}

// decide commits the request's decision, unless it has already. t is nil if no team is concerned.
func (s *Service) decide(t *turn, actor slp.Actor, r *api.Request) (*slp.Decision, error) {
	find := s.Hub.Decisions
	if actor != slp.Hub {
		find = t.records.Decisions
	}
	if made, err := find(store.ByRequest(r.ID)); len(made) > 0 || err != nil {
		return firstOf(made), err
	}
	d := &slp.Decision{Actor: actor, Choice: r.Text, Why: r.Reason, Request: r.ID, CreatedAt: slp.Time{Time: s.Now()}}
	item, err := s.admitDecision(t, d, r)
	if err != nil {
		return nil, err
	}
	if t == nil {
		return d, s.Hub.Decide(d)
	}
	if d.TeamID, d.Generation = slp.Optional(t.ID), t.Number; actor != slp.Hub {
		change := t.Change(t.now)
		if change.Decide(d); item != nil {
			change.Record(item, d.Entry())
		}
		return d, t.commit(change)
	}
	s.fallBehind(t.handle)
	if err := s.Hub.Decide(d); err != nil {
		return nil, err
	}
	if s.catchUp(t) != nil {
		s.Wake(t.handle) // the decision stands, and the loop tries again
	}
	return d, nil
}

// admitDecision checks in the public order: subjects, authority, state. It gives d its scope
// and links, and returns the item that d concerns, if any.
func (s *Service) admitDecision(t *turn, d *slp.Decision, r *api.Request) (item *slp.Item, err error) {
	var old *slp.Decision
	if ref, _ := slp.ParseRef(r.Replaces, "dh"); r.Replaces != "" {
		if old, err = s.decision(t, ref); err != nil {
			return nil, err
		}
	}
	if r.Work != "" {
		if item, err = t.itemNamed(r.Work, d.Actor); err != nil {
			return nil, err
		}
		d.WorkID = slp.Optional(item.ID.String())
	}
	if d.Scope, err = scopeOf(d.Actor, r.Scope); err != nil {
		return nil, err
	}
	// Every team that the old decision bound must see what stands in its place.
	if old != nil && old.Scope == slp.ScopeCrossTeam && r.Scope == "" {
		d.Scope = old.Scope
	} else if old != nil && item != nil && old.TeamID != "" && string(old.TeamID) != t.ID && d.Actor == slp.Hub {
		return nil, differentTeams()
	}
	if old != nil && old.Actor.Outranks(d.Actor) {
		return nil, forbidden("%s is a decision of %s scope, which is above yours", old.ID, old.Scope).
			Hintf(`maestro work note <id> "<why it should change>" --blocked`)
	}
	if item != nil {
		_, err = t.admit(item, d.Entry())
	} else if d.Actor != slp.Hub {
		err = fence(t.Generation)
	}
	if err != nil || old == nil {
		return item, err
	}
	if old.ReplacedBy != "" {
		return nil, slp.Errorf(slp.InvalidState, "%s has already been replaced by %s", old.ID, old.ReplacedBy).
			Hintf("maestro status %s", old.IDFor(d.Actor, string(old.ReplacedBy)))
	}
	d.Replaces, d.TeamID, d.Generation = slp.Optional(old.IDFor(d.Actor, old.ID)), old.TeamID, old.Generation
	return item, nil
}

func scopeOf(actor slp.Actor, asked slp.Scope) (slp.Scope, error) {
	own := map[slp.Actor]slp.Scope{slp.Lead: slp.ScopeTechnical, slp.Supervisor: slp.ScopeTeam, slp.Hub: slp.ScopeOwner}[actor]
	switch {
	case own == "":
		return "", forbidden("a Peer proposes and does not decide").Hintf(`maestro work note <id> "<your proposal>" --blocked`)
	case asked == "" || asked == own || asked == slp.ScopeCrossTeam && actor == slp.Hub:
		return cmp.Or(asked, own), nil
	}
	return "", forbidden("%s does not decide in %s scope", actor, asked).Hintf("leave --scope out")
}

// decision finds a decision in the store that its id names. t may be nil for one of the Hub's.
func (s *Service) decision(t *turn, ref slp.Ref) (*slp.Decision, error) {
	find := s.Hub.Decisions
	if ref.Kind == slp.DecisionRecord {
		find = t.records.Decisions
	}
	found, err := find(store.Numbered(ref.Number))
	if len(found) == 0 && err == nil {
		err = slp.Errorf(slp.NotFound, "there is no decision %s", ref).Hintf("maestro status --all")
	}
	return firstOf(found), err
}

func firstOf(decisions []*slp.Decision) *slp.Decision {
	if len(decisions) == 0 {
		return nil
	}
	return decisions[0]
}

// decisions lists what matches in both stores, the project's first.
func (s *Service) decisions(t *turn, q store.DecisionQuery) ([]slp.Decision, error) {
	own, ownErr := t.records.Decisions(q)
	hubs, hubErr := s.Hub.Decisions(q)
	all := []slp.Decision{}
	for _, d := range append(own, hubs...) {
		all = append(all, *d)
	}
	return all, cmp.Or(ownErr, hubErr)
}
