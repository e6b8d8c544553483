package pane

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"maestro/plugin/herdr"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

type model struct {
	ctx          context.Context
	source       Source
	own          place // the view's pane, if it runs in Herdr
	readRequests chan readRequest
	now          func() time.Time
	all          bool // the board, as opposed to a runtime pane
	overlay      bool

	width, height int
	teams         []api.BoardTeam // those that need the human first; nil until the first board
	version       string
	lost          error
	output        reading

	// chosen is the key of the row that the human has moved to. Without it the cursor is on the
	// first row, so that it is on a new need when they come to look.
	chosen string
	team   string // the team shown in detail
	inside bool   // on the board, the cursor is in that detail
	page   *page
	remark string // stands in the footer until the next key or tick

	frame frame
}

// The messages, beside api.Board and reading.
type (
	lost   struct{ error }
	tick   struct{}
	remark string
	loaded struct {
		target
		text string
	}
)

func (m *model) Init() tea.Cmd { return nextTick() }

// nextTick moves the ages on.
func nextTick() tea.Cmd { return tea.Tick(20*time.Second, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		m.remark = ""
		cmd = m.press(msg.String())
	case api.Board:
		if m.page != nil && m.page.item != "" && msg.Version != m.version {
			cmd = m.load(m.page.target)
		}
		m.version = msg.Version
		m.lost = nil
		m.teams = append([]api.BoardTeam{}, msg.Teams...)
		slices.SortStableFunc(m.teams, func(a, b api.BoardTeam) int { return min(len(b.NeedsHuman), 1) - min(len(a.NeedsHuman), 1) })
	case lost:
		m.lost = msg.error
	case tick:
		m.remark = ""
		cmd = nextTick()
	case reading:
		m.output = msg
	case remark:
		m.remark = string(msg)
	case loaded:
		if m.page != nil && m.page.target == msg.target {
			m.page.text = msg.text
			m.page.lines = nil
		}
	}
	m.frame = m.draw()
	select { // The reader wants only the latest request.
	case <-m.readRequests:
	default:
	}
	m.readRequests <- readRequest{m.frame.panes, m.version}
	return m, cmd
}

func (m *model) View() tea.View {
	view := tea.NewView(m.frame.text)
	view.AltScreen = true
	return view
}

func (m *model) press(key string) tea.Cmd {
	leave := key == "q" || key == "esc"
	back := leave || key == "left" || key == "h"
	at := m.frame.cursor
	switch {
	case m.all && key == "ctrl+c":
		return tea.Quit
	case m.page != nil && (back || key == "?" || key == "o"):
		m.page = nil
	case m.page != nil && key == "enter":
		return m.visit(m.page.place)
	case m.page != nil:
		m.page.top += linesMoved(key, m.room()-1)
	case key == "?":
		m.page = &page{text: m.help()}
	case m.inside && back && key != "q", m.inside && key == "tab":
		m.inside = false
		m.chosen = m.team
	case m.all && leave:
		return tea.Quit
	case m.all && (key == "right" || key == "l" || key == "tab"):
		m.inside = true
	case leave || key == "ctrl+c":
		m.chosen = ""
		m.remark = "This pane stays until the team stops."
	case key == "c" && at.command != "":
		m.remark = "Copied the command."
		return tea.SetClipboard(at.command)
	case at.item != "" && (key == "o" || key == "space" || key == "enter" && (at.isItem || at.pane == "")):
		m.page = &page{target: at, text: "Reading…"}
		return m.load(at)
	case key == "enter" && at.key != "":
		return m.visit(at.place)
	default:
		m.moveCursor(linesMoved(key, m.height/2))
	}
	return nil
}

func (m *model) moveCursor(by int) {
	stops := m.frame.stops
	if by == 0 || len(stops) == 0 {
		return
	}
	from := slices.Index(stops, m.frame.cursor)
	to := stops[clamp(from+by, len(stops)-1)]
	m.chosen = to.key
	m.team = to.team
}

// linesMoved returns how many lines a key moves.
func linesMoved(key string, page int) int {
	const far = 1 << 30
	switch key {
	case "up", "k":
		return -1
	case "down", "j":
		return 1
	case "pgup", "b":
		return -page
	case "pgdown", "space":
		return page
	case "home", "g":
		return -far
	case "end", "G":
		return far
	}
	return 0
}

func (m *model) load(t target) tea.Cmd {
	return func() tea.Msg {
		text, err := m.source.Item(m.ctx, t.team, t.item)
		if err != nil {
			text = explain(err)
		}
		return loaded{t, text}
	}
}

// visit brings a pane into view. An overlay then gets out of the way.
func (m *model) visit(p place) tea.Cmd {
	return func() tea.Msg {
		if p.pane == "" {
			return remark("There is no pane to go to.")
		}
		client := herdr.Client{Socket: p.socket}
		if m.overlay && m.own.socket == p.socket {
			// An overlay zooms its tab, and Herdr leaves that so if the focus moves within the tab.
			_ = client.Call("pane.zoom", map[string]string{"pane_id": m.own.pane, "mode": "off"}, nil)
		}
		if err := client.Focus(p.pane); err != nil {
			return remark(err.Error())
		}
		switch own := m.own; {
		case own.pane == "":
			return remark("Herdr now shows that pane.")
		case own.socket != p.socket:
			return remark("Another Herdr session now shows that pane.")
		case m.overlay:
			return tea.Quit()
		}
		return nil
	}
}

func explain(err error) string {
	coded := slp.AsError(err)
	return coded.Message + "\nhint: " + cmp.Or(coded.Hint, "maestro doctor")
}

// clamp keeps an index between zero and last.
func clamp(n, last int) int { return max(0, min(n, last)) }
