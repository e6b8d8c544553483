package ops

import (
	"cmp"
	"strings"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// Add makes an OPEN item. If its Peer has no seat yet, the team's loop then opens one.
func (s *Service) Add(who Who, r *api.AddRequest) (api.WorkResult, error) {
	if who.Actor != slp.Lead && who.Actor != slp.Supervisor {
		return api.WorkResult{}, forbidden("only the Team Supervisor and the Lead add work").
			Hintf(`ask for it: maestro work note <id> "<what is needed>"`)
	}
	// A refusal is given only further down, since this request may have been committed before.
	spec, refusal := itemSpec(who.Team.View().Generation, who.Actor, r)
	tree := worktree.Of(who.Team.View().Generation).Tree(spec.AssignedTo)
	if refusal == nil && (r.Worktree || spec.Worktree != "") {
		unlock := tree.Lock()
		defer unlock()
		cwd, err := beginTree(who, r, tree)
		if err != nil {
			return api.WorkResult{}, err
		}
		spec.Worktree = cwd
	}

	t, err := s.begin(who, who.Team)
	if err != nil {
		return api.WorkResult{}, err
	}
	defer t.end()
	id, err := t.records.WrittenBy(r.ID)
	if err != nil {
		return api.WorkResult{}, err
	}
	if id == 0 {
		if refusal != nil {
			return api.WorkResult{}, refusal
		}
		id, err = s.commitAdd(t, who, r, spec.Worktree)
		if err != nil {
			return api.WorkResult{}, err
		}
	}
	item, err := t.item(id, who.Actor)
	if err != nil {
		return api.WorkResult{}, err
	}
	if item.Worktree != "" && !item.Waiting {
		_ = tree.Claim(item.ID) // if it fails, the take makes the worktree anew
	}
	return s.workResult(t, who, item, r.Brief())
}

func (s *Service) commitAdd(t *tx, who Who, r *api.AddRequest, tree string) (slp.WorkID, error) {
	// Another add may have opened the Peer since the first check.
	spec, err := itemSpec(t.Generation, who.Actor, r)
	if err != nil {
		return 0, err
	}
	if tree != "" {
		spec.Worktree = tree
	}
	spec.Waiting = spec.Worktree != "" && t.Unfinished(spec.AssignedTo) != nil
	// The Peer's seat is a second commit, which the reply does not wait for.
	if t.Seat(spec.AssignedTo) == nil {
		s.fallBehind(t.handle)
	}
	change := t.Change(t.now)
	item := change.Add(spec, slp.Entry{Actor: who.Actor, Body: r.Objective, Request: r.ID})
	return item.ID, t.commit(change)
}

// itemSpec checks an add's flags against the team. It returns the new item's assignee, and how to launch it.
func itemSpec(g *slp.Generation, by slp.Actor, r *api.AddRequest) (slp.Item, error) {
	to, _ := slp.ParseAssignee(r.To)
	if teammate := g.Teammate(r.To); teammate != nil && g.Seat(to) == nil {
		to = teammate.Name
	}
	if by == slp.Supervisor {
		return leadItemSpec(g, to, r)
	}
	return peerItemSpec(g, to, r)
}

func leadItemSpec(g *slp.Generation, to slp.Actor, r *api.AddRequest) (slp.Item, error) {
	const plainAdd = `maestro work add "<objective>"`
	if r.To != "" && to != slp.Lead {
		return slp.Item{}, forbidden("the Team Supervisor adds work only for the Lead").Hintf(plainAdd)
	}
	if r.Profile != "" || r.Worktree {
		return slp.Item{}, invalid("--profile and --worktree are for a Peer's item").Hintf(plainAdd)
	}
	return slp.Item{AssignedTo: slp.Lead}, checkWritable(g, slp.Supervisor)
}

func peerItemSpec(g *slp.Generation, to slp.Actor, r *api.AddRequest) (slp.Item, error) {
	const anotherPeer = `leave that flag out, or open another Peer with --to <new name>`
	if to.Role() != slp.RolePeer {
		return slp.Item{}, invalid("the Lead adds work for a Peer, whom --to names").Hintf(`maestro work add "<objective>" --to <name>`)
	}
	seat := g.Seat(to)
	peers := len(g.Seats) - 2 // all but the Team Supervisor and the Lead
	if seat == nil && peers >= slp.MaxPeers {
		return slp.Item{}, invalid("a team has at most %d Peers", slp.MaxPeers).Hintf("give --to a Peer that maestro status lists")
	}
	if seat != nil && r.Worktree && seat.Worktree == "" {
		return slp.Item{}, invalid("%s was opened without --worktree, and works in the project itself", to).Hintf(anotherPeer)
	}
	if err := checkWritable(g, slp.Lead); err != nil {
		return slp.Item{}, err
	}
	if seat == nil {
		profile, err := pinnedProfile(g, cmp.Or(r.Profile, g.PeerProfile))
		if err != nil {
			return slp.Item{}, err
		}
		return slp.Item{AssignedTo: to, Profile: profile.Name}, nil
	}
	if r.Profile != "" && !strings.EqualFold(r.Profile, seat.Profile) {
		return slp.Item{}, slp.Errorf(slp.PeerProfileMismatch, "%s is open with the profile %s", to, seat.Profile).Hintf(anotherPeer)
	}
	return slp.Item{AssignedTo: to, Profile: seat.Profile, Worktree: seat.Worktree}, nil
}
