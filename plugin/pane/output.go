package pane

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"maestro/plugin/herdr"
	"maestro/profiles"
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

// A readRequest names the panes that a view has room for, at one version of the board.
type readRequest struct {
	panes   []place
	version string
}

// A reading is what some panes last said. It lives only in memory.
type reading struct {
	lines map[place][]string
	stale string // when that was, if it is no longer now
}

// A reader reads panes for a view, and spares Herdr while that view is out of sight.
type reader struct {
	own place
	// refocused is set when Herdr's focus has moved. It is nil for a view that is not told.
	refocused *atomic.Bool
	tab       string
	located   time.Time
	hidden    bool

	lines   map[place][]string
	version string
	at      time.Time
}

// run sends a reading whenever it differs from the last.
func (r *reader) run(ctx context.Context, readRequests <-chan readRequest, send func(tea.Msg)) {
	var want readRequest
	var sent reading
	for ticks := time.Tick(readEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case next := <-readRequests:
			same := slices.Equal(next.panes, want.panes)
			want = next
			if same {
				continue
			}
		}
		got := r.read(want, time.Now())
		if !reflect.DeepEqual(got, sent) {
			sent = got
			send(got)
		}
	}
}

func (r *reader) read(want readRequest, now time.Time) reading {
	due := want.version != r.version && now.Sub(r.at) >= rarely
	if len(want.panes) > 0 && (due || r.inSight(now)) {
		if lines, err := screens(want.panes); err == nil {
			r.lines = lines
			r.version = want.version
			r.at = now
		}
	}
	if r.lines != nil && now.Sub(r.at) > staleAfter {
		return reading{r.lines, "as of " + r.at.Format(time.TimeOnly)}
	}
	return reading{lines: r.lines}
}

func screens(panes []place) (map[place][]string, error) {
	lines := map[place][]string{}
	for _, p := range panes {
		screen, err := herdr.Client{Socket: p.socket}.Screen(p.pane, false)
		if err != nil && !herdr.Is(err, "pane_not_found") {
			return nil, err
		}
		lines[p] = outputLines(screen)
	}
	return lines, nil
}

// inSight reports whether Herdr shows the view's tab. Outside Herdr, or in doubt, it is in sight.
func (r *reader) inSight(now time.Time) bool {
	if r.own.pane == "" {
		return true
	}
	client := herdr.Client{Socket: r.own.socket}
	if now.Sub(r.located) >= rarely { // The pane may have been moved.
		pane, _ := client.Pane(r.own.pane)
		r.tab = pane.TabID
		r.located = now
	} else if r.refocused != nil && !r.refocused.Swap(false) {
		return !r.hidden
	}
	focused, err := client.TabFocused(r.tab)
	r.hidden = err == nil && !focused
	return !r.hidden
}

// outputLines returns the lines of a screen that say something, made inert: no blank lines, drawings
// or hints at the right edge, and nothing from a harness's input box down.
func outputLines(text string) []string {
	var lines []string
	screen := strings.Split(inert(text), "\n")
	for _, line := range profiles.AboveInputBox(screen) {
		if hint := strings.HasPrefix(line, strings.Repeat(" ", 32)); slp.Says(line) && !hint {
			lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
		}
	}
	return lines
}

// inert is slp.Inert for a grid of cells, where a tab has no width of its own.
func inert(text string) string { return strings.ReplaceAll(slp.Inert(text), "\t", "    ") }
