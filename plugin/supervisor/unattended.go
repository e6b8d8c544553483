package supervisor

import (
	"errors"
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/profiles"
	"maestro/runtime/link"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

const (
	refusalMessage = "Nobody is here to approve this, so it is refused. Find another way, or ask with: maestro work note <id> \"<what you need>\" --blocked"
	// refusalTime is how long a harness may take to close a dialog that has been refused.
	refusalTime = 10 * time.Second
	// typedPatience outlasts a link's silence while the plugin process restarts.
	typedPatience = 3 * link.SilentAfter
)

// refuseApprovals refuses what has waited for dialog_after in an unattended team, and notes the
// seats whose approvals are out of its reach.
func (l *loop) refuseApprovals(now time.Time) error {
	view := l.team.View()
	if !view.Unattended || view.Paused() {
		return nil
	}
	var errs []error
	askedAt := map[string]time.Time{}
	typedAt := map[string]time.Time{}
	for i := range view.Seats {
		seat := &view.Seats[i]
		seen := l.observed.Seats[seat.Name]
		seen.Unrefusable = false
		if seat.Answered() && seen.WhyTyped != "" {
			since := firstSeen(l.guards.typedAt, typedAt, seat.Instance, now)
			seen.Unrefusable = now.Sub(since) >= typedPatience && MayAsk(view.Generation, seat.Profile)
		}
		for _, approval := range l.env.Carrier.Approvals(l.target(seat, seen)) {
			request := "refusal " + seat.Instance + " " + approval.ID
			due := firstSeen(l.guards.askedAt, askedAt, request, now).Add(view.Config.DialogAfter)
			seen.RefusedBy = due.Add(refusalTime)
			if now.Before(due) {
				l.comeAt(due)
			} else {
				errs = append(errs, l.refuse(seat, approval, request))
			}
		}
		l.observed.Seats[seat.Name] = seen
	}
	l.guards.askedAt = askedAt
	l.guards.typedAt = typedAt
	return errors.Join(errs...)
}

// firstSeen carries a key's time over from the last pass to this one. A new key has been there since now.
func firstSeen(last, next map[string]time.Time, key string, now time.Time) time.Time {
	at, known := last[key]
	if !known {
		at = now
	}
	next[key] = at
	return at
}

// refuse notes a refusal before it is made, so that a crash hides none from the report.
func (l *loop) refuse(seat *slp.Seat, approval link.Approval, request string) error {
	err := noteOnce(l.team, l.env.Now, request, func(change *slp.Change, card *slp.Item) {
		item := change.Concern(seat.Name)
		if item == nil {
			item = card
		}
		body := show.Refusal(seat.Name, string(approval.Kind), approval.Subject, approval.Request)
		change.Record(item, slp.Entry{Act: slp.ActNote, Actor: slp.Runtime, Flag: slp.Refused, Body: body, Request: request})
	})
	if err != nil {
		return err
	}
	err = l.links.of(seat).Approve(link.Answer{Approval: approval.ID, Message: refusalMessage})
	if errors.Is(err, linkserver.ErrNoApproval) {
		return nil // it has had its answer
	}
	return err
}

// MayAsk reports whether a seat with one of the generation's profiles can come to ask for an approval.
func MayAsk(g *slp.Generation, profileName string) bool {
	pin, err := profiles.PinOf(g)
	if err != nil {
		return true
	}
	profile, err := pin.Profile(profileName)
	return err != nil || profiles.MayAsk(profile)
}
