package pane

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// The colours are the terminal's own, so they suit its theme. Blue is too dark on many, and
// yellow too light. No colour is the only sign of anything.
const (
	red     = lipgloss.Red
	green   = lipgloss.Green
	magenta = lipgloss.Magenta
	cyan    = lipgloss.Cyan
)

func paint(c ansi.BasicColor, text string) string {
	return lipgloss.NewStyle().Foreground(c).Render(text)
}
func bold(text string) string  { return lipgloss.NewStyle().Bold(true).Render(text) }
func faint(text string) string { return lipgloss.NewStyle().Faint(true).Render(text) }
func width(text string) int    { return lipgloss.Width(text) }

func badge(text string) string {
	return lipgloss.NewStyle().Foreground(red).Bold(true).Reverse(true).Render(" " + text + " ")
}

// colour is paint as a style.
func colour(c ansi.BasicColor) func(string) string {
	return func(text string) string { return paint(c, text) }
}

func styled(lines []string, style func(string) string) []string {
	for i, line := range lines {
		lines[i] = style(line)
	}
	return lines
}

// oneLine makes any text safe for a cell.
func oneLine(text string) string { return slp.Shorten(text, 400) }

// A state is how a seat or a team is doing. Without a colour it is quiet.
type state struct {
	sign, word string
	colour     ansi.BasicColor
}

var (
	needsYou = state{"!", "needs you", red}
	working  = state{"●", "working", green}
	starting = state{"◌", "starting", cyan}
	idle     = state{"○", "idle", 0}
)

func (s state) mark() string   { return s.show(s.sign) }
func (s state) text() string   { return s.show(s.word) }
func (s state) String() string { return s.show(s.sign + " " + s.word) }

func (s state) show(text string) string {
	if s.colour == 0 {
		return faint(text)
	}
	return paint(s.colour, text)
}

func seatState(t *api.BoardTeam, seat api.RoleView) state {
	switch {
	case seat.State == slp.Gone:
		return state{"×", "gone", magenta}
	case seat.State == slp.NeedsHuman, slices.ContainsFunc(t.NeedsHuman, func(n slp.Need) bool { return n.Seat == seat.Name }):
		return needsYou
	case seat.State == slp.Starting:
		return starting
	case seat.Activity == slp.ActivityWorking, seat.Activity == slp.ActivityBackground:
		return working
	case seat.Activity == slp.ActivityDialog:
		return state{"!", "dialog", magenta}
	case seat.Activity == slp.ActivityLimited:
		return state{"○", "limited", magenta}
	case seat.Activity == slp.ActivityStopped:
		return state{"!", "stopped", magenta}
	case seat.Activity == slp.ActivityIdle:
		return idle
	}
	return state{"○", "ready", 0}
}

func teamState(t *api.BoardTeam) state {
	has := func(s state) bool {
		return slices.ContainsFunc(t.Roles, func(r api.RoleView) bool { return seatState(t, r) == s })
	}
	outcome := slp.Outcome(t.Outcome)
	switch {
	case len(t.NeedsHuman) > 0:
		return needsYou
	case t.Stopping:
		return state{"◌", "stopping", magenta}
	case t.Paused && !outcome.Finished():
		return state{"‖", "paused", magenta}
	case outcome == slp.OutcomeDone:
		return state{"✓", string(outcome), cyan}
	case outcome.Finished():
		return state{"×", string(outcome), magenta}
	case t.State == api.Stopped:
		return state{"○", "stopped", 0}
	case has(working):
		return working
	case has(starting):
		return starting
	}
	return idle
}

func teamName(t *api.BoardTeam) string {
	return bold(oneLine(t.TeamID)) + faint(fmt.Sprintf(" g%d", t.Generation))
}

func workState(s slp.State) string {
	switch s {
	case slp.Returned:
		return paint(magenta, string(s))
	case slp.Active:
		return paint(green, string(s))
	case slp.Open:
		return string(s)
	}
	return faint(string(s))
}

func workCounts(c slp.Counts) string {
	var parts []string
	words := []string{"returned", "active", "open", "done"}
	for i, n := range []int{c.Returned, c.Active, c.Open, c.Done} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", words[i]))
		}
	}
	return strings.Join(parts, " · ")
}

// tokens is a seat's share of what its team has spent.
func tokens(seat api.RoleView) string {
	text := "?"
	if seat.Tokens != nil {
		text = slp.ShortCount(seat.Tokens.Spent())
	}
	return fmt.Sprintf("%5s tok", text)
}

// age is coarse, so that a quiet view changes once a minute at most.
func age(now time.Time, since slp.Time) string {
	switch d := now.Sub(since.Time); {
	case since.IsZero():
		return ""
	case d < time.Minute:
		return "now"
	case d < 100*time.Minute:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}
