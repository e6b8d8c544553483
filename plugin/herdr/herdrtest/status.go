package herdrtest

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	idle      = "idle"
	working   = "working"
	blocked   = "blocked"
	unknown   = "unknown"
	unchanged = "" // the screen says nothing about the turn
)

// A view is all that Herdr goes by: the terminal's title and its screen.
type view struct {
	title string
	lines lines
}

type lines []string

// last returns the last n lines that are not blank.
func (l lines) last(n int) lines {
	filled := slices.DeleteFunc(slices.Clone(l), func(line string) bool { return strings.TrimSpace(line) == "" })
	return filled[max(0, len(filled)-n):]
}

// around splits at the last line that starts with mark. With no such line, all is below.
func (l lines) around(mark string) (above, below lines) {
	for i, line := range slices.Backward(l) {
		if strings.HasPrefix(strings.TrimSpace(line), mark) {
			return l[:i], l[i+1:]
		}
	}
	return nil, l
}

// say reports whether any of the phrases, given in lower case, is there in any case.
func (l lines) say(phrases ...string) bool {
	text := strings.ToLower(strings.Join(l, "\n"))
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

var compiled sync.Map

// have reports whether a line, less its indent, matches the pattern.
func (l lines) have(pattern string) bool {
	expression, ok := compiled.Load(pattern)
	if !ok {
		expression, _ = compiled.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return slices.ContainsFunc(l, func(line string) bool { return expression.(*regexp.Regexp).MatchString(strings.TrimSpace(line)) })
}

func (l lines) askConsent() bool {
	return l.say("do you want to", "would you like to") && l.say("yes", "❯")
}

// classify returns an agent's state and the rule that gave it. A screen that no rule knows reads
// as idle, even if it is a dialog. Only background_shell_working is a name that Herdr uses too,
// and 0.9 has dropped that rule.
func (s *Server) classify(kind string, v view) (state, rule string) {
	if kind == "claude" {
		return classifyClaude(v, s.old())
	}
	if kind == "copilot" && v.lines.say("enter to select") && v.lines.say("esc to cancel") {
		return blocked, "form"
	}
	if kind != "codex" {
		return idle, "" // Maestro learns their other states from the link
	}
	if state, rule = classifyCodex(v); rule == "" && !s.old() {
		state = unknown
	}
	return state, rule
}

func classifyClaude(v view, old bool) (state, rule string) {
	const border, spark, modeLine = "───", `^[*·✢✶✻✽] +`, `^[⏵⏸].*`
	screen, title := v.lines, lines{v.title}
	rest, footer := screen.around(border)
	history, box := rest.around(border)
	switch {
	case title.have(`^[⠀-⣿◐-◓] `):
		return working, "spinner_in_title"
	case screen.last(3).say("showing detailed transcript"):
		return unchanged, "transcript"
	case footer.say("esc to cancel") && (footer.say("enter to confirm") || footer.say("enter to select") && footer.say("to navigate")):
		return blocked, "form"
	case screen.last(12).have(modeLine + `esc to interrupt|` + spark + `\S.*…( +\(\d+[hms][ ·]|$)`):
		return working, "turn"
	case old && screen.last(5).have(modeLine+`· +[1-9]\d* shells? +·`):
		return working, "background_shell_working"
	case history.last(1).have(spark + `Waiting for \d+ background agent`):
		return working, "subagents"
	case len(box) < len(rest) && box.have(`^❯`) && !box.say("enter to select", "esc to cancel", "to navigate"):
		return idle, "input_box"
	case screen.say("select model") && screen.say("enter to set as default"):
		return unchanged, "model_menu"
	case screen.say("do you want to proceed?") && screen.say("esc to cancel", "bash command") && screen.have(`^(❯ *)?(\d\. *)?(Yes|No)\b`):
		return blocked, "permission"
	case !screen.have(`^❯$`) && (screen.askConsent() || screen.say("waiting for permission", "tab to amend", "review your answers")):
		return blocked, "question"
	case title.have(`^✳ `):
		return idle, "star_in_title"
	}
	return idle, ""
}

func classifyCodex(v view) (state, rule string) {
	screen, title := v.lines, lines{v.title}
	_, footer := screen.around("›")
	switch {
	case title.say("action required"):
		return blocked, "alert_in_title"
	case title.have(`(^| )[⠇⠋⠏⠙⠦⠧⠴⠸⠹⠼]( |$)`):
		return working, "spinner_in_title"
	case footer.say("q to quit") && footer.say("to edit prev"):
		return unchanged, "transcript"
	case screen[:1].have(`^> You are in `) && screen.say("do you trust the contents"):
		return blocked, "trust"
	case footer.say("press enter to confirm or esc to cancel", "enter to submit a", "allow command?"):
		return blocked, "form"
	case screen.askConsent() || screen.say("[y/n]", "yes (y)"):
		return blocked, "question"
	case screen.last(3).have(`^[•◦] +Working \(.*esc to interrupt\)`) && !screen.last(3).say("conversation interrupted"):
		return working, "turn"
	case title.have(`.`):
		return idle, "title"
	}
	return idle, ""
}
