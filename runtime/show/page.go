// Package show turns replies into what a command prints. The plugin process does that for most
// commands, since a new process takes longer to decode a reply than a running one to print it.
// Start at reply.go.
package show

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// footerLines is how many waiting notices stand at the foot of a command's output.
const footerLines = 5

// A Page is one command's output.
type Page struct {
	bytes.Buffer
	Form   api.Form
	InSeat bool
	// AwayFromHub is set for a reader who gave --hub.
	AwayFromHub bool
	// Waiting holds the notices to show at the foot.
	Waiting []string
	// MaxBytes is how many bytes a list or a decision may take, or zero for no limit.
	MaxBytes int
}

// Printf adds to the page.
func (p *Page) Printf(format string, args ...any) { fmt.Fprintf(p, format, args...) }

// Either prints data as JSON if that is the page's form, and otherwise has text print it.
func (p *Page) Either(data any, text func()) {
	if p.Form != api.AsJSON {
		text()
		return
	}
	encoded, _ := json.Marshal(data)
	p.Printf(`{"ok":true,"data":%s}`+"\n", slp.InertJSON(encoded))
}

// JSONLength returns about how many bytes data takes to print as JSON.
func JSONLength(data any) int {
	encoded, _ := json.Marshal(data)
	return len(encoded)
}

// Failure prints an error.
func (p *Page) Failure(err *slp.Error) {
	if p.Form == api.AsJSON {
		encoded, _ := json.Marshal(err)
		p.Printf(`{"ok":false,"error":%s}`+"\n", slp.InertJSON(encoded))
		return
	}
	p.Printf("error: %s: %s\n%shint: %s\n", err.Code, Indented(err.Message), waitingLines(p.Waiting, footerLines), Indented(p.advice(err.Hint)))
}

// Next ends the page with the notices that wait, and what to do now.
func (p *Page) Next(next string) {
	p.WriteString(waitingLines(p.Waiting, footerLines) + nextLine(p.advice(next)))
}

// command writes a command as the page's reader must type it.
func (p *Page) command(line string) string {
	if p.AwayFromHub {
		return slp.FromAnyFolder(line)
	}
	return line
}

// advice does the same for each command in a hint.
func (p *Page) advice(line string) string {
	if p.AwayFromHub {
		return slp.AdviceFromAnyFolder(line)
	}
	return line
}

func nextLine(next string) string {
	if next == "" {
		return ""
	}
	return "next: " + next + "\n"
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

// ItemID writes an id as the page's reader must type it: outside a seat it needs the team.
func (p *Page) ItemID(item api.ItemView) string {
	if !p.InSeat {
		return item.TeamID + ":" + item.ID
	}
	return item.ID
}

// A Colour is a terminal's own, so that it suits a light theme and a dark one.
type Colour string

// The colours.
const (
	Bold   Colour = "1"
	Dim    Colour = "2"
	Red    Colour = "1;31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Paint colours a text, if the page is for a terminal.
func (p *Page) Paint(c Colour, text string) string {
	if p.Form != api.AsColour {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// Indented makes a text inert, and indents its later lines so that none can pass for Maestro's own.
func Indented(text string) string {
	return strings.ReplaceAll(strings.TrimRight(slp.Inert(text), "\n"), "\n", "\n  ")
}

// Quoted sets off a pane's lines.
func Quoted(lines []string, indent string) (text string) {
	for _, line := range lines {
		text += indent + "│ " + line + "\n"
	}
	return text
}

// TeamName shows a generation as "shop g2".
func TeamName(team api.TeamView) string { return fmt.Sprintf("%s g%d", team.TeamID, team.Generation) }

// Duration words a time from the config as a person would write it there.
func Duration(d time.Duration) string {
	text := strings.Replace(d.String(), "m0s", "m", 1)
	return strings.Replace(text, "h0m", "h", 1)
}

// Count words a number of things, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
