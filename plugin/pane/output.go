package pane

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

const (
	readEvery = 4 * time.Second
	// Output older than staleAfter says so.
	staleAfter = 10 * time.Second
	// rarely is how often a view that nobody sees may read.
	rarely = time.Minute
)

// A place is a pane in one of Herdr's sessions.
type place struct{ socket, pane string }

// A reading is what some panes said at one time. It lives only in memory.
type reading struct {
	lines   map[place][]string
	at      time.Time
	version string // of the board at that time
}

// A reader reads panes for a view, and spares Herdr while that view is out of sight.
// It does one read at a time.
type reader struct {
	own     place
	tab     string
	located time.Time
}

func newReader(getenv func(string) string) *reader {
	return &reader{own: place{herdr.SocketPath(getenv), getenv("HERDR_PANE_ID")}}
}

// read returns the panes' output, or the last reading if a new one is not worth its cost.
func (r *reader) read(panes []place, version string, last reading, now time.Time) reading {
	due := version != last.version && now.Sub(last.at) >= rarely
	if len(panes) == 0 || !due && !r.inSight(now) {
		return last
	}
	next := reading{map[place][]string{}, now, version}
	for _, p := range panes {
		screen, err := herdr.Client{Socket: p.socket}.Screen(p.pane, false)
		if err != nil && !herdr.Is(err, "pane_not_found") {
			return last
		}
		next.lines[p] = telling(screen)
	}
	return next
}

// inSight reports whether Herdr shows the view's tab. Outside Herdr, or in doubt, it is in sight.
func (r *reader) inSight(now time.Time) bool {
	if r.own.pane == "" {
		return true
	}
	client := herdr.Client{Socket: r.own.socket}
	if now.Sub(r.located) >= rarely { // The pane may have been moved.
		pane, _ := client.Pane(r.own.pane)
		r.tab, r.located = pane.TabID, now
	}
	var result struct{ Tab struct{ Focused bool } }
	return client.Call("tab.get", map[string]string{"tab_id": r.tab}, &result) != nil || result.Tab.Focused
}

// telling returns the lines of a screen that say something, made inert: no blank lines or
// rules, and nothing from a harness's input box down.
func telling(text string) []string {
	var lines []string
	screen := strings.Split(inert(text), "\n")
	for _, line := range screen[:inputBox(screen)] {
		if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsSpace(r) && !isFrame(r) }) {
			lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
		}
	}
	return lines
}

// inputBox returns the line on which the input box begins, or len(screen) if none shows.
// Menus use the same marker, but indented or before a number.
func inputBox(screen []string) int {
	for i, line := range slices.Backward(screen) {
		text := strings.TrimLeft(line, "❯›")
		if text == line {
			continue
		}
		numbered := strings.HasPrefix(strings.TrimLeft(text, " 0123456789"), ". ")
		if ruled := i > 0 && strings.HasPrefix(screen[i-1], "──"); !numbered && (ruled || strings.HasPrefix(line, "›")) {
			return i
		}
		break
	}
	return len(screen)
}

// isFrame reports whether r is one of Unicode's box-drawing or block characters.
func isFrame(r rune) bool { return r >= '─' && r <= '▟' }

// inert is slp.Inert for a grid of cells, where a tab has no width of its own.
func inert(text string) string { return strings.ReplaceAll(slp.Inert(text), "\t", "    ") }
