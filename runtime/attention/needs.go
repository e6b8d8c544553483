package attention

import (
	"fmt"

	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// NeedsHuman lists what only the human can resolve. Each need lasts until its cause has gone.
func NeedsHuman(team *slp.Team, observed Observations) []slp.Need {
	needs := []slp.Need{}
	if team.Stopped() {
		return needs
	}
	if observed.Fault != nil {
		needs = append(needs, FaultNeed(observed.Fault))
	}
	if team.StopBegun() {
		return needs
	}
	for _, item := range team.Items {
		for _, q := range item.HumanQuestions() {
			need := newNeed(team.Seat(q.By), slp.NeedQuestion, show.Cause{Item: item.ID, Text: q.Summary}, q.Entry)
			need.Action = slp.ActionAnswer
			need.Question = q.Entry
			need.Command = slp.Optional(slp.AnswerCommand(item.ID.For(slp.Hub, team.ID)))
			needs = append(needs, need)
		}
	}
	needs = append(needs, guardNeeds(team, observed)...)
	for i := range team.Seats {
		seat := &team.Seats[i]
		need, found := seatNeed(team, seat, observed)
		if !found {
			continue
		}
		need.LastLines = observed.Seats[seat.Name].Lines
		if need.Kind == slp.NeedGone {
			need.Action = slp.ActionRepair
			need.Command = slp.Optional(team.RepairCommand())
		}
		needs = append(needs, need)
	}
	if observed.NotifyFailure != nil {
		need := FaultNeed(observed.NotifyFailure)
		need.Kind = slp.NeedNotify
		need.Key = string(slp.NeedNotify)
		needs = append(needs, need)
	}
	return needs
}

// FaultNeed is the need that a fault makes.
func FaultNeed(fault *slp.Error) slp.Need {
	return slp.Need{
		Kind:    slp.NeedFault,
		Key:     fmt.Sprintf("%s/%s", slp.NeedFault, fault.Code),
		Action:  slp.ActionRun,
		Seat:    slp.Runtime,
		Reason:  show.NeedReason(slp.NeedFault, show.Cause{Text: fault.Message}),
		Command: slp.Optional(fault.Hint),
	}
}

// newNeed makes a seat's need. id tells it from that seat's earlier needs of the same kind.
func newNeed(seat *slp.Seat, kind slp.NeedKind, cause show.Cause, id int) slp.Need {
	need := slp.Need{
		Kind:   kind,
		Key:    fmt.Sprintf("%s/%s/%d", kind, seat.Name, id),
		Action: slp.ActionVisit,
		Seat:   seat.Name,
		Reason: show.NeedReason(kind, cause),
		PaneID: slp.Optional(seat.PaneID),
	}
	if cause.Item != 0 {
		need.WorkID = slp.Optional(cause.Item.String())
	}
	return need
}

// seatNeed returns the most pressing of a seat's needs, if it has any.
func seatNeed(team *slp.Team, seat *slp.Seat, observed Observations) (slp.Need, bool) {
	cause := show.Cause{Trouble: seat.Trouble}
	if concern := team.Concern(seat.Name); concern != nil {
		cause.Item = concern.ID
	}
	if seat.State == slp.NeedsHuman {
		return newNeed(seat, slp.NeedStuck, cause, seat.Transitions), true
	}
	failedToStart := seat.Failures > 0 && (seat.Name.Role() != slp.RolePeer || seat.Trouble.Kind == slp.TroubleSetup && team.Unfinished(seat.Name) != nil)
	if seat.State == slp.Gone && (cause.Item != 0 || failedToStart) {
		return newNeed(seat, slp.NeedGone, cause, seat.Transitions), true
	}

	n := escalatedNotice(team, seat.Name)
	if n == nil {
		return slp.Need{}, false
	}
	cause.Item = n.Item
	if seat.State == slp.Gone {
		return newNeed(seat, slp.NeedGone, cause, seat.Transitions), true
	}
	cause.Obstacle = Obstacle(team, observed, n)
	if n.Sent == 0 && cause.Obstacle == "" {
		cause.Obstacle = slp.ObstacleRefused
	}
	working := observed.Seats[seat.Name].Activity == slp.ActivityWorking
	repeatHeld := cause.Obstacle != "" && !working && n.Sent < tries
	if n.Sent == 0 || repeatHeld {
		return newNeed(seat, slp.NeedUnreachable, cause, n.ID), true
	}
	return newNeed(seat, slp.NeedUnanswered, cause, n.ID), true
}

func escalatedNotice(team *slp.Team, seat slp.Actor) *slp.Notice {
	for _, n := range team.Notices {
		if n.To == seat && n.Escalated && escalates(n) && !team.Dormant(n) {
			return n
		}
	}
	return nil
}
