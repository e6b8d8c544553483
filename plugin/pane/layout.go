package pane

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

const (
	// margin is where the cursor stands.
	margin = "  "
	// narrow is the width below which cells are shortened.
	narrow = 60
)

// A target is what a row stands for, and so what the keys do there.
type target struct {
	key string // the same for the same row of a later board
	place
	team, item, command string
	isItem              bool
}

// opensItem reports whether Enter opens the row's item, and does not go to a pane.
func (t target) opensItem() bool { return t.isItem || t.item != "" && t.pane == "" }

// A row is one line of the view. The cursor stops only at one with a key.
type row struct {
	text string
	target
}

// A frame is one picture, and what the keys need to know of it.
type frame struct {
	text   string
	stops  []target
	cursor target
	top    int
	panes  []place // whose output it has room for
}

// choose puts the cursor on the chosen row, or else on the first.
func (f *frame) choose(rows []row, chosen string) {
	f.stops = nil
	f.cursor = target{}
	for _, r := range rows {
		if r.key == "" || slices.Contains(f.stops, r.target) {
			continue
		}
		f.stops = append(f.stops, r.target)
		if len(f.stops) == 1 || r.key == chosen {
			f.cursor = r.target
		}
	}
}

// draw lays the sections out in order of importance. Pane output takes the room that is left.
func (m *model) draw() frame {
	f := frame{top: m.frame.top}
	room := m.room()
	switch {
	case m.page != nil:
		f.text = m.drawPage()
		return f
	case len(m.teams) == 0:
		m.inside = false
		f.text = m.compose(m.wrap(m.absence(), margin), m.rowHints(f.cursor))
		return f
	}
	rows := slices.Concat(m.needRows(), m.warningRows())
	var list []row
	if m.all {
		list = m.teamRows()
		m.inside = m.inside && m.teamIndex() >= 0 && m.teams[m.teamIndex()].State != api.Stopped
		if !m.inside {
			f.choose(slices.Concat(rows, list), m.chosen)
			m.team = f.cursor.team
		}
	}
	shown := max(m.teamIndex(), 0)
	team := &m.teams[shown]
	detail := m.detail(team)
	switch {
	case m.inside:
		f.choose(detail, m.chosen)
	case !m.all:
		f.choose(slices.Concat(rows, detail), m.chosen)
	}
	list = around(list, shown, max(room/3, 5))
	rows = slices.Concat(rows, m.section("TEAMS", "with tokens spent, of budget", list), detail)
	output, panes := m.outputRows(team, f.cursor.place, room-len(rows))
	f.panes = panes
	return m.scroll(f, append(rows, output...), room)
}

// around cuts a list down to the rows around one of them, and says which those are.
func around(list []row, index, most int) []row {
	if len(list) <= most {
		return list
	}
	from := clamp(index-most/2, len(list)-most)
	extent := faint(fmt.Sprintf("%d–%d of %d", from+1, from+most, len(list)))
	return append(list[from:from+most], row{text: extent})
}

// scroll finishes a frame. It moves no further than it takes to show the cursor's rows, and at
// either end shows what lies beyond.
func (m *model) scroll(f frame, rows []row, room int) frame {
	var lines []string
	first, last := len(rows), 0
	for i, r := range rows {
		mark := margin
		if r.key != "" && r.target == f.cursor {
			mark = paint(cyan, "▌") + " "
			first = min(first, i)
			last = i
		}
		lines = append(lines, mark+ansi.Truncate(strings.TrimRight(r.text, " "), m.inner(), "…"))
	}
	if len(f.stops) == 0 || f.cursor == f.stops[0] && !m.inside {
		f.top = 0
	} else if f.cursor == f.stops[len(f.stops)-1] && m.inside == m.all {
		f.top = len(lines)
	}
	f.top = clamp(min(max(f.top, last+2-room), first), len(lines)-room)
	footer := m.rowHints(f.cursor)
	if below := len(lines) - f.top - room; below > 0 {
		footer = m.spread(footer, faint(fmt.Sprintf("↓%d", below)))
	}
	f.text = m.compose(lines[f.top:], footer)
	return f
}

func (m *model) teamIndex() int {
	return slices.IndexFunc(m.teams, func(t api.BoardTeam) bool { return t.TeamID == m.team })
}

// compose puts the header and the footer around as much of the body as fits.
func (m *model) compose(body []string, footer string) string {
	switch {
	case m.remark != "":
		footer = " " + bold(oneLine(m.remark))
	case m.lost != nil && m.teams != nil:
		footer = " " + paint(red, "Not live, trying again: ") + oneLine(slp.AsError(m.lost).Message)
	}
	lines := make([]string, max(m.height, 2))
	copy(lines[1:1+m.room()], body)
	lines[0] = m.header()
	lines[len(lines)-1] = footer
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	return strings.Join(lines[:min(m.height, len(lines))], "\n")
}

// section puts a heading over rows, if there are any. A short terminal gets no gap above it.
func (m *model) section(title, note string, rows []row) []row {
	if len(rows) == 0 {
		return nil
	}
	return slices.Concat(m.gap(), []row{{text: bold(title) + "  " + faint(note)}}, rows)
}

// gap is one blank row, or none in a short terminal.
func (m *model) gap() []row {
	if !m.tall() {
		return nil
	}
	return []row{{}}
}

func (m *model) tall() bool { return m.height >= 24 }

// room is the height of the body.
func (m *model) room() int { return max(m.height-2-len(m.gap()), 1) }

// inner is the width of a row, between the cursor's margin and the right one.
func (m *model) inner() int { return m.width - 3 }

// spread pushes right to the right margin, and cuts left if it must.
func (m *model) spread(left, right string) string {
	return cell(left, m.width-2-width(right)) + " " + right
}

// wrap makes a text inert and breaks it into indented lines that fit a row.
func (m *model) wrap(text, indent string) []string {
	lines := strings.Split(ansi.Wrap(inert(text), max(m.inner()-width(indent), 8), ""), "\n")
	for i := range lines {
		lines[i] = indent + lines[i]
	}
	return lines
}
