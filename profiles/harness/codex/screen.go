package codex

import (
	"maestro/profiles/harness"
	"strings"
)

// ReadBox looks for the lowest marker. Codex draws rules around its box only where it does not
// know the terminal's colours, and an empty box always holds a placeholder.
func (Harness) ReadBox(s harness.Screen) harness.Box {
	for i := max(len(s)-boxRows, 0); i < len(s); i++ {
		s[i] = withoutSparkles(s[i])
	}
	input := s.Unindented(len(s))
	if input >= 0 && s[input].IsRule() {
		input = s.Unindented(input)
	}
	typed, isPrompt := "", false
	if input >= 0 && input < len(s)-2 {
		typed, isPrompt = strings.CutPrefix(s[input].Solid(), "›")
		typed = strings.TrimSpace(typed)
	}
	if isChoice := strings.HasPrefix(strings.TrimLeft(typed, "0123456789"), ". "); isChoice || !isPrompt {
		if harness.ContainsAny(s[max(len(s)-2, 0):].Words(), "press enter to", "enter continue", " confirm", "to submit", "press esc to cancel") {
			return harness.BoxDialog
		}
		return harness.BoxOther
	}
	shown, hints := s[input].Text(), s[len(s)-1].Text()
	starting := hints == "? for shortcuts" && input == len(s)-3
	switch {
	case harness.ContainsAny(hints, "to submit"):
		return harness.BoxDialog
	case starting || harness.ContainsAny(hints, "reverse-i-search", "Browsing", "esc close", "enter ") || harness.ContainsAny(shown, "Viewing sub", "disabled") && typed == "":
		return harness.BoxOther
	case typed != "" || shown == "›":
		return harness.BoxDraft
	}
	return harness.BoxEmpty
}

// boxRows is more than the empty box and its footer take.
const boxRows = 6

// withoutSparkles blanks the Braille dots that Codex lets drift through an empty box.
func withoutSparkles(r harness.Row) harness.Row {
	if !harness.ContainsAny(string(r), "\xe2\xa0", "\xe2\xa1", "\xe2\xa2", "\xe2\xa3") { // how they start in UTF-8
		return r
	}
	return harness.Row(strings.Map(func(c rune) rune {
		if '\u2800' <= c && c <= '\u28ff' {
			return ' '
		}
		return c
	}, string(r)))
}
