package pane

import (
	"fmt"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/show"
)

// This file words the header, the footer and the help.

// header names the view and answers its first question: does anything need me?
func (m *model) header() string {
	title := bold("Maestro")
	switch {
	case len(m.teams) == 0:
	case m.all:
		title += "  " + faint(show.Count(len(m.teams), "team"))
	default:
		title = teamName(&m.teams[0])
	}
	return m.spread(margin+title, m.verdict())
}

func (m *model) verdict() string {
	needy, warnings := 0, 0
	for _, team := range m.teams {
		warnings += len(team.Warnings)
		if len(team.NeedsHuman) > 0 {
			needy++
		}
	}
	switch {
	case needy > 1:
		return badge(fmt.Sprintf("%d teams need you", needy))
	case needy == 1 && m.all:
		return badge(oneLine(m.teams[0].TeamID) + " needs you")
	case needy == 1:
		return badge("needs you")
	case m.lost != nil:
		return paint(red, "not live")
	case len(m.teams) == 0:
		return ""
	case m.all && warnings > 0:
		return bold(paint(magenta, show.Count(warnings, "warning")))
	case m.all:
		return paint(green, "nothing needs you")
	}
	return teamState(&m.teams[0]).String()
}

// absence says why there is no team to show.
func (m *model) absence() string {
	switch {
	case m.teams == nil && m.lost != nil:
		return "\n" + explain(m.lost)
	case m.teams == nil:
		return ""
	case m.all:
		return "\nNo team is running. To start one:\n\nmaestro --hub team start <project> \"<objective>\""
	}
	return "\nThis team has stopped."
}

// A hint is a key, and what it does.
type hint struct{ key, does string }

// rowHints is the footer: what the keys do on this row.
func (m *model) rowHints(at target) string {
	var hints, later []hint
	for _, action := range m.actions(at) {
		if action.key == "a" || action.key == "r" {
			hints = append(hints, hint{action.key, action.label})
		} else {
			later = append(later, hint{action.key, action.label})
		}
	}
	switch {
	case at.opensItem():
		hints = append(hints, hint{"enter", "open"})
	case at.pane != "" && at.item != "":
		hints = append(hints, hint{"enter", "go to pane"})
		later = append(later, hint{"o", "open " + oneLine(at.item)})
	case at.pane != "":
		hints = append(hints, hint{"enter", "go to pane"})
	}
	hints = append(hints, later...)
	if at.command != "" && (m.source.Act == nil || m.needActions(at) == nil) {
		hints = append(hints, hint{"c", "copy command"})
	}
	if at.key != "" {
		hints = append(hints, hint{"↑↓", "move"})
	}
	if m.inside {
		hints = append(hints, hint{"←", "teams"})
	} else if m.all && at.key != "" {
		hints = append(hints, hint{"→", "seats and work"})
	}
	if m.all {
		hints = append(hints, hint{"q", "quit"})
	}
	return m.fitHints(hints, 14) + hint{"?", "help"}.String()
}

func (h hint) String() string { return "  " + h.key + " " + faint(h.does) }

// fitHints sets out as many hints as leave some columns spare.
func (m *model) fitHints(hints []hint, spare int) string {
	text := ""
	for _, h := range hints {
		if width(text+h.String()) > m.width-spare {
			break
		}
		text += h.String()
	}
	return text
}

func (m *model) help() string {
	text := `↑ ↓ j k   move; also PgUp PgDn g G
enter     go to the pane, or open
          the item under the cursor
o         open the row's item
d         read the diff
c         copy the row's command
`
	if m.source.Act != nil {
		text += `a         answer a question, or
          read a request to approve
p         pause the team
r         resume, or release a guard
`
	}
	if m.all {
		text += `→ ← tab   into a team, and back
q esc     quit
`
	}
	return text + `
! needs you   ● working   ○ idle
◌ starting    × gone      ✓ done
‖ paused
On a team, × is blocked, cancelled
or abandoned.

Tokens count as the budget does:
a cache read is a tenth. The seats'
add up to the team's. A ? means
unknown.`
}

// spending is short for a narrow view.
func (m *model) spending(team *api.BoardTeam) string {
	text := strings.TrimSuffix(show.Spending(team.TeamView), ", with no budget")
	if m.width < narrow {
		return strings.Replace(text, " of ", "/", 1)
	}
	return text
}
