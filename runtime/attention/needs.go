package attention

import (
	"cmp"
	"fmt"
	"time"

	"maestro/runtime/slp"
)

// NeedsHuman lists what only the human can resolve. Each need lasts until its cause has gone.
func NeedsHuman(team *slp.Team, observed Observations, now time.Time) []slp.Need {
	needs := []slp.Need{}
	if team.Stopped() {
		return needs
	}
	if observed.Fault != nil {
		needs = append(needs, slp.Need{Seat: slp.Runtime, Reason: observed.Fault.Message, Command: slp.Optional(observed.Fault.Hint)})
	}
	if team.Stopping() {
		return needs
	}
	add := func(seat *slp.Seat, item slp.WorkID, reason, command string) {
		need := slp.Need{Seat: seat.Name, Reason: reason, PaneID: slp.Optional(seat.PaneID), Command: slp.Optional(command)}
		if item != 0 {
			need.WorkID = slp.Optional(item.String())
		}
		if command == "" || seat.State == slp.Gone {
			need.LastLines = observed.Seats[seat.Name].Lines
		}
		needs = append(needs, need)
	}
	for _, item := range team.Items {
		for _, q := range item.Questions {
			if q.By == slp.Supervisor {
				add(team.Seat(q.By), item.ID, "asks: "+q.Summary, slp.AnswerCommand(item.ID.For(slp.Hub, team.ID)))
			}
		}
	}
	for i := range team.Seats {
		seat := &team.Seats[i]
		if item, reason, command := seatNeed(team, seat, observed, now); reason != "" {
			add(seat, item, reason, command)
		}
	}
	return needs
}

func seatNeed(team *slp.Team, seat *slp.Seat, observed Observations, now time.Time) (item slp.WorkID, reason, command string) {
	if concern := team.Concern(seat.Name); concern != nil {
		item = concern.ID
	}
	switch seen := observed.Seats[seat.Name]; {
	case seat.State == slp.NeedsHuman:
		return item, seat.Trouble, ""
	case seat.State == slp.Gone && (item != 0 || seat.Failures > 0 && seat.Name.Role() != slp.RolePeer):
		return item, "is gone: " + seat.Trouble, team.RepairCommand()
	case seat.State == slp.Ready && seen.Activity == slp.ActivityDialog && now.Sub(seen.Since) >= team.Config.DialogAfter:
		return item, slp.TroubleDialog, ""
	}
	for _, n := range team.Notices {
		if n.To != seat.Name || !n.Escalated || !goesUp(n) || team.Dormant(n) {
			continue
		}
		if seat.State == slp.Gone {
			return n.Item, "is gone: " + seat.Trouble, team.RepairCommand()
		}
		if obstacle := Obstacle(team, observed, n); n.Typed == 0 || obstacle != "" && observed.Seats[n.To].Activity != slp.ActivityWorking && n.Typed < tries {
			return n.Item, fmt.Sprintf("cannot be told about %s: %s", n.Item, cmp.Or(obstacle, "Herdr refuses the prompt")), ""
		}
		return n.Item, "has not answered on " + n.Item.String(), ""
	}
	return 0, "", ""
}
