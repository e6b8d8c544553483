package show

import (
	"fmt"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file words the budget, the pause and the loop guards.

// Spending words what a team has spent against its budget, such as "1.2M of 20M".
func Spending(team api.TeamView) string {
	if team.Budget <= 0 {
		return slp.ShortCount(team.Spent) + ", with no budget"
	}
	return slp.ShortCount(team.Spent) + " of " + team.Budget.String()
}

func loopReason(cause Cause) string {
	if cause.Rounds.Loop == slp.LoopReworks {
		return fmt.Sprintf("has had %s sent back %s (max_reworks), so its notices are held", cause.Item, times(cause.Rounds.Reworks))
	}
	return fmt.Sprintf("has stalled on %s %s (max_stalls), so its notices are held", cause.Item, times(cause.Rounds.Stalls))
}

func times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// Refusal words an approval that an unattended team has refused, for the item's history.
func Refusal(seat slp.Actor, kind, subject, request string) string {
	const shown = 1000
	if subject != "" {
		kind += ", " + slp.Shorten(subject, 200)
	}
	return fmt.Sprintf("%s was refused, since nobody answered (%s): %s", seat, kind, slp.Shorten(request, shown))
}

func (p *Page) pauseAndApprovals(team api.TeamView, row func(label, format string, args ...any)) {
	// At its budget, the needs say all this.
	if team.Paused && !team.Budget.UsedUpBy(team.Spent) {
		if team.PauseReason != "" {
			row("paused", "%s", team.PauseReason)
		}
		row("to resume", "%s", slp.StartCommand(team.ProjectPath, string(team.Branch)))
		for _, role := range team.Roles {
			if role.Delivery == api.Typed && role.Activity == slp.ActivityWorking {
				row("still on", "%s is typed to, so it works until its next maestro command; Esc in pane %s stops it now", role.Name, role.PaneID)
			}
		}
	}
	if team.Unattended {
		row("approvals", "refused if nobody answers (--unattended)")
	}
}

// refusedRequests returns the notes of the approvals that nobody was there to give, by item.
func refusedRequests(work []api.ItemRecord) (items []string, notes []api.NoteView) {
	for _, record := range work {
		for _, note := range record.Notes {
			if note.Flag == slp.Optional(slp.Refused) {
				items = append(items, record.Work.ID)
				notes = append(notes, note)
			}
		}
	}
	return items, notes
}

func (p *Page) refusalLine(work []api.ItemRecord) {
	if _, notes := refusedRequests(work); len(notes) > 0 {
		p.Printf("- Approvals refused: %d, listed in the full record. The last: %s\n", len(notes), span(notes[len(notes)-1].Body))
	}
}

func (p *Page) refusals(work []api.ItemRecord) {
	items, notes := refusedRequests(work)
	if len(notes) > 0 {
		p.Printf("\n## Refused, since nobody answered\n")
	}
	for i, note := range notes {
		p.block(stamp(note.CreatedAt)+", on "+items[i], note.Body)
	}
}
