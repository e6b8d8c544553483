package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"maestro/runtime/slp"
)

// footerLines is how many waiting notices stand at the foot of a command's output.
const footerLines = 5

func (a *app) printf(format string, args ...any) { fmt.Fprintf(a.out, format, args...) }

// print prints data as JSON, or has text print it.
func (a *app) print(data any, text func()) error {
	if !a.json {
		text()
		return nil
	}
	encoded, err := json.Marshal(data)
	a.printJSON(encoded)
	return err
}

func (a *app) printJSON(data []byte) { a.printf(`{"ok":true,"data":%s}`+"\n", slp.InertJSON(data)) }

func (a *app) showNext(guide slp.Guide) {
	a.printf("%s%s", waitingLines(a.waiting, footerLines), nextLine(guide))
}

func nextLine(guide slp.Guide) string {
	if guide.Next == "" {
		return ""
	}
	return "next: " + guide.Next + "\n"
}

func waitingLines(lines []string, limit int) (text string) {
	for _, line := range lines[:min(len(lines), limit)] {
		text += "waiting: " + line + "\n"
	}
	if len(lines) > limit {
		text += fmt.Sprintf("waiting: %d more\n", len(lines)-limit)
	}
	return text
}

func already(guide slp.Guide) string {
	if guide.Repeated {
		return " (already, so nothing changed)"
	}
	return ""
}

// indented makes a text inert, and indents its later lines so that none can pass for Maestro's own.
func indented(text string) string {
	return strings.ReplaceAll(strings.TrimRight(slp.Inert(text), "\n"), "\n", "\n  ")
}

func quotedLines(lines []string, indent string) (text string) {
	for _, line := range lines {
		text += indent + "│ " + line + "\n"
	}
	return text
}

func teamName(team slp.TeamView) string { return fmt.Sprintf("%s g%d", team.TeamID, team.Generation) }

// itemID writes an id as this caller must type it: outside a seat it needs the team.
func itemID(item slp.ItemView) string {
	if !inSeat() {
		return item.TeamID + ":" + item.ID
	}
	return item.ID
}

// A colour is a terminal's own, so that it suits a light theme and a dark one.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "1;31"
	green  colour = "32"
	yellow colour = "33"
)

var coloured = sync.OnceValue(func() bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(os.Stdout.Fd()))
})

func (c colour) of(text string) string {
	if !coloured() {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
