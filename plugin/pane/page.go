package pane

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
)

type pageKind int

const (
	helpPage pageKind = iota
	itemPage
	diffPage
	answerPage
	approvalPage
)

// A page covers the view with one text, which scrolls.
type page struct {
	target
	kind        pageKind
	title, text string
	// lines is the text as it is drawn at width.
	lines []string
	width int
	top   int

	// sending is set while the page's request is under way, and failure once that has failed.
	sending bool
	failure string

	// An answer page has the id of its question, or slp.NoQuestion, and the box to type in.
	question int
	input    textarea.Model

	// An approval page keeps the request that it was opened on, whatever comes later.
	approval api.Approval
	openedAt time.Time
	// seenWhole is set once its last line has been drawn.
	seenWhole bool
}

// loaded brings the text of a page.
type loaded struct {
	page *page
	text string
}

func (p *page) show(text string) {
	p.text = text
	p.lines = nil
}

func (m *model) openItem(at target) tea.Cmd {
	m.page = &page{target: at, kind: itemPage, text: "Reading…"}
	return m.loadItem(m.page)
}

func (m *model) loadItem(p *page) tea.Cmd {
	return load(p, func() (string, error) { return m.source.Item(m.ctx, p.team, p.item) })
}

func (m *model) openDiff(at target) tea.Cmd {
	if at.key == at.team { // a team's row stands for all its work, and not only for its result
		at.item = ""
	}
	m.page = &page{target: at, kind: diffPage, text: "Reading…"}
	return load(m.page, func() (string, error) {
		diff, err := m.source.Diff(m.ctx, at.team, at.item)
		if diff.Patch == "" {
			diff.Patch = "Nothing has changed."
		}
		return diff.Title + "\n" + diff.Patch, err
	})
}

func load(p *page, read func() (string, error)) tea.Cmd {
	return func() tea.Msg {
		text, err := read()
		if err != nil {
			text = explain(err)
		}
		return loaded{p, text}
	}
}

// drawPage puts the text above whatever must stay in view.
func (m *model) drawPage() string {
	p := m.page
	if p.lines == nil || p.width != m.width {
		p.lines = m.pageLines(p)
		p.width = m.width
	}
	room := max(m.room()-len(m.fixedLines(p)), 0)
	p.top = clamp(p.top, len(p.lines)-room)
	end := min(p.top+room, len(p.lines))
	if end == len(p.lines) && room > 0 && m.width >= narrowest {
		p.seenWhole = true
	}

	footer := m.pageHints(p)
	if len(p.lines) > room {
		footer = m.spread(footer, faint(fmt.Sprintf("%d%%", 100*end/len(p.lines))))
	}
	return m.compose(slices.Concat(p.lines[p.top:end], m.fixedLines(p)), footer)
}

func (m *model) pageLines(p *page) []string {
	lines := []string{""}
	if p.title != "" {
		lines = append(lines, styled(m.wrap(p.title, margin), bold)...)
	}
	switch p.kind {
	case approvalPage:
		return append(lines, m.requestLines(p.approval)...)
	case diffPage:
		return append(lines, m.diffLines(p.text)...)
	}
	return append(lines, m.wrap(strings.TrimRight(p.text, "\n"), margin)...)
}

// fixedLines stand below a page's text, and do not scroll.
func (m *model) fixedLines(p *page) []string {
	warning := p.failure
	if warning == "" && !p.sending && m.needAt(p.target) == nil {
		switch p.kind {
		case approvalPage:
			warning = "This request no longer waits."
		case answerPage:
			warning = "This has been answered elsewhere."
		}
	}
	var lines []string
	if warning != "" {
		lines = append([]string{""}, styled(m.wrap(warning, margin), colour(red))...)
	}
	if p.kind == approvalPage && warning == "" {
		lines = []string{"", margin + paint(cyan, "[y] approve  [n] refuse")}
		if p.approval.RefuseOnly {
			lines[1] = margin + paint(cyan, "[n] refuse  [enter] approve in pane")
		} else if !p.seenWhole {
			lines[1] = margin + paint(cyan, "↓ there is more to read")
		}
	}
	if p.kind == answerPage {
		lines = append(lines, m.inputLines(p)...)
	}
	return lines
}

func (m *model) pageHints(p *page) string {
	keys := []hint{{"esc", "back"}, {"↑↓", "scroll"}}
	switch {
	case p.kind == answerPage:
		return m.fitHints([]hint{{"enter", "send"}, {"esc", "back"}, {"ctrl+j", "new line"}, {"pgup pgdn", "scroll"}}, 6)
	case p.kind == approvalPage && m.needAt(p.target) == nil:
	case p.kind == approvalPage && p.approval.RefuseOnly:
		keys = append([]hint{{"n", "refuse"}}, keys...)
	case p.kind == approvalPage && p.seenWhole:
		keys = append([]hint{{"y", "approve"}, {"n", "refuse"}}, keys...)
	case p.kind == approvalPage:
		keys = []hint{{"↓", "read on"}, {"n", "refuse"}, {"esc", "back"}}
	case p.kind == itemPage:
		keys = append(keys, hint{"d", "diff"})
	}
	if p.pane != "" {
		keys = append(keys, hint{"enter", "go to its pane"})
	}
	return m.fitHints(keys, 6)
}

// diffLines draws a title and the patch below it.
func (m *model) diffLines(text string) []string {
	title, patch, _ := strings.Cut(text, "\n")
	lines := styled(m.wrap(title, margin), bold)
	inHeading := false
	for line := range strings.SplitSeq(strings.TrimRight(patch, "\n"), "\n") {
		parts := m.chop(inert(line), margin)
		word, _, _ := strings.Cut(line, " ")
		switch {
		case word == "diff":
			inHeading = true
			parts = append([]string{""}, styled(parts, bold)...)
		case inHeading && (word == "index" || word == "---" || word == "+++"):
			continue // they only repeat the file's name and give its hash
		case word == "@@":
			inHeading = false
			parts = styled(parts, colour(cyan))
		case strings.HasPrefix(line, "+"):
			parts = styled(parts, colour(green))
		case strings.HasPrefix(line, "-"):
			parts = styled(parts, colour(red))
		}
		lines = append(lines, parts...)
	}
	return lines
}

// chop breaks one inert line at the edge, and drops no character of it, not even a space.
func (m *model) chop(line, indent string) []string {
	parts := strings.Split(ansi.Hardwrap(line, max(m.width-1-width(indent), 8), true), "\n")
	for i := range parts {
		parts[i] = indent + parts[i]
	}
	return parts
}
