package pane

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// needRows lists what only the human can resolve.
func (m *model) needRows() []row {
	total := 0
	for _, team := range m.teams {
		total += len(team.NeedsHuman)
	}
	var rows []row
	for _, team := range m.teams {
		for _, need := range team.NeedsHuman {
			at := target{
				key:     needKey(&team, need),
				place:   place{team.Socket, string(need.PaneID)},
				team:    team.TeamID,
				item:    string(need.WorkID),
				command: slp.FromAnyFolder(string(need.Command)),
			}
			rows = append(rows, m.gap()...)
			for _, line := range m.needLines(at, need, m.height/2/total) {
				rows = append(rows, row{line, at})
			}
		}
	}
	return rows
}

// warningRows lists what would need the human later, and can be settled now.
func (m *model) warningRows() []row {
	var rows []row
	for _, team := range m.teams {
		for _, warning := range team.Warnings {
			at := target{key: team.TeamID + "?" + warning, team: team.TeamID}
			title := bold(paint(magenta, "! "+oneLine(team.TeamID)+" · warning"))
			rows = append(rows, m.gap()...)
			for _, line := range slices.Concat([]string{title}, m.wrap(warning, "  ")) {
				rows = append(rows, row{line, at})
			}
		}
	}
	return rows
}

func needKey(team *api.BoardTeam, need slp.Need) string { return team.TeamID + "!" + need.Key }

// needLines says who needs what, what their pane shows if room allows, and how to answer.
func (m *model) needLines(at target, need slp.Need, room int) []string {
	who := bold(paint(red, "! "+m.needTitle(at.team, need)))
	reason := oneLine(need.Reason)
	if need.Kind == needApproval { // its page has the rest
		reason = ansi.Truncate(reason, 2*(m.inner()-8), "…")
	}
	lines := []string{who + "  " + reason}
	if width(lines[0]) > m.inner() {
		lines = append([]string{who}, m.wrap(reason, "  ")...)
	}

	// Fewer than three lines of a dialog say nothing.
	if quoted := min(room-3, 8); quoted >= 3 {
		lines = append(lines, quote(outputLines(strings.Join(need.LastLines, "\n")), quoted, "  ")...)
	}
	return append(lines, styled(m.wrap(m.remedy(at, need), "  "), colour(cyan))...)
}

func (m *model) needTitle(team string, need slp.Need) string {
	switch {
	case need.Seat == slp.Runtime:
		return oneLine(team)
	case m.all:
		return oneLine(team + " · " + string(need.Seat) + " " + string(need.WorkID))
	}
	return oneLine(string(need.Seat) + " " + string(need.WorkID))
}

// remedy names the keys that meet a need, or else its command or its pane.
func (m *model) remedy(at target, need slp.Need) string {
	var keys []string
	if m.source.Act != nil {
		for _, action := range m.needActions(at) {
			keys = append(keys, "["+action.key+"] "+action.label)
		}
	}
	switch {
	case len(keys) > 0:
		return strings.Join(keys, "  ")
	case at.command != "":
		return "$ " + at.command
	case need.Kind == needApproval:
		return "→ answer in pane " + at.pane + ", or on maestro board"
	case at.pane != "":
		return "→ answer in pane " + at.pane
	}
	return "→ maestro --hub status"
}
