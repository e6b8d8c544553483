package show

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// You tells a seat who it is.
func You(seat slp.Actor, team, worktree string) string {
	text := fmt.Sprintf("you: %s in %s; your reviewer: %s\n", seat, team, seat.Above())
	if worktree != "" {
		text += "your folder: " + slp.Shorten(worktree, 200) + "\n"
	}
	return text
}

func itemLine(w api.ItemView) string {
	return fmt.Sprintf("%s %s %s: %s\n", w.ID, itemState(w), w.AssignedTo, slp.Shorten(w.Objective, 100))
}

func (p *Page) room() int {
	if p.MaxBytes == 0 {
		return math.MaxInt32
	}
	return p.MaxBytes
}

// wholeSeatStatus prints status --all. A list that is too long keeps its newest entries.
func (p *Page) wholeSeatStatus(status api.Status) {
	var items, earlier, decisions []string
	for _, w := range status.Work {
		items = append(items, itemLine(w))
	}
	for _, e := range status.Earlier {
		line := "last generation: " + itemLine(e.Work)
		if e.Result != "" {
			line += "  result: " + string(e.Result) + "\n"
		}
		earlier = append(earlier, line)
	}
	for _, d := range status.Decisions {
		decisions = append(decisions, Event(api.Event{Decision: &d}))
	}
	if len(strings.Join(decisions, "")) > p.room()/2 {
		for i, d := range status.Decisions {
			decisions[i] = fmt.Sprintf("decision %s: %s; in full: maestro status %[1]s\n", d.ID, slp.Shorten(d.Choice, slp.SummaryLength))
		}
	}

	p.WriteString(whoIsWho(status, len(status.Team.Roles)))
	foot := newestLines("earlier", earlier, p.room()/8) + newestLines("decisions", decisions, p.room()/2)
	if len(items) == 0 {
		items = []string{"no unfinished work\n"}
	}
	p.WriteString(newestLines("work", items, p.room()-p.Len()-len(foot)) + foot)
	p.Next(status.Next)
}

// newestLines joins the last lines of a list that fit. key is the list's name in JSON.
func newestLines(key string, lines []string, room int) string {
	start := len(lines)
	for start > 0 && len(lines[start-1]) <= room {
		start--
		room -= len(lines[start])
	}
	kept := lines[start:]
	if start > 0 {
		kept = slices.Insert(kept, 0, fmt.Sprintf("%d older: .data.%s in maestro status --all --json\n", start, key))
	}
	return strings.Join(kept, "")
}

// decisionFrom prints as much of a decision as fits. from is the value of --from.
func (p *Page) decisionFrom(from string, result api.DecisionResult) {
	place, _ := api.ParsePlace(from)
	passage := Passage{Entry: 1, Text: Event(api.Event{Decision: &result.Decision})}
	id := result.Decision.ID
	if !p.InSeat && result.Decision.Actor != slp.Hub {
		id = string(result.Decision.TeamID) + ":" + id
	}
	p.WriteString(Source{ID: id, Passages: []Passage{passage}, MaxBytes: p.room()}.From(place).Text)
	p.Next(result.Next)
}
