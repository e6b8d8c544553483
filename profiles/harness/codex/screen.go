package codex

import (
	"slices"
	"strings"
	"time"

	"maestro/profiles/harness"
)

// Codex's screen has the conversation, then the input box, then a footer that ends in key hints:
//
//	• Working (3s • esc to interrupt)
//
//	› Ask Codex to do anything
//
//	  model · folder
//	  ? for shortcuts
//
// The box has rules only where Codex does not know the terminal's colours, and an empty box always
// holds a placeholder. A dialog or a menu stands in the box's place, and marks its choice alike.

// boxRows is more than the empty box and its footer take.
const boxRows = 6

// ReadScreen implements harness.ScreenReader.
func (h Harness) ReadScreen(s harness.Screen) harness.Reading {
	bottom := s.Last(boxRows)
	for i, row := range bottom {
		bottom[i] = withoutSparkles(row)
	}
	input := h.InputRow(s)
	hasFooter := input < len(s)-2
	if input < 0 || !hasFooter {
		return harness.Reading{Box: readPanel(s)}
	}
	reading := harness.Reading{Box: readBox(s[input:]), Working: showsWork(s[:input])}
	if reading.Box == harness.BoxDraft {
		reading.Draft, _ = cutPromptMark(withoutFooter(s[input:]).Solid())
		reading.Folded = harness.IsMark(reading.Draft, "Pasted Content ")
		reading.DialogDelay = time.Second
	}
	return reading
}

// withoutFooter takes the screen from the input box down. The box ends in a rule, or else in a blank row.
func withoutFooter(box harness.Screen) harness.Screen {
	if rule := slices.IndexFunc(box, harness.Row.IsRule); rule >= 0 {
		return box[:rule]
	}
	for i, row := range slices.Backward(box) {
		if row.Text() == "" {
			return box[:i]
		}
	}
	return box
}

// InputRow implements harness.ScreenReader.
func (Harness) InputRow(s harness.Screen) int {
	input := s.Unindented(len(s))
	if input >= 0 && s[input].IsRule() {
		input = s.Unindented(input)
	}
	if input < 0 {
		return -1
	}
	typed, hasMark := cutPromptMark(s[input].Solid())
	isChoice := strings.HasPrefix(strings.TrimLeft(typed, "0123456789"), ". ")
	if !hasMark || isChoice {
		return -1
	}
	return input
}

// cutPromptMark returns what follows the mark. At effort ultra, the mark is doubled.
func cutPromptMark(line string) (rest string, found bool) {
	rest = strings.TrimLeft(line, "›»")
	return strings.TrimSpace(rest), rest != line
}

// readBox takes the screen from the input box down.
func readBox(box harness.Screen) harness.Box {
	typed, _ := cutPromptMark(box[0].Solid())
	shown, _ := cutPromptMark(box[0].Text())
	hints := box[len(box)-1].Text()

	// The box is drawn a moment before a trust dialog, and the row with the model only after it.
	starting := hints == "? for shortcuts" && len(box) == 3
	inMenu := harness.ContainsAny(hints, "reverse-i-search", "Browsing", "esc close", "enter ")
	disabled := typed == "" && harness.ContainsAny(shown, "Viewing sub", "disabled")
	switch {
	case strings.Contains(hints, "to submit"):
		return harness.BoxDialog
	case starting || inMenu || disabled:
		return harness.BoxOther
	case typed != "" || shown == "":
		return harness.BoxDraft
	}
	return harness.BoxEmpty
}

// readPanel tells, on a screen with no input box, an offer from a dialog, and that from a menu.
func readPanel(s harness.Screen) harness.Box {
	// An approval shows a command, which may hold any words, but it ends in other choices and hints.
	const limitMenu = "request increase? 1. yes (y) 2. no (default) (n) enter select · esc back"
	const limitMenuRows = 10
	if strings.HasSuffix(strings.ReplaceAll(s.Last(limitMenuRows).Words(), "› ", ""), limitMenu) {
		return harness.BoxOffer
	}
	if harness.ContainsAny(s.Last(2).Words(), "press enter to", "enter continue", " confirm", "to submit", "press esc to cancel") {
		return harness.BoxDialog
	}
	return harness.BoxOther
}

// showsWork looks above the box for the line that times a running turn. With animations off, that
// line is the only sign: the terminal's title, which Herdr goes by, stays as it is.
func showsWork(above harness.Screen) bool {
	// Below the line there may be a list of queued messages, and the box's rule.
	const rowsToCheck = 3
	end := len(above)
	for range rowsToCheck {
		start := above.Unindented(end)
		if start < 0 {
			return false
		}
		if strings.Contains(above[start:end].Words(), "worked for ") {
			return false // what stands above belongs to a turn that has ended
		}
		if timesTurn(above[start].Text()) {
			return true
		}
		end = start
	}
	return false
}

// timesTurn reports whether a line is like "• Working (1m 3s • esc to interrupt)". A narrow pane
// cuts its end, and a model's reasoning replaces its first word.
func timesTurn(line string) bool {
	if _, isPrompt := cutPromptMark(line); isPrompt {
		return false
	}
	before, _, found := strings.Cut(line, "s • esc")
	return found && strings.HasSuffix(strings.TrimRight(before, "0123456789hm "), "(")
}

// withoutSparkles blanks the Braille dots that Codex lets drift through an empty box.
func withoutSparkles(row harness.Row) harness.Row {
	blanked := strings.Map(func(c rune) rune {
		if '\u2800' <= c && c <= '\u28ff' {
			return ' '
		}
		return c
	}, string(row))
	return harness.Row(blanked)
}
