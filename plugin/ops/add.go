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
	g := who.Team.View().Generation
	spec, err := itemSpec(g, who.Actor, r)
	if err != nil {
		return s.refuseUnlessAdded(who, r, err)
	}
	// Git is slow, so the worktree is made before the team is locked.
	tree := worktree.Of(g).Tree(spec.AssignedTo)
	worktreeDir := ""
	if r.Worktree || spec.Worktree != "" {
		unlock := tree.Lock()
		defer unlock()
		worktreeDir, err = beginTree(who, r, tree)
		if err != nil {
			return api.WorkResult{}, err
		}
	}

	t, err := s.begin(who, who.Team)
	if err != nil {
		return api.WorkResult{}, err
	}
	defer t.end()
	id, err := s.addOnce(t, who, r, worktreeDir)
	if err != nil {
		return api.WorkResult{}, err
	}
	item, err := t.item(id, who.Actor)
	if err != nil {
		return api.WorkResult{}, err
	}
	if item.Worktree != "" && !item.Waiting {
		_ = tree.Claim(item.ID) // if it fails, the take makes the worktree anew
	}
	return s.workResult(t, who, item, r.WantsShortReply())
}

// refuseUnlessAdded returns the refusal, unless the request is a repeat of one that succeeded.
func (s *Service) refuseUnlessAdded(who Who, r *api.AddRequest, refusal error) (api.WorkResult, error) {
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
		return api.WorkResult{}, refusal
	}
	item, err := t.item(id, who.Actor)
	if err != nil {
		return api.WorkResult{}, err
	}
	return s.workResult(t, who, item, r.WantsShortReply())
}

// addOnce commits the item, unless this request has done so before.
func (s *Service) addOnce(t *tx, who Who, r *api.AddRequest, worktreeDir string) (slp.WorkID, error) {
	id, err := t.records.WrittenBy(r.ID)
	if err != nil || id != 0 {
		return id, err
	}
	// Another add may have opened the Peer since the first check.
	spec, err := itemSpec(t.Generation, who.Actor, r)
	if err != nil {
		return 0, err
	}
	if worktreeDir != "" {
		spec.Worktree = worktreeDir
	}
	spec.Waiting = spec.Worktree != "" && t.Unfinished(spec.AssignedTo) != nil
	// A new Peer's seat is a follow-up, which the reply does not wait for: see seatPeers.
	if t.Seat(spec.AssignedTo) == nil {
		s.markFollowUpDue(t.handle)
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
	if seat == nil && len(g.Peers()) >= slp.MaxPeers {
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
