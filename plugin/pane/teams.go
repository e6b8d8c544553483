package pane

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// teamRows gives each team one line: how it stands, and what it has spent.
func (m *model) teamRows() []row {
	list := table{flex: 2, flexNeeds: 20, spare: []int{3}}
	for _, team := range m.teams {
		at := target{key: team.TeamID, team: team.TeamID, place: paneToVisit(&team)}
		if team.Result != nil {
			at.item = team.Result.WorkID
		}
		state := teamState(&team)
		counts := team.WorkCounts
		list.add(at,
			state.mark()+" "+bold(oneLine(team.TeamID)),
			state.text(),
			oneLine(team.Objective),
			faint(fmt.Sprintf("%d/%d done", counts.Done, counts.Done+counts.Unfinished())),
			m.spending(&team))
	}
	return list.rows(m.inner())
}

// paneToVisit is the pane of a team's first need, or else its Team Supervisor's.
func paneToVisit(team *api.BoardTeam) place {
	for _, need := range team.NeedsHuman {
		if need.PaneID != "" {
			return place{team.Socket, string(need.PaneID)}
		}
	}
	return paneOf(team, slp.Supervisor)
}

// detail shows one team: what it is for and how it stands, and then its seats, work and held notices.
func (m *model) detail(team *api.BoardTeam) []row {
	rows := m.gap()
	for _, line := range m.summary(team) {
		rows = append(rows, row{text: line})
	}
	if team.State == api.Stopped {
		return rows
	}
	return slices.Concat(rows,
		m.section("SEATS", "", m.seatRows(team)),
		m.section("WORK", workCounts(team.WorkCounts), m.workRows(team)),
		m.section("HELD NOTICES", "", m.heldRows(team)))
}

func (m *model) summary(team *api.BoardTeam) []string {
	var lines []string
	if m.all {
		rule := strings.Repeat("─", max(m.inner()-width(teamName(team))-1, 0))
		lines = append(lines, teamName(team)+" "+faint(rule))
	}
	objectiveWidth := m.inner()
	if m.tall() {
		objectiveWidth = 2*m.inner() - 12 // about two lines
	}
	lines = append(lines, m.wrap(ansi.Truncate(oneLine(team.Objective), objectiveWidth, "…"), "")...)

	if result := team.Result; result != nil {
		lines = append(lines, styled(m.wrap("Result: "+oneLine(result.Summary), ""), colour(cyan))...)
		if result.Blocker != "" {
			lines = append(lines, styled(m.wrap("Blocker: "+oneLine(string(result.Blocker)), ""), colour(red))...)
		}
	}
	facts := []string{"tokens: " + show.Spending(team.TeamView)}
	if team.Paused {
		facts = append(facts, "paused")
	}
	if team.State == api.Stopped {
		facts = append(facts, "stopped at "+team.StoppedAt.Local().Format("15:04"), "maestro report "+team.TeamID)
	} else if team.Unattended {
		facts = append(facts, "unattended")
	}
	return append(lines, styled(m.wrap(strings.Join(facts, " · "), ""), faint)...)
}

func (m *model) seatRows(team *api.BoardTeam) []row {
	seats := table{flex: 4, flexNeeds: 20, spare: []int{5}}
	for _, seat := range team.Roles {
		holds := string(seat.Holds)
		objective := objectiveOf(team, holds)
		used := tokens(seat)
		if m.width < narrow {
			objective = ""
			used = strings.TrimSuffix(strings.TrimPrefix(used, " "), " tok")
		}
		at := target{key: team.TeamID + "/" + string(seat.Name), place: paneOf(team, seat.Name), team: team.TeamID, item: holds}
		state := seatState(team, seat)
		seats.add(at,
			state.mark()+" "+oneLine(string(seat.Name)),
			state.text(),
			faint(fmt.Sprintf("%3s", age(m.now(), seat.Since))),
			oneLine(holds),
			faint(oneLine(objective)),
			faint(oneLine(seat.Harness)),
			faint(used))
	}
	return seats.rows(m.inner())
}

func objectiveOf(team *api.BoardTeam, id string) string {
	for _, item := range team.Work {
		if item.ID == id {
			return item.Objective
		}
	}
	return ""
}

func (m *model) workRows(team *api.BoardTeam) []row {
	work := table{flex: 2, flexNeeds: 24, spare: []int{3}}
	for _, state := range []slp.State{slp.Returned, slp.Active, slp.Open, slp.Done} {
		for _, item := range team.Work {
			if item.State != state {
				continue
			}
			at := target{key: team.TeamID + ":" + item.ID, place: paneOf(team, item.AssignedTo), team: team.TeamID, item: item.ID, isItem: true}
			work.add(at, oneLine(item.ID), workState(state), workText(item), faint(oneLine(string(item.AssignedTo))))
		}
	}
	return work.rows(m.inner())
}

func workText(item api.ItemView) string {
	objective := oneLine(item.Objective)
	switch {
	case item.Blocked:
		return paint(red, "blocked ") + objective
	case item.ReworkGranted:
		return paint(magenta, "rework ") + objective
	case item.AcceptanceOutcome == slp.Optional(slp.Cancelled):
		return faint("cancelled: " + objective)
	case item.State == slp.Done:
		return faint(objective)
	}
	return objective
}

func (m *model) heldRows(team *api.BoardTeam) []row {
	held := table{flex: 2}
	for _, notice := range team.Held {
		held.add(target{}, oneLine(string(notice.Target)), paint(magenta, oneLine(notice.Reason)), faint(oneLine(notice.Line)))
	}
	return held.rows(m.inner())
}

// outputRows shares room among the seats' last lines, and says whose panes it has room for.
func (m *model) outputRows(team *api.BoardTeam, cursor place, room int) (rows []row, panes []place) {
	const leastLines = 4 // for one seat, with its name
	room = max(room-len(m.gap())-1, leastLines)
	seats := m.seatsToQuote(team, cursor, room/leastLines)
	for _, seat := range seats {
		pane := paneOf(team, seat.Name)
		panes = append(panes, pane)
		rows = append(rows, row{text: paint(cyan, oneLine(string(seat.Name)))})
		for _, line := range quote(m.output.lines[pane], room/len(seats)-1, "") {
			rows = append(rows, row{text: line})
		}
	}
	return m.section("OUTPUT", m.output.stale, rows), panes
}

// seatsToQuote returns the seats that have panes. If not all fit, the seat under the cursor comes
// first, and then those at work.
func (m *model) seatsToQuote(team *api.BoardTeam, cursor place, fit int) []api.RoleView {
	seats := slices.DeleteFunc(slices.Clone(team.Roles), func(r api.RoleView) bool { return r.PaneID == "" || r.State == slp.Gone })
	if len(seats) <= fit {
		return seats
	}
	rank := func(r api.RoleView) int {
		switch {
		case m.chosen != "" && string(r.PaneID) == cursor.pane:
			return 0
		case r.Activity == slp.ActivityWorking:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(seats, func(a, b api.RoleView) int { return rank(a) - rank(b) })
	return seats[:fit]
}

// quote sets off the last n lines of a pane.
func quote(lines []string, n int, indent string) (quoted []string) {
	for _, line := range lines[max(len(lines)-n, 0):] {
		quoted = append(quoted, indent+faint("│ ")+line)
	}
	return quoted
}

func seatNamed(team *api.BoardTeam, name slp.Actor) api.RoleView {
	for _, seat := range team.Roles {
		if seat.Name == name {
			return seat
		}
	}
	return api.RoleView{}
}

func paneOf(team *api.BoardTeam, seat slp.Actor) place {
	return place{team.Socket, string(seatNamed(team, seat).PaneID)}
}
