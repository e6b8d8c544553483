package show

import (
	"fmt"
	"strings"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// Report prints a generation as Markdown: a summary, and then the full record, folded.
func (p *Page) Report(_ *api.ReportRequest, report api.Report) {
	p.summary(report)
	p.Printf("\n<details>\n<summary>The full record</summary>\n")
	p.fullRecord(report)
	p.Printf("\n</details>\n")
}

func (p *Page) fullRecord(report api.Report) {
	team := report.Team
	p.Printf("\n- State: %s\n- Started: %s\n", team.State, stamp(team.StartedAt))
	if team.State == api.Stopped {
		p.Printf("- Stopped: %s by `%s`, after %s\n", stamp(team.StoppedAt), team.StoppedBy, between(team.StartedAt, team.StoppedAt))
	}
	if team.Emergency {
		p.block("Emergency stop", string(team.StopReason))
	} else {
		p.block("Closing reason", string(team.StopReason))
	}
	p.block("Worktrees", strings.Join(team.KeptWork, "\n"))

	p.Printf("\n## Work\n")
	asked := map[string]string{}
	for _, record := range report.Work {
		p.reportItem(record, asked)
	}
	if len(report.Decisions) > 0 {
		p.Printf("\n## Decisions\n")
	}
	for _, d := range interleave(report.Decisions) {
		p.Printf("\n### %s\n", d.ID)
		p.block(fmt.Sprintf("%s, `%s` decided (%s)", stamp(d.CreatedAt), d.Actor, decisionLinks(d)), d.Choice)
		p.block("Why", d.Why)
	}

	p.refusals(report.Work)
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
	p.Printf("\n## Tokens\n\nSpent is what counts against the budget: a tenth of the cache reads, and all the rest.\n\n")
	p.Printf("| Seat | Harness | Input | Output | Cache read | Cache write | Spent |\n|---|---|--:|--:|--:|--:|--:|\n")
	for _, role := range roles {
		cells := "unknown | unknown | unknown | unknown | unknown"
		if role.Tokens != nil {
			cells = tokenCells(*role.Tokens, role.Tokens.Spent())
		}
		p.Printf("| `%s` | %s | %s |\n", role.Name, role.Harness, cells)
	}
	sum, spent, known := knownTokens(roles)
	if known > 0 {
		p.Printf("| %d of %d seats | | %s |\n", known, len(roles), tokenCells(sum, spent))
	}
}

// knownTokens adds up the seats whose tokens are known. Each seat's spending is rounded by itself, as the budget does it.
func knownTokens(roles []api.RoleView) (sum slp.Tokens, spent int64, seats int) {
	for _, role := range roles {
		if role.Tokens != nil {
			sum = sum.Plus(*role.Tokens)
			spent += role.Tokens.Spent()
			seats++
		}
	}
	return sum, spent, seats
}

func tokenCells(t slp.Tokens, spent int64) string {
	return fmt.Sprintf("%d | %d | %d | %d | %d", t.Input, t.Output, t.CacheRead, t.CacheWrite, spent)
}

func (p *Page) reportItem(record api.ItemRecord, asked map[string]string) {
	w := record.Work
	p.Printf("\n### %s: %s, `%s`\n", w.ID, itemState(w), w.AssignedTo)
	p.block(fmt.Sprintf("%s, `%s` added", stamp(w.CreatedAt), w.CreatedBy), w.Objective)
	for _, event := range record.History {
		switch {
		case event.Note != nil:
			p.reportNote(w.ID, event.Note, asked)
		case event.Return != nil:
			p.reportReturn(event.Return)
		case event.Acceptance != nil:
			e := event.Acceptance
			p.Printf("\n%s, `%s` **%s** it, after %s.\n", stamp(e.CreatedAt), e.Actor, e.Outcome, between(w.CreatedAt, e.CreatedAt))
			p.block("Reason", string(e.Reason))
		}
	}
}

// reportNote prints a question only the first time, since it is often passed up word for word.
func (p *Page) reportNote(item string, note *api.NoteView, asked map[string]string) {
	who := fmt.Sprintf("%s, `%s`", stamp(note.CreatedAt), note.Actor)
	question := strings.TrimSpace(note.Body)
	switch {
	case note.Flag == slp.Optional(slp.Refused): // it has a section of its own
	case note.Flag != slp.Optional(slp.Blocked):
		p.block(who+" noted"+inBrackets(note.Flag), note.Body)
	case asked[question] != "":
		p.Printf("\n%s asked `%s` %s.\n", who, note.Actor.Above(), asked[question])
	default:
		asked[question] = fmt.Sprintf("the question that `%s` first put on %s", note.Actor, item)
		p.block(fmt.Sprintf("%s asked `%s`", who, note.Actor.Above()), note.Body)
	}
}

func (p *Page) reportReturn(r *api.ReturnView) {
	p.block(fmt.Sprintf("%s, `%s` returned (%d)", stamp(r.CreatedAt), r.Actor, r.Revision), r.Body)
	p.block("Its claim of proof, unverified", string(r.Proof))
	p.block("Blocker", string(r.Blocker))
	p.block("Risk", string(r.Risk))
	if r.Check != nil {
		p.block("The check, run by Maestro, "+checkLabel(r.Check), "$ "+r.Check.Command+"\n"+r.Check.Output)
	}
	if r.Snapshot != nil {
		p.block("Changed", strings.Join(r.Changed, "\n"))
		p.Printf("\nSnapshot: `%s`\n", r.Commit)
	}
}

func between(from, to slp.Time) time.Duration { return to.Sub(from.Time).Round(time.Second) }
