package ops

import (
	"cmp"

	"maestro/runtime/slp"
	"maestro/store"
)

// Decide records a decision: a seat's in its project store, the Hub's in the Hub store.
func (s *Service) Decide(who Who, r *slp.Request) (result slp.DecisionResult, err error) {
	d := &slp.Decision{Actor: who.Actor, Choice: r.Text, Why: r.Reason, Request: r.ID}
	if d.Scope, err = scopeOf(who.Actor, r.Scope); err != nil {
		return result, err
	}
	if who.Actor == slp.Hub {
		d, err = s.decideAtHub(who, r, d)
	} else {
		err = s.inTurn(who, who.Team, func(t *turn) (err error) {
			d, err = s.decideInTeam(t, r, d)
			result.Next = t.Next(who.Actor, nil)
			return err
		})
	}
	if err == nil {
		result.Decision = *d
	}
	return result, err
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

func (s *Service) decideInTeam(t *turn, r *slp.Request, d *slp.Decision) (*slp.Decision, error) {
	if made, err := t.records.Decisions(store.ByRequest(r.ID)); len(made) > 0 || err != nil {
		return firstOf(made), err
	}
	who := Who{Actor: d.Actor, Team: t.handle}
	for _, id := range []string{r.Work, r.Replaces} {
		if ref, _ := slp.ParseRef(id, "wdh"); ref.Team != "" {
			if _, err := s.teamOf(who, ref); err != nil {
				return nil, err
			}
		}
	}
	item, err := t.link(d, r.Work)
	if err = cmp.Or(err, s.replace(t, d, r.Replaces), fence(t.Generation)); err != nil {
		return nil, err
	}
	d.TeamID, d.Generation, d.CreatedAt = slp.Optional(t.ID), t.Number, slp.Time{Time: t.now}
	change := t.Change(t.now)
	if change.Decide(d); item != nil {
		change.Record(item, d.Entry())
	}
	return d, t.commit(change)
}

func (s *Service) decideAtHub(who Who, r *slp.Request, d *slp.Decision) (*slp.Decision, error) {
	s.Hub.Lock()
	defer s.Hub.Unlock()
	if made, err := s.Hub.Decisions(store.ByRequest(r.ID)); len(made) > 0 || err != nil {
		return firstOf(made), err
	}
	var team *store.Team
	for _, id := range []string{r.Work, r.Replaces} {
		if ref, _ := slp.ParseRef(id, "wdh"); id != "" && ref.Kind != slp.HubDecisionRecord {
			named, err := s.teamOf(who, ref)
			if err != nil {
				return nil, err
			}
			if team != nil && named != team {
				return nil, slp.Errorf(slp.InvalidArgument, "--work and --replaces name different teams").Hintf("record one decision for each team")
			}
			team = named
		}
	}
	d.CreatedAt = slp.Time{Time: s.Now()}
	if team == nil {
		if err := s.replace(nil, d, r.Replaces); err != nil {
			return nil, err
		}
		return d, s.Hub.Decide(d)
	}
	return d, s.inTurn(who, team, func(t *turn) error {
		if _, err := t.link(d, r.Work); err != nil {
			return err
		}
		if err := s.replace(t, d, r.Replaces); err != nil {
			return err
		}
		if d.TeamID = slp.Optional(t.ID); !t.Stopped() {
			d.Generation = t.Number
		}
		s.behind(team)
		if err := s.Hub.Decide(d); err != nil {
			return err
		}
		_ = s.catchUp(t) // the decision stands either way, and the loop tries again
		s.Wake(team)
		return nil
	})
}

// link ties the decision to the item that id names, if it names one.
func (t *turn) link(d *slp.Decision, id string) (item *slp.Item, err error) {
	if id == "" {
		return item, nil
	}
	ref, _ := slp.ParseRef(id, "w")
	if item, err = t.item(slp.WorkID(ref.Number), d.Actor); err != nil {
		return nil, err
	}
	d.WorkID = slp.Optional(item.ID.String())
	_, err = t.admit(item, d.Entry())
	return item, err
}

// replace has the decision replace the one that id names, if it names one.
func (s *Service) replace(t *turn, d *slp.Decision, id string) error {
	if id == "" {
		return nil
	}
	ref, _ := slp.ParseRef(id, "dh")
	old, err := s.decision(t, ref)
	switch {
	case err != nil:
		return err
	case old.Actor.Outranks(d.Actor):
		return forbidden("%s is a decision of %s scope, which is above yours", old.ID, old.Scope).
			Hintf(`maestro work note <id> "<why it should change>" --blocked`)
	case old.ReplacedBy != "":
		return slp.Errorf(slp.InvalidState, "%s has already been replaced by %s", old.ID, old.ReplacedBy).Hintf("maestro status %s", old.ReplacedBy)
	}
	if d.Replaces = slp.Optional(old.ID); d.Actor == slp.Hub && old.Actor != slp.Hub {
		d.Replaces = old.TeamID + ":" + d.Replaces
	}
	return nil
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
