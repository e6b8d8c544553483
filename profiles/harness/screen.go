package harness

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// A Screen is a pane's rows, down to the last that holds text. It is read from the bottom up.
// A harness indents whatever a model, a command or a person wrote, so what starts in the
// first column is its own drawing.
type Screen []Row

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

// Unindented returns the nearest row above end that starts in the first column, or -1.
func (s Screen) Unindented(end int) int {
	for end--; end >= 0; end-- {
		first := s[end].first()
		if first != "" && first[0] != ' ' {
			return end
		}
	}
	return -1
}

// Last returns the last n rows, or all if there are fewer.
func (s Screen) Last(n int) Screen { return s[max(len(s)-n, 0):] }

// Words returns the rows as one line in lower case, so that a phrase is found however it wraps.
func (s Screen) Words() string {
	var all []string
	for _, r := range s {
		all = slices.AppendSeq(all, strings.FieldsSeq(r.Text()))
	}
	return strings.ToLower(strings.Join(all, " "))
}

// Says reports whether the rows hold a phrase in lower case, however it wraps inside a frame.
func (s Screen) Says(phrase string) bool {
	words := strings.FieldsFunc(s.Words(), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Contains(strings.Join(words, " "), phrase)
}

// Solid returns the rows as one line, less what is dim.
func (s Screen) Solid() string {
	var all []string
	for _, r := range s {
		all = append(all, r.Solid())
	}
	return strings.TrimSpace(strings.Join(all, " "))
}

// IsMark reports whether text is one pair of square brackets, whose content begins with the words.
func IsMark(text, words string) bool {
	return strings.HasPrefix(text, "["+words) && strings.Index(text, "]") == len(text)-1
}

// ContainsAny reports whether text holds one of the phrases.
func ContainsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// HasAnyPrefix reports whether text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// A Row is a line of a screen with its styles. Herdr resets them on each line.
type Row string

type style struct{ dim, reverse bool }

// spans yields the row's runs of text, each with its style.
func (r Row) spans() iter.Seq2[string, style] {
	return func(yield func(string, style) bool) {
		var st style
		for rest := string(r); rest != ""; {
			text, sequence, _ := strings.Cut(rest, "\x1b[")
			if text != "" && !yield(text, st) {
				return
			}
			end := strings.IndexFunc(sequence, func(c rune) bool { return c >= '@' })
			if end < 0 {
				return
			}
			if sequence[end] == 'm' {
				st.apply(sequence[:end])
			}
			rest = sequence[end+1:]
		}
	}
}

// apply follows one SGR sequence. A 2 or a 7 among a colour's arguments is not a style.
func (st *style) apply(parameters string) {
	skip := 0
	colour := false
	for p := range strings.SplitSeq(parameters, ";") {
		switch {
		case skip > 0:
			skip--
		case colour && p == "2": // red, green and blue follow
			skip = 3
			colour = false
		case colour: // an index follows
			skip = 1
			colour = false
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
func (r Row) IsRule() bool { return HasAnyPrefix(r.first(), "─", "▔") }

// Text returns what the row shows, trimmed.
func (r Row) Text() string { return r.where(func(style) bool { return true }) }

// Solid returns the text that is not dim, trimmed. A placeholder is dim.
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
