package pane

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"maestro/plugin/herdr"
)

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	switch {
	case m.all && key == "ctrl+c":
		return tea.Quit
	case m.page == nil:
		return m.pressOnRow(key, m.frame.cursor)
	case m.page.kind == answerPage:
		return m.pressInAnswer(msg)
	case m.page.kind == approvalPage && (key == "y" || key == "n"):
		return m.approve(key == "y")
	}
	return m.pressOnPage(key)
}

func (m *model) pressOnRow(key string, at target) tea.Cmd {
	for _, action := range m.actions(at) {
		if action.key == key {
			return action.run()
		}
	}
	switch key {
	case "?":
		m.page = &page{kind: helpPage, text: m.help()}
	case "a", "r":
		if m.source.Act != nil {
			m.remark = "Move with ↑↓ to a row with [" + key + "]."
		}
	case "q", "ctrl+c":
		return m.leave()
	case "esc":
		if !m.inside {
			return m.leave()
		}
		m.backToTeams()
	case "left", "h":
		m.backToTeams()
	case "right", "l":
		m.inside = m.all
	case "tab":
		if m.inside {
			m.backToTeams()
		} else {
			m.inside = m.all
		}
	case "o", "space":
		if at.item != "" {
			return m.openItem(at)
		}
		m.moveCursor(linesMoved(key, m.height/2))
	case "enter":
		if at.opensItem() {
			return m.openItem(at)
		}
		if at.key != "" {
			return m.visit(at.place)
		}
	case "c":
		if at.command != "" {
			m.remark = "Copied the command."
			return tea.SetClipboard(at.command)
		}
	default:
		m.moveCursor(linesMoved(key, m.height/2))
	}
	return nil
}

func (m *model) pressOnPage(key string) tea.Cmd {
	switch key {
	case "q", "esc", "left", "h", "?", "o":
		m.page = nil
	case "enter":
		return m.visit(m.page.place)
	case "d":
		if m.page.kind == itemPage {
			return m.openDiff(m.page.target)
		}
	default:
		m.page.top += linesMoved(key, m.room()-1)
	}
	return nil
}

func (m *model) leave() tea.Cmd {
	if m.all {
		return tea.Quit
	}
	m.chosen = ""
	m.remark = "This pane stays until the team stops."
	return nil
}

func (m *model) backToTeams() {
	if m.inside {
		m.inside = false
		m.chosen = m.team
	}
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

// visit brings a pane into view. An overlay then gets out of the way.
func (m *model) visit(p place) tea.Cmd {
	return func() tea.Msg {
		if p.pane == "" {
			return remark("There is no pane to go to.")
		}
		client := herdr.Client{Socket: p.socket}
		if m.overlay && m.own.socket == p.socket {
			// An overlay zooms its tab, and Herdr leaves that so if the focus moves within the tab.
			_ = client.Unzoom(m.own.pane)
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
