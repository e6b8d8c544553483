package pane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// header names the view and answers its first question: does anything need me?
func (m *model) header() string {
	title := bold("Maestro")
	verdict := ""
	needy := 0
	for _, t := range m.teams {
		if len(t.NeedsHuman) > 0 {
			needy++
		}
	}
	switch {
	case len(m.teams) == 0:
	case !m.all:
		title = teamName(&m.teams[0])
		verdict = teamState(&m.teams[0]).String()
	default:
		title += "  " + faint(count(len(m.teams), "team"))
		verdict = paint(green, "nothing needs you")
	}
	switch {
	case needy > 1:
		verdict = badge(fmt.Sprintf("%d teams need you", needy))
	case needy == 1 && m.all:
		verdict = badge(oneLine(m.teams[0].TeamID) + " needs you")
	case needy == 1:
		verdict = badge("needs you")
	case m.lost != nil:
		verdict = paint(red, "not live")
	}
	return m.spread("  "+title, verdict)
}

// absence says why there is no team to show.
func (m *model) absence() string {
	switch {
	case m.teams == nil && m.lost != nil:
		return "\n" + explain(m.lost)
	case m.teams == nil:
		return ""
	case m.all:
		return "\nNo team is running. Start one in the Hub room:\n\nmaestro team start <project> \"<objective>\""
	}
	return "\nThis team has stopped."
}

// needs lists what only the human can resolve, each with what its pane shows and its answer.
func (m *model) needs() []row {
	total := 0
	for _, t := range m.teams {
		total += len(t.NeedsHuman)
	}
	var rows []row
	for _, t := range m.teams {
		for _, need := range t.NeedsHuman {
			at := target{place: place{t.Socket, string(need.PaneID)}, team: t.TeamID, item: string(need.WorkID), command: string(need.Command)}
			at.key = strings.Join([]string{t.TeamID, string(need.Seat), at.item, need.Reason}, "/")
			who := oneLine(string(need.Seat) + " " + at.item)
			if m.all {
				who = oneLine(t.TeamID + " · " + who)
			}
			who = bold(paint(red, "! "+who))
			reason := oneLine(need.Reason)
			lines := []string{who + "  " + reason}
			if width(lines[0]) > m.inner() {
				lines = append([]string{who}, m.wrap(reason, "  ")...)
			}
			if room := min(m.height/2/total-3, 8); room >= 3 { // Fewer lines of a dialog say nothing.
				lines = append(lines, quote(outputLines(strings.Join(need.LastLines, "\n")), room, "  ")...)
			}
			if at.command != "" {
				for _, line := range m.wrap("$ "+at.command, "  ") {
					lines = append(lines, paint(cyan, line))
				}
			} else if at.pane != "" {
				lines = append(lines, paint(cyan, "  → answer in pane "+oneLine(at.pane)))
			}
			rows = append(rows, m.gap()...)
			for _, line := range lines {
				rows = append(rows, row{line, at})
			}
		}
	}
	return rows
}

// teamList gives each team one line.
func (m *model) teamList() []row {
	var cells [][]string
	var targets []target
	for _, t := range m.teams {
		state := teamState(&t)
		at := target{key: t.TeamID, team: t.TeamID, place: paneOf(&t, slp.Supervisor)}
		for _, need := range slices.Backward(t.NeedsHuman) {
			at.pane = cmp.Or(string(need.PaneID), at.pane)
		}
		done := fmt.Sprintf("%d/%d done", t.WorkCounts.Done, t.WorkCounts.Done+t.WorkCounts.Unfinished())
		cells = append(cells, []string{state.mark() + " " + bold(oneLine(t.TeamID)), state.text(), oneLine(t.Objective), faint(done), faint(tokens(t.Roles...))})
		targets = append(targets, at)
	}
	return m.table(cells, targets, 2, 20, 4, 3)
}

// detail shows one team's seats, work and held notices.
func (m *model) detail(t *api.BoardTeam) []row {
	rows := m.gap()
	if m.all {
		rule := strings.Repeat("─", max(m.inner()-width(teamName(t))-1, 0))
		rows = append(rows, row{text: teamName(t) + " " + faint(rule)})
	}
	for _, line := range m.wrap(ansi.Truncate(oneLine(t.Objective), m.inner()+len(m.gap())*(m.inner()-12), "…"), "") {
		rows = append(rows, row{text: line})
	}
	var held [][]string
	for _, notice := range t.Held {
		held = append(held, []string{oneLine(string(notice.Target)), paint(magenta, oneLine(notice.Reason)), faint(oneLine(notice.Line))})
	}
	return slices.Concat(rows,
		m.section("SEATS", "", m.seats(t)),
		m.section("WORK", workCounts(t.WorkCounts), m.work(t)),
		m.section("HELD NOTICES", "", m.table(held, make([]target, len(held)), 2, 0)))
}

func (m *model) seats(t *api.BoardTeam) []row {
	var cells [][]string
	var targets []target
	for _, seat := range t.Roles {
		state := seatState(t, seat)
		holds := string(seat.Holds)
		objective := ""
		if i := slices.IndexFunc(t.Work, func(w api.ItemView) bool { return w.ID == holds }); i >= 0 {
			objective = t.Work[i].Objective
		}
		used := tokens(seat)
		if m.width < 60 {
			objective = ""
			used = strings.TrimSuffix(used[1:], " tok")
		}
		cells = append(cells, []string{
			state.mark() + " " + oneLine(string(seat.Name)), state.text(), faint(fmt.Sprintf("%3s", age(m.now(), seat.Since))),
			oneLine(holds), faint(oneLine(objective)), faint(oneLine(seat.Harness)), faint(used),
		})
		targets = append(targets, target{key: t.TeamID + "/" + string(seat.Name), place: paneOf(t, seat.Name), team: t.TeamID, item: holds})
	}
	return m.table(cells, targets, 4, 20, 5)
}

func (m *model) work(t *api.BoardTeam) []row {
	var cells [][]string
	var targets []target
	for _, state := range []slp.State{slp.Returned, slp.Active, slp.Open, slp.Done} {
		for _, item := range t.Work {
			if item.State != state {
				continue
			}
			objective := oneLine(item.Objective)
			switch {
			case item.Blocked:
				objective = paint(red, "blocked ") + objective
			case item.ReworkGranted:
				objective = paint(magenta, "rework ") + objective
			case item.AcceptanceOutcome == slp.Optional(slp.Cancelled):
				objective = faint("cancelled: " + objective)
			case state == slp.Done:
				objective = faint(objective)
			}
			cells = append(cells, []string{oneLine(item.ID), workState(state), objective, faint(oneLine(string(item.AssignedTo)))})
			targets = append(targets, target{key: t.TeamID + ":" + item.ID, place: paneOf(t, item.AssignedTo), team: t.TeamID, item: item.ID, isItem: true})
		}
	}
	return m.table(cells, targets, 2, 24, 3)
}

// paneOutput shares room among the seats' last lines. If not all fit, the seat under the cursor
// comes first, and then those at work.
func (m *model) paneOutput(t *api.BoardTeam, cursor place, room int) (rows []row, panes []place) {
	seats := slices.DeleteFunc(slices.Clone(t.Roles), func(r api.RoleView) bool { return r.PaneID == "" || r.State == slp.Gone })
	room = max(room-len(m.gap())-1, 4)
	if fit := room / 4; fit < len(seats) {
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
		seats = seats[:fit]
	}
	for _, seat := range seats {
		panes = append(panes, paneOf(t, seat.Name))
		rows = append(rows, row{text: paint(cyan, oneLine(string(seat.Name)))})
		for _, line := range quote(m.output.lines[paneOf(t, seat.Name)], room/len(seats)-1, "") {
			rows = append(rows, row{text: line})
		}
	}
	return m.section("OUTPUT", m.output.stale, rows), panes
}

// quote sets off the last n lines of a pane.
func quote(lines []string, n int, indent string) (quoted []string) {
	for _, line := range lines[max(len(lines)-n, 0):] {
		quoted = append(quoted, indent+faint("│ ")+line)
	}
	return quoted
}

func paneOf(t *api.BoardTeam, seat slp.Actor) place {
	for _, r := range t.Roles {
		if r.Name == seat {
			return place{t.Socket, string(r.PaneID)}
		}
	}
	return place{}
}

// keys is the footer: what the keys do on this row, as far as there is room.
func (m *model) keys(at target) string {
	var pairs []string
	switch {
	case at.isItem || at.item != "" && at.pane == "":
		pairs = append(pairs, "enter", "open")
	case at.pane != "" && at.item != "":
		pairs = append(pairs, "enter", "go to pane", "o", "open "+oneLine(at.item))
	case at.pane != "":
		pairs = append(pairs, "enter", "go to pane")
	}
	if at.command != "" {
		pairs = append(pairs, "c", "copy command")
	}
	if at.key != "" {
		pairs = append(pairs, "↑↓", "move")
	}
	if m.inside {
		pairs = append(pairs, "←", "teams")
	} else if m.all && at.key != "" {
		pairs = append(pairs, "→", "seats and work")
	}
	if m.all {
		pairs = append(pairs, "q", "quit")
	}
	for len(pairs) > 0 && width(hints(pairs...)) > m.width-14 {
		pairs = pairs[:len(pairs)-2]
	}
	return hints(append(pairs, "?", "help")...)
}

func (m *model) help() string {
	text := `↑ ↓ j k   move; also PgUp PgDn g G
enter     go to the pane, or open
          the item under the cursor
o         open the row's item
c         copy the row's command
`
	if m.all {
		text += `→ ← tab   into a team, and back
q esc     quit
`
	}
	return text + `
! needs you   ● working   ○ idle
◌ starting    × gone      ✓ done
On a team, × is blocked, cancelled
or abandoned.

Tokens include cached input.
A ? in their place means unknown.`
}
