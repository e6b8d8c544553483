package show

import (
	"strings"

	"maestro/runtime/slp"
)

// This file sets what somebody wrote as code, where Markdown, HTML and mentions mean nothing.

// block prints a labelled text in full, if there is one.
func (p *Page) block(label, text string) {
	if text == "" {
		return
	}
	fence := backticksAround(text, 3)
	p.Printf("\n%s:\n\n%stext\n%s\n%[2]s\n", label, fence, strings.TrimRight(slp.Inert(text), "\n"))
}

// span returns a text as part of a line, shortened.
func span(text string) string {
	const longest = 300
	text = slp.Shorten(text, longest)
	ticks := backticksAround(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// backticksAround returns a run of backticks that is longer than any in the text.
func backticksAround(text string, least int) string {
	run := 0
	for _, b := range []byte(text) {
		run++
		if b != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
