package slp

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CheckText refuses a text that is empty, too long or not UTF-8. what names it in the error.
func CheckText(what, text string) error {
	switch {
	case len(text) > MaxText:
		return Errorf(InvalidArgument, "%s is longer than 1 MiB", what).Hintf("put it in a file, and name the file in the text")
	case !utf8.ValidString(text):
		return Errorf(InvalidArgument, "%s is not valid UTF-8", what).Hintf("convert it first, for example with iconv -t UTF-8")
	case strings.TrimFunc(text, isBlank) == "":
		return Errorf(InvalidArgument, "%s is empty", what).Hintf("give the text in quotes, or - to read standard input")
	}
	return nil
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

// isControl reports whether a terminal would act on r instead of showing it.
func isControl(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// Inert spells out whatever in text could steer a terminal. Lines and tabs stay.
func Inert(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r == '\n' || r == '\t' || !isControl(r):
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

// InertJSON escapes what could steer a terminal and JSON lets stand. The values stay the same.
func InertJSON(encoded []byte) []byte {
	out := make([]byte, 0, len(encoded))
	for _, r := range string(encoded) {
		if r > '~' && isControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// IsShortened reports whether a text ends as one does that Shorten has cut.
func IsShortened(text string) bool { return strings.HasSuffix(text, "…") }

// Shorten returns text as one line of at most limit characters with no control bytes.
// It ends in an ellipsis if anything was left out.
func Shorten(text string, limit int) string {
	var line []rune
	gap := false
	for _, r := range text {
		if isBlank(r) || isControl(r) {
			gap = len(line) > 0
			continue
		}
		if gap {
			line = append(line, ' ')
			gap = false
		}
		line = append(line, r)
		if len(line) > limit {
			return string(line[:limit-1]) + "…"
		}
	}
	return string(line)
}

// FirstFew words at most limit of a list's values, and counts the rest in one more entry.
func FirstFew[T any](values []T, limit int, word func(T) string) []string {
	var few []string
	for _, value := range values[:min(len(values), limit)] {
		few = append(few, word(value))
	}
	if len(values) > limit {
		few = append(few, fmt.Sprintf("and %d more", len(values)-limit))
	}
	return few
}

// Summary is text as a notice carries it. A shell may receive a notice if its harness quits at
// the wrong moment, and a harness attaches the file after an @, so such signs become lookalikes.
func Summary(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\'', '`':
			return '’'
		case '"':
			return '”'
		case ';':
			return ','
		case '|', '&', '$', '<', '>', '(', ')', '{', '}', '!', '\\', '@':
			return r - '!' + '！'
		}
		return r
	}, Shorten(text, SummaryLength))
}

// ShellQuote makes s one word in sh, bash, zsh and fish.
func ShellQuote(s string) string {
	plain := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-+.,/:@", r))
	}
	if s != "" && strings.TrimFunc(s, plain) == "" {
		return s
	}
	// fish reads a backslash inside single quotes, so it stands outside them too.
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(s) + "'"
}

// Says reports whether a line of a screen holds more than blanks, drawings or a rule with a title.
func Says(line string) bool {
	return !strings.HasPrefix(line, "──") && strings.ContainsFunc(line, func(r rune) bool { return !isBlank(r) && !unicode.Is(unicode.So, r) })
}

// LastLines returns the last n lines of a screen that say something, made inert.
func LastLines(screen string, n int) (lines []string) {
	for line := range strings.Lines(screen) {
		text := strings.TrimLeft(line, " ")
		if Says(text) {
			lines = append(lines, line[:min(len(line)-len(text), 8)]+Shorten(text, 200))
		}
	}
	return lines[max(len(lines)-n, 0):]
}
