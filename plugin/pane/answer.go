package pane

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// openAnswer shows a question whole, or the guard that has tripped, above a box for the human's note.
func (m *model) openAnswer(at target, need slp.Need) tea.Cmd {
	p := &page{target: at, kind: answerPage, title: m.needTitle(at.team, need), text: need.Reason, question: need.Question, input: newInput()}
	p.input.SetValue(m.drafts[at.key])
	m.page = p
	if need.Kind != slp.NeedQuestion {
		p.question = slp.NoQuestion
		return nil
	}
	return load(p, func() (string, error) {
		record, err := m.source.Record(m.ctx, at.team, at.item)
		for _, note := range record.Notes {
			if note.Question == need.Question {
				return "asks: " + note.Body, nil
			}
		}
		return need.Reason, err
	})
}

func newInput() textarea.Model {
	input := textarea.New()
	input.Prompt = "> "
	input.Placeholder = "Your answer"
	input.ShowLineNumbers = false
	input.MaxHeight = 0 // or a long paste would be cut
	input.MaxWidth = 0
	input.KeyMap.InsertNewline.SetKeys("ctrl+j", "shift+enter", "alt+enter")
	// The default styles have colours of their own, and a cursor whose blinking redraws the view.
	var styles textarea.Styles
	styles.Focused.Placeholder = styles.Focused.Placeholder.Faint(true)
	styles.Focused.Prompt = styles.Focused.Prompt.Foreground(cyan)
	input.SetStyles(styles)
	input.Focus()
	return input
}

func (m *model) pressInAnswer(msg tea.KeyPressMsg) tea.Cmd {
	p := m.page
	switch key := msg.String(); key {
	case "esc":
		if m.drafts == nil {
			m.drafts = map[string]string{}
		}
		m.drafts[p.key] = p.input.Value()
		m.page = nil
	case "pgup", "pgdown":
		p.top += linesMoved(key, m.room()/2)
	case "enter":
		if p.sending || strings.TrimSpace(p.input.Value()) == "" {
			return nil
		}
		note := &api.NoteRequest{Item: p.team + ":" + p.item, Text: p.input.Value(), Answers: p.question}
		return m.send(p, note, "Sent to "+p.team+".")
	default:
		return m.edit(msg)
	}
	return nil
}

func (m *model) edit(msg tea.Msg) tea.Cmd {
	if m.page.sending {
		return nil
	}
	var cmd tea.Cmd
	m.page.input, cmd = m.page.input.Update(msg)
	return cmd
}

func (m *model) inputLines(p *page) []string {
	p.input.SetWidth(max(m.inner(), 8))
	p.input.SetHeight(max(min(m.room()/4, 6), 1))
	lines := []string{""}
	for line := range strings.SplitSeq(p.input.View(), "\n") {
		lines = append(lines, margin+line)
	}
	return lines
}
