package harness

import (
	"iter"
	"slices"
	"strings"
)

// A Box is the state of a harness's input box.
type Box int

// Only BoxEmpty and BoxLoggedOut are safe to type into. The box is empty also while the harness works.
const (
	BoxEmpty     Box = iota
	BoxDraft         // a person's unsent text
	BoxDialog        // trust, login, approval, update: a question for the human
	BoxOther         // a menu, a search, shell mode, still starting, or not recognised
	BoxLoggedOut     // empty, under word that nobody is logged in; a prompt finds a login made elsewhere
)

// A ScreenReader can tell from a harness's screen whether it is safe to type to.
type ScreenReader interface {
	ReadBox(Screen) Box
}

// ParseScreen takes a pane's visible screen, with its ANSI styles.
func ParseScreen(ansiScreen string) Screen {
	s := make(Screen, 0, strings.Count(ansiScreen, "\n")+1)
	for line := range strings.SplitSeq(ansiScreen, "\n") {
		s = append(s, Row(strings.TrimSuffix(line, "\r")))
	}
	for len(s) > 0 && s[len(s)-1].Text() == "" {
		s = s[:len(s)-1]
	}
	return s
}

// A Screen is a pane's rows, down to the last that holds text. It is read from the bottom up.
// Both harnesses indent whatever a model, a command or a person wrote, so what starts in the
// first column is their own drawing.
type Screen []Row

// Unindented returns the nearest row above end that starts in the first column, or -1.
func (s Screen) Unindented(end int) int {
	for end--; end >= 0; end-- {
		if first := s[end].first(); first != "" && first[0] != ' ' {
			break
		}
	}
	return max(end, -1)
}

// Words returns the rows as one line in lower case, so that a phrase is found however it wraps.
func (s Screen) Words() string {
	var all []string
	for _, r := range s {
		all = slices.AppendSeq(all, strings.FieldsSeq(r.Text()))
	}
	return strings.ToLower(strings.Join(all, " "))
}

// ContainsAny reports whether text holds one of the phrases.
func ContainsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// A Row is a line of a screen with its styles. Herdr resets them on each line.
type Row string

type style struct{ dim, reverse bool }

// spans yields the row's runs of text, each with its style.
func (r Row) spans() iter.Seq2[string, style] {
	return func(yield func(string, style) bool) {
		var st style
		for rest := string(r); rest != ""; {
			var text string
			if text, rest, _ = strings.Cut(rest, "\x1b["); text != "" && !yield(text, st) {
				return
			}
			end := strings.IndexFunc(rest, func(c rune) bool { return c >= '@' })
			if end < 0 {
				return
			}
			if rest[end] == 'm' {
				st.apply(rest[:end])
			}
			rest = rest[end+1:]
		}
	}
}

// apply follows one SGR sequence. A 2 or a 7 among a colour's arguments is not a style.
func (st *style) apply(parameters string) {
	skip, colour := 0, false
	for p := range strings.SplitSeq(parameters, ";") {
		switch {
		case skip > 0:
			skip--
		case colour && p == "2":
			skip, colour = 3, false
		case colour:
			skip, colour = 1, false
		case p == "38" || p == "48" || p == "58":
			colour = true
		case p == "" || p == "0":
			*st = style{}
		case p == "2" || p == "22":
			st.dim = p == "2"
		case p == "7" || p == "27":
			st.reverse = p == "7"
		}
	}
}

func (r Row) first() string {
	for text := range r.spans() {
		return text
	}
	return ""
}

// IsRule reports whether a horizontal line starts in the first column.
func (r Row) IsRule() bool { return strings.HasPrefix(r.first(), "─") }

// Text returns what the row shows, trimmed.
func (r Row) Text() string { return r.where(func(style) bool { return true }) }

// Solid returns the text that is not dim, trimmed. Both harnesses dim a placeholder.
func (r Row) Solid() string { return r.where(func(st style) bool { return !st.dim }) }

// Reversed returns the text in reverse video, trimmed: a cursor or a selection.
func (r Row) Reversed() string { return r.where(func(st style) bool { return st.reverse }) }

func (r Row) where(keep func(style) bool) string {
	var kept strings.Builder
	for text, st := range r.spans() {
		if keep(st) {
			kept.WriteString(text)
		}
	}
	return strings.TrimSpace(kept.String())
}
