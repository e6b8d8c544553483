package pane

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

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
	// jumpedAt is when the cursor last came to another row with no key pressed.
	jumpedAt time.Time
	team     string // the team shown in detail
	inside   bool   // on the board, the cursor is in that detail
	page     *page
	// drafts holds the answers that were left unsent, by their row's key.
	drafts map[string]string
	// remark stands in the footer until the next key or the second tick: the first may come at once.
	remark    string
	remarkOld bool

	frame frame
}

// The messages, beside api.Board, reading, loaded and acted.
type (
	lost   struct{ error }
	tick   struct{}
	remark string
)

func (m *model) Init() tea.Cmd { return nextTick() }

// nextTick moves the ages on.
func nextTick() tea.Cmd { return tea.Tick(20*time.Second, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	before := m.frame.cursor.key
	m.frame = m.draw()
	if _, isBoard := msg.(api.Board); isBoard && before != "" && m.frame.cursor.key != before {
		m.jumpedAt = m.now()
	}
	select { // The reader wants only the latest request.
	case <-m.readRequests:
	default:
	}
	m.readRequests <- readRequest{m.frame.panes, m.version}
	return m, cmd
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.KeyPressMsg:
		m.remark = ""
		m.remarkOld = false
		return m.press(msg)
	case tea.PasteMsg:
		if m.page != nil && m.page.kind == answerPage {
			return m.edit(msg)
		}
	case api.Board:
		return m.receive(msg)
	case lost:
		m.lost = msg.error
	case tick:
		if m.remarkOld {
			m.remark = ""
		}
		m.remarkOld = m.remark != ""
		return nextTick()
	case reading:
		m.output = msg
	case remark:
		m.remark = string(msg)
	case loaded:
		msg.page.show(msg.text)
	case acted:
		m.finish(msg)
	}
	return nil
}

func (m *model) receive(board api.Board) tea.Cmd {
	changed := board.Version != m.version
	m.version = board.Version
	m.lost = nil

	var needy, others []api.BoardTeam
	for _, team := range slices.Concat(board.Teams, board.Stopped) {
		team.NeedsHuman = withApprovals(team)
		if len(team.NeedsHuman) > 0 {
			needy = append(needy, team)
		} else {
			others = append(others, team)
		}
	}
	m.teams = append(append([]api.BoardTeam{}, needy...), others...)

	if changed && m.page != nil && m.page.kind == itemPage {
		return m.loadItem(m.page)
	}
	return nil
}

func (m *model) View() tea.View {
	view := tea.NewView(m.frame.text)
	view.AltScreen = true
	return view
}

// teamNamed returns nil for a team that is not on the board.
func (m *model) teamNamed(id string) *api.BoardTeam {
	for i := range m.teams {
		if m.teams[i].TeamID == id {
			return &m.teams[i]
		}
	}
	return nil
}

// needAt returns the need that a row stands for, while that lasts.
func (m *model) needAt(at target) *slp.Need {
	team := m.teamNamed(at.team)
	if team == nil {
		return nil
	}
	for i, need := range team.NeedsHuman {
		if needKey(team, need) == at.key {
			return &team.NeedsHuman[i]
		}
	}
	return nil
}

func explain(err error) string {
	coded := slp.AsError(err)
	return coded.Message + "\nhint: " + cmp.Or(coded.Hint, "maestro doctor")
}

// clamp keeps an index between zero and last.
func clamp(n, last int) int { return max(0, min(n, last)) }
