package claude

import (
	"maestro/profiles/harness"
	"slices"
	"strings"
)

// ReadBox looks for the box between the two lowest rules, with only the footer below it.
func (Harness) ReadBox(s harness.Screen) harness.Box {
	bottom := s.Unindented(len(s))
	input := s.Unindented(bottom)
	// The upper rule holds the agent's name, which in a narrow pane leaves only its end.
	if input < 1 || !s[bottom].IsRule() || !s[input-1].IsRule() && !strings.HasSuffix(s[input-1].Text(), " ─") || s[input].IsRule() {
		return question(s)
	}
	typed, isPrompt := strings.CutPrefix(s[input].Solid(), "❯")
	if !isPrompt || slices.ContainsFunc(s[bottom+1:], takesKeys) {
		return harness.BoxOther
	}
	// The cursor is a reversed cell, and rests on the first letter of a placeholder.
	cursor := s[input].Reversed()
	hasPlaceholder := s[input].Solid() != s[input].Text()
	if typed = strings.TrimSpace(typed); bottom == input+1 && (typed == "" || typed == cursor && hasPlaceholder || invites(typed)) {
		if strings.Contains(s[max(input-3, 0):input].Words(), "not logged in ·") {
			return harness.BoxLoggedOut
		}
		return harness.BoxEmpty
	}
	return harness.BoxDraft
}

// invites knows by their words the placeholders that follow a prompt. With NO_COLOR they
// are not dim, and the one after an API error would hold a seat's notices for good.
func invites(text string) bool {
	return text == "Send a message to try again" || text == "Once fixed, send a message" || strings.HasPrefix(text, "Press up to edit queued messages")
}

// takesKeys reports whether a row of the footer shows that keys would not reach the
// seat's own box. The user's status line is in the footer too, and may say anything.
func takesKeys(r harness.Row) bool {
	text := r.Text()
	for _, start := range []string{"search prompts", "no matching prompt", "enter to ", "↑/↓ to ", "◯ main"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	selected := r.Reversed() != ""
	return selected && harness.ContainsAny(text, "⏸", "⏵⏵")
}

// question tells a dialog from a menu, by what stands below the rule that opens it.
func question(s harness.Screen) harness.Box {
	top := s.Unindented(len(s) - 1) // the last row may be a rule with the agent's name
	asked := s[max(top, 0):].Words()
	if harness.ContainsAny(asked, "enter to confirm", "enter to stay", "do you want to", "would you like to", "tab to amend", "type something",
		"trust this folder", "login method", "paste code here", "press enter to continue", "choose the text style") {
		return harness.BoxDialog
	}
	return harness.BoxOther
}
