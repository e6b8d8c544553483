package ops

import (
	"slices"
	"strings"

	"maestro/runtime/slp"
)

// refuseUnread stops a return, to print the notes from above that the holder has not been shown.
// That is once, unless they are too long for one reply.
func (t *tx) refuseUnread(item *slp.Item, e slp.Entry) error {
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
	// An error's lines are indented once more.
	room := seatMaxBytes(t.Team, e.Actor) * 3 / 5
	fitted, err := t.excerpt(reading{item: item, reader: e.Actor, room: room, onlyNew: true, after: from - 1})
	if err != nil {
		return err
	}
	change := t.Change(t.now)
	if _, err := t.markShown(change, item, e.Actor, fitted.Showing, slp.Refusal{Request: e.Request, From: from}); err != nil {
		return err
	}
	if err := t.commit(change); err != nil {
		return err
	}
	refusal := slp.Errorf(slp.UnreadNote, "%s was not returned, since you have not read this:\n%s", item.ID, strings.TrimSpace(fitted.text))
	if fitted.rest != "" {
		return refusal.Hintf("%s", fitted.rest)
	}
	return refusal.Hintf(`honour it, then: maestro work return %s "<result>" --proof "<what you ran and saw>"`, item.ID)
}

// checkHubHeard keeps a Team Supervisor from accepting an item while the Hub's word on it has yet to reach that seat.
func (t *tx) checkHubHeard(item *slp.Item, reviewer slp.Actor) error {
	if reviewer != slp.Supervisor || !slices.Contains(unreadByTheSupervisor(t.Team), item.ID.String()) {
		return nil
	}
	return slp.Errorf(slp.UnreadNote, "%s was not accepted, since the Hub has written on it, and you have not read that", item.ID).
		Hintf("maestro status %s", item.ID)
}
