package show

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// Report prints a generation's record as Markdown.
func (p *Page) Report(_ *api.ReportRequest, report api.Report) {
	team := report.Team
	p.Printf("# %s\n", TeamName(team))
	p.Printf("\nOutcome: **%s**\n", cmp.Or(team.Outcome, "unknown"))
	p.block("Objective", team.Objective)
	for _, record := range report.Work {
		if done := record.Acceptance; record.Work.AssignedTo == slp.Lead && done != nil && done.Outcome == slp.Accepted {
			last := record.Returns[len(record.Returns)-1]
			p.block("Result of "+record.Work.ID, last.Body)
			p.block("Blocker of "+record.Work.ID, string(last.Blocker))
		}
	}
	p.Printf("\n- State: %s\n- Started: %s\n", team.State, stamp(team.StartedAt))
	if team.State == api.Stopped {
		p.Printf("- Stopped: %s by `%s`, after %s\n", stamp(team.StoppedAt), team.StoppedBy, between(team.StartedAt, team.StoppedAt))
	}
	p.Printf("- Work: %d DONE, %d unfinished\n", team.WorkCounts.Done, team.WorkCounts.Unfinished())
	if team.Emergency {
		p.block("Emergency stop", string(team.StopReason))
	} else {
		p.block("Closing reason", string(team.StopReason))
	}
	p.block("Worktrees", strings.Join(team.KeptWork, "\n"))

	p.Printf("\n## Work\n")
	for _, record := range report.Work {
		p.reportItem(record)
	}
	if len(report.Decisions) > 0 {
		p.Printf("\n## Decisions\n")
	}
	for _, d := range interleave(report.Decisions) {
		p.Printf("\n### %s\n", d.ID)
		p.block(fmt.Sprintf("%s, `%s` decided (%s)", stamp(d.CreatedAt), d.Actor, decisionLinks(d)), d.Choice)
		p.block("Why", d.Why)
	}

	p.tokens(team.Roles)
}

// interleave merges the team's decisions with the Hub's. Each store's keep the order of their ids.
// The two share no ids, so between them the clock decides.
func interleave(decisions []slp.Decision) []slp.Decision {
	var teams, hubs, merged []slp.Decision
	for _, d := range decisions {
		if d.Actor == slp.Hub {
			hubs = append(hubs, d)
		} else {
			teams = append(teams, d)
		}
	}
	for _, d := range teams {
		for len(hubs) > 0 && hubs[0].CreatedAt.Before(d.CreatedAt.Time) {
			merged = append(merged, hubs[0])
			hubs = hubs[1:]
		}
		merged = append(merged, d)
	}
	return append(merged, hubs...)
}

func (p *Page) tokens(roles []api.RoleView) {
	p.Printf("\n## Tokens\n\n| Seat | Harness | Input | Output | Cache read | Cache write |\n|---|---|--:|--:|--:|--:|\n")
	var sum slp.Tokens
	known := 0
	for _, role := range roles {
		cells := "unknown | unknown | unknown | unknown"
		if t := role.Tokens; t != nil {
			cells = tokenCells(*t)
			known++
			sum.Input += t.Input
			sum.Output += t.Output
			sum.CacheRead += t.CacheRead
			sum.CacheWrite += t.CacheWrite
		}
		p.Printf("| `%s` | %s | %s |\n", role.Name, role.Harness, cells)
	}
	if known > 0 {
		p.Printf("| %d of %d seats | | %s |\n", known, len(roles), tokenCells(sum))
	}
}

func tokenCells(t slp.Tokens) string {
	return fmt.Sprintf("%d | %d | %d | %d", t.Input, t.Output, t.CacheRead, t.CacheWrite)
}

func (p *Page) reportItem(record api.ItemRecord) {
	w := record.Work
	p.Printf("\n### %s: %s, `%s`\n", w.ID, itemState(w), w.AssignedTo)
	p.block(fmt.Sprintf("%s, `%s` added", stamp(w.CreatedAt), w.CreatedBy), w.Objective)
	for _, event := range record.History {
		switch {
		case event.Note != nil:
			e := event.Note
			p.block(fmt.Sprintf("%s, `%s` noted%s", stamp(e.CreatedAt), e.Actor, inBrackets(e.Flag)), e.Body)
		case event.Return != nil:
			e := event.Return
			p.block(fmt.Sprintf("%s, `%s` returned (%d)", stamp(e.CreatedAt), e.Actor, e.Revision), e.Body)
			p.block("Proof", string(e.Proof))
			p.block("Blocker", string(e.Blocker))
			p.block("Risk", string(e.Risk))
			if e.Snapshot != nil {
				p.block("Changed", strings.Join(e.Changed, "\n"))
				p.Printf("\nSnapshot: `%s`\n", e.Commit)
			}
		case event.Acceptance != nil:
			e := event.Acceptance
			p.Printf("\n%s, `%s` **%s** it, after %s.\n", stamp(e.CreatedAt), e.Actor, e.Outcome, between(w.CreatedAt, e.CreatedAt))
			p.block("Reason", string(e.Reason))
		}
	}
}

// block prints a text that somebody wrote inside a fence longer than any in it, where Markdown,
// HTML and mentions mean nothing.
func (p *Page) block(label, text string) {
	if text == "" {
		return
	}
	longest, run := 2, 0
	for _, b := range []byte(text) {
		if b == '`' {
			run++
		} else {
			run = 0
		}
		longest = max(longest, run)
	}
	p.Printf("\n%s:\n\n%stext\n%s\n%[2]s\n", label, strings.Repeat("`", longest+1), strings.TrimRight(slp.Inert(text), "\n"))
}

func between(from, to slp.Time) time.Duration { return to.Sub(from.Time).Round(time.Second) }
