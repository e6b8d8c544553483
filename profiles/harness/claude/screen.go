package claude

import (
	"slices"
	"strings"
	"time"

	"maestro/profiles/harness"
)

// Claude's screen has the conversation, then the input box between two rules, then a footer:
//
//	✻ Baked for 3s
//	──────────── maestro-lead ─
//	❯ a draft
//	───────────────────────────
//	  ⏸ manual mode on · 1 shell
//
// A dialog or a menu is a panel: a rule with indented rows below it. It stands in the place of
// the box, below it or above it, and wherever it stands it gets the keys.

const promptMark = "❯"

// dialogDelay is that of 2.1.290. By 2.1.358, an approval waits above the box for as long as that holds text.
const dialogDelay = 1500 * time.Millisecond

// ReadScreen implements harness.ScreenReader.
func (Harness) ReadScreen(s harness.Screen) harness.Reading {
	input, bottom, found := findBox(s)
	if !found {
		if draft := scrolledDraft(s); draft != "" {
			return harness.Reading{Box: harness.BoxDraft, Draft: draft, DialogDelay: dialogDelay}
		}
		top := s.Unindented(len(s) - 1) // the last row may be a rule with the agent's name
		return harness.Reading{Box: readPanel(s[max(top, 0):])}
	}
	above, box, footer := s[:input-1], s[input:bottom], s[bottom+1:]

	status := statusLine(above)
	mode := modeLine(footer)
	reading := harness.Reading{Working: isSpinner(status) || strings.Contains(mode, "esc to interrupt")}
	awaitsSubagent := strings.Contains(status, "Waiting for")
	reading.Background = !reading.Working && !awaitsSubagent && countsShells(mode)

	switch panel := panelAbove(above); {
	case panel != nil:
		reading.Box = readPanel(panel)
	case !strings.HasPrefix(box[0].Solid(), promptMark) || slices.ContainsFunc(footer, takesKeys):
		reading.Box = harness.BoxOther
	case !isEmpty(box):
		reading.Box = harness.BoxDraft
		reading.Draft = strings.TrimSpace(strings.TrimPrefix(box.Solid(), promptMark))
		reading.Folded = harness.IsMark(reading.Draft, "Pasted text #")
		reading.DialogDelay = dialogDelay
	case strings.Contains(s[:input].Last(3).Words(), "not logged in ·"):
		reading.Box = harness.BoxLoggedOut
	default:
		reading.Box = harness.BoxEmpty
	}
	return reading
}

// InputRow implements harness.ScreenReader.
func (Harness) InputRow(s harness.Screen) int {
	input, _, found := findBox(s)
	if !found {
		return -1
	}
	return input
}

// findBox returns the first row between the two lowest rules, and the lower rule.
func findBox(s harness.Screen) (input, bottom int, found bool) {
	bottom = s.Unindented(len(s))
	input = s.Unindented(bottom)
	if input < 1 || !s[bottom].IsRule() || s[input].IsRule() {
		return 0, 0, false
	}
	// The upper rule holds the agent's name, which in a narrow pane leaves only its end.
	top := s[input-1]
	return input, bottom, top.IsRule() || strings.HasSuffix(top.Text(), " ─")
}

// scrolledDraft returns the end of a draft that is too long for its box, whose mark is then out of sight.
func scrolledDraft(s harness.Screen) string {
	bottom := s.Unindented(len(s))
	if bottom < 1 || !s[bottom].IsRule() {
		return ""
	}
	// Shell mode has no mode line.
	footer := s[bottom+1:]
	if modeLine(footer) == "" || slices.ContainsFunc(footer, takesKeys) {
		return ""
	}
	top := bottom - 1
	for top >= 0 && !strings.HasSuffix(s[top].Text(), "─") {
		top--
	}
	if top < 0 || top < s.Unindented(bottom) || panelAbove(s[:top]) != nil {
		return ""
	}
	return s[top+1 : bottom].Solid()
}

// isEmpty reports whether the box holds nothing, or only a placeholder.
func isEmpty(box harness.Screen) bool {
	if len(box) > 1 {
		return false
	}
	row := box[0]
	typed := strings.TrimSpace(strings.TrimPrefix(row.Solid(), promptMark))
	// The cursor is a reversed cell, and rests on the first letter of a dim placeholder.
	onlyCursor := typed == row.Reversed() && row.Solid() != row.Text()
	return typed == "" || onlyCursor || isPlaceholder(typed)
}

// isPlaceholder knows by their words the placeholders that follow a prompt. With NO_COLOR they
// are not dim, and the one after an API error would hold a seat's notices for good.
func isPlaceholder(text string) bool {
	return text == "Send a message to try again" ||
		text == "Once fixed, send a message" ||
		strings.HasPrefix(text, "Press up to edit queued messages")
}

// takesKeys reports whether a row of the footer shows that keys would not reach the seat's own
// box. The user's status line is in the footer too, and may say anything.
func takesKeys(row harness.Row) bool {
	text := row.Text()
	if harness.HasAnyPrefix(text, "search prompts", "no matching prompt", "enter to ", "↑/↓ to ", "◯ main") {
		return true
	}
	hasSelection := row.Reversed() != ""
	return hasSelection && harness.ContainsAny(text, "⏸", "⏵⏵")
}

// panelAbove returns the panel that is open just above the input box, or nil.
func panelAbove(above harness.Screen) harness.Screen {
	top := above.Unindented(len(above))
	if top >= 0 && isSpinner(above[top].Text()) {
		above = above[:top]
		top = above.Unindented(top)
	}
	if top >= 0 && above[top].IsRule() && harness.ContainsAny(above[top:].Words(), "enter to ", "esc to ", promptMark) {
		return above[top:]
	}
	// In a low pane, a panel's rule may have scrolled away. A reply never touches the box.
	if harness.ContainsAny(above.Last(1).Words(), "enter to confirm", "enter to select") {
		return above[top+1:]
	}
	return nil
}

// readPanel tells an offer from a dialog, and that from a menu.
func readPanel(panel harness.Screen) harness.Box {
	if isOffer(panel) {
		return harness.BoxOffer
	}
	isQuestion := harness.ContainsAny(panel.Words(),
		"enter to confirm", "enter to stay", "do you want to", "would you like to", "tab to amend", "type something",
		"trust this folder", "trust this repository", "login method", "paste code here", "press enter to continue", "choose the text style")
	if isQuestion {
		return harness.BoxDialog
	}
	return harness.BoxOther
}

// isOffer goes by the title, which no model or command can choose. Esc in an approval or in a
// model's question would refuse it.
func isOffer(panel harness.Screen) bool {
	if len(panel) < 2 || !panel[0].IsRule() {
		return false
	}
	body := panel[1:]
	if last := len(body) - 1; body[last].IsRule() { // it holds the agent's name
		body = body[:last]
	}
	words := body.Words()
	endsInHint := strings.HasSuffix(words, "enter to confirm · esc to cancel") || strings.HasSuffix(words, "enter to confirm · esc to decline")
	if !endsInHint {
		return false
	}
	if strings.HasPrefix(words, "what do you want to do?") {
		return strings.Contains(words, "stop and wait for limit to reset")
	}
	return harness.HasAnyPrefix(words, "teach auto mode about your environment?", "make auto mode your default permission mode?")
}

// statusLine returns the last line that Claude has drawn below the conversation, or "".
func statusLine(above harness.Screen) string {
	last := above.Unindented(len(above))
	if last < 0 || !hasSpinnerMark(above[last].Text()) {
		return ""
	}
	return above[last].Text()
}

func hasSpinnerMark(line string) bool {
	return harness.HasAnyPrefix(line, "· ", "* ", "✢ ", "✳ ", "✶ ", "✻ ", "✽ ")
}

// isSpinner tells "✻ Baking… (3s)" from "✻ Baked for 3s · 1 shell still…".
func isSpinner(line string) bool {
	activity, _, hasEllipsis := strings.Cut(line, "…")
	return hasSpinnerMark(line) && hasEllipsis && !strings.Contains(activity, " for ")
}

// modeLine returns the footer's row that names the permission mode, or "".
func modeLine(footer harness.Screen) string {
	for _, row := range slices.Backward(footer) {
		if harness.HasAnyPrefix(row.Text(), "⏸", "⏵⏵") {
			return row.Text()
		}
	}
	return ""
}

// countsShells reports whether the mode line has a part such as "2 shells".
func countsShells(mode string) bool {
	for part := range strings.SplitSeq(mode, " · ") {
		if strings.HasPrefix(strings.TrimLeft(part, "0123456789"), " shell") {
			return true
		}
	}
	return false
}
