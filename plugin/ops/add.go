package ops

import (
	"cmp"
	"strings"

	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// Add makes an OPEN item. A Peer's item is also the wish for that Peer, whom the loop opens.
func (s *Service) Add(who Who, r *api.Request) (result api.WorkResult, err error) {
	if who.Actor != slp.Lead && who.Actor != slp.Supervisor {
		return result, forbidden("only the Team Supervisor and the Lead add work").Hintf(`ask for it: maestro work note <id> "<what is needed>"`)
	}
	// A refusal waits for the turn, since this request may have been committed before.
	wish, refusal := wishOf(who.Team.View().Generation, who.Actor, r)
	if refusal == nil && (r.Worktree || wish.Worktree != "") {
		defer who.Team.LockTree(wish.AssignedTo)()
		if wish.Worktree, err = s.beginTree(who, r, wish.AssignedTo); err != nil {
			return result, err
		}
	}
	err = s.inTurn(who, who.Team, func(t *turn) error {
		id, err := t.records.WrittenBy(r.ID)
		if err != nil {
			return err
		}
		if id == 0 {
			if refusal != nil {
				return refusal
			}
			if id, err = s.commitAdd(t, who, r, wish.Worktree); err != nil {
				return err
			}
		}
		item, err := t.item(id, who.Actor)
		if err == nil {
			result, err = s.result(t, who, r, item)
		}
		return err
	})
	return result, err
}

func (s *Service) commitAdd(t *turn, who Who, r *api.Request, tree string) (slp.WorkID, error) {
	// Another add may have opened the Peer since the first look.
	wish, err := wishOf(t.Generation, who.Actor, r)
	if err != nil {
		return 0, err
	}
	wish.Worktree = cmp.Or(tree, wish.Worktree)
	// The Peer's seat is a second commit, which the reply does not wait for.
	if t.Seat(wish.AssignedTo) == nil {
		s.fallBehind(t.handle)
	}
	change := t.Change(t.now)
	item := change.Add(wish, slp.Entry{Actor: who.Actor, Body: r.Text, Request: r.ID})
	return item.ID, t.commit(change)
}

// beginTree brings the Peer's worktree to where its new item starts. No lock that another
// operation needs is held while git runs.
func (s *Service) beginTree(who Who, r *api.Request, peer slp.Actor) (string, error) {
	view := who.Team.View()
	if _, err := wishOf(view.Generation, who.Actor, r); err != nil {
		return "", err
	}
	return worktree.Of(view.Generation, peer).Begin(view.Unfinished(peer) != nil)
}

// wishOf checks an add's flags against the team, and returns the item that they ask for.
func wishOf(g *slp.Generation, by slp.Actor, r *api.Request) (slp.Item, error) {
	invalid := func(format string, args ...any) *slp.Error { return slp.Errorf(slp.InvalidArgument, format, args...) }
	to, _ := slp.ParseAssignee(r.To)
	if named := g.Teammate(r.To); named != nil && g.Seat(to) == nil {
		to = named.Name
	}
	if by == slp.Supervisor {
		if r.To != "" && to != slp.Lead {
			return slp.Item{}, forbidden("the Team Supervisor adds work only for the Lead").Hintf(`maestro work add "<objective>"`)
		}
		if r.Profile != "" || r.Worktree {
			return slp.Item{}, invalid("--profile and --worktree are for a Peer's item").Hintf(`maestro work add "<objective>"`)
		}
		return slp.Item{AssignedTo: slp.Lead}, fence(g)
	}
	if to.Role() != slp.RolePeer {
		return slp.Item{}, invalid("the Lead adds work for a Peer, whom --to names").Hintf(`maestro work add "<objective>" --to <name>`)
	}
	const another = `leave that flag out, or open another Peer with --to <new name>`
	switch seat := g.Seat(to); {
	case seat == nil && len(g.Seats) >= slp.MaxPeers+2:
		return slp.Item{}, invalid("a team has at most %d Peers", slp.MaxPeers).Hintf("give --to a Peer that maestro status lists")
	case seat != nil && r.Worktree && seat.Worktree == "":
		return slp.Item{}, invalid("%s was opened without --worktree, and works in the project itself", to).Hintf(another)
	case g.Stopping():
		return slp.Item{}, fence(g)
	case seat == nil:
		profile, err := pinnedProfile(g, cmp.Or(r.Profile, g.PeerProfile))
		return slp.Item{AssignedTo: to, Profile: profile.Name}, err
	case r.Profile != "" && !strings.EqualFold(r.Profile, seat.Profile):
		return slp.Item{}, slp.Errorf(slp.PeerProfileMismatch, "%s is open with the profile %s", to, seat.Profile).Hintf(another)
	default:
		return slp.Item{AssignedTo: to, Profile: seat.Profile, Worktree: seat.Worktree}, nil
	}
}
