package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// This file prints the opening of a report: what a pull request needs, in at most 30 lines.

// listLines is the most that each of the three lists may take.
const listLines = 4

func (p *Page) summary(report api.Report) {
	team := report.Team
	p.Printf("# %s\n\nOutcome: **%s**\n\n", TeamName(team), cmp.Or(team.Outcome, "unknown"))
	p.Printf("- Objective: %s\n", span(team.Objective))
	results := acceptedResults(report)
	p.results(results)
	p.changes(report)
	p.checkLine(team, results)
	p.list("Blockers and risks", blockersAndRisks(report))
	p.list("Changes of mind", changesOfMind(report))
	p.list("Decisions", standingDecisions(report))
	p.tokenLine(team)
	p.refusalLine(report.Work)
}

// A result is the accepted return of one of the Lead's items.
type result struct {
	item string
	api.ReturnView
}

// acceptedResults returns them with the team's own result, which its outcome rests on, last.
func acceptedResults(report api.Report) []result {
	var results []result
	for _, record := range report.Work {
		done := record.Acceptance
		if record.Work.AssignedTo == slp.Lead && done != nil && done.Outcome == slp.Accepted {
			results = append(results, result{item: record.Work.ID, ReturnView: record.Returns[len(record.Returns)-1]})
		}
	}
	if own := report.Team.Result; own != nil {
		at := slices.IndexFunc(results, func(r result) bool { return r.item == own.WorkID })
		if at >= 0 {
			last := results[at]
			results = append(slices.Delete(results, at, at+1), last)
		}
	}
	return results
}

func (p *Page) results(results []result) {
	if len(results) == 0 {
		return
	}
	var lines []string
	for _, r := range results {
		lines = append(lines, "Result of "+r.item+": "+span(r.Body))
	}
	for _, line := range newest(lines, 2) {
		p.Printf("- %s\n", line)
	}
	if proof := results[len(results)-1].Proof; proof != "" {
		p.Printf("- The Lead claims, unverified: %s\n", span(string(proof)))
	}
}

// changes says how much work there was. It may take three lines.
func (p *Page) changes(report api.Report) {
	if report.Team.Branch != "" {
		p.branchLines(report)
	}
	counts := report.Team.WorkCounts
	p.Printf("- Work: %d DONE, %d unfinished\n", counts.Done, counts.Unfinished())
}

func (p *Page) checkLine(team api.TeamView, results []result) {
	switch {
	case team.Check == "":
		p.Printf("- Check: none was set, so Maestro has verified nothing\n")
	case len(results) == 0 || results[len(results)-1].Check == nil:
		p.Printf("- Check: %s has no accepted result\n", span(string(team.Check)))
	default:
		check := results[len(results)-1].Check
		p.Printf("- Check, run by Maestro: %s **%s**\n", span(check.Command), checkLabel(check))
	}
}

func (p *Page) tokenLine(team api.TeamView) {
	_, _, known := knownTokens(team.Roles)
	switch known {
	case 0:
		p.Printf("- Tokens spent: not counted\n")
	case len(team.Roles):
		p.Printf("- Tokens spent: %s\n", Spending(team))
	default:
		p.Printf("- Tokens spent: %s, counting %d of %d seats\n", Spending(team), known, len(team.Roles))
	}
}

func (p *Page) list(title string, lines []string) {
	if len(lines) == 0 {
		p.Printf("- %s: none recorded\n", title)
		return
	}
	p.Printf("- %s:\n", title)
	for _, line := range newest(lines, listLines) {
		p.Printf("  - %s\n", line)
	}
}

// newest keeps the last lines, and says on the last how many it has left out.
func newest(lines []string, most int) []string {
	left := len(lines) - most
	if left <= 0 {
		return lines
	}
	lines = lines[left:]
	lines[most-1] += fmt.Sprintf(" (%d more in the full record)", left)
	return lines
}

// blockersAndRisks lists the gravest last, since those are kept. Only an item's latest return counts.
func blockersAndRisks(report api.Report) []string {
	var peers, risks, blockers []string
	for _, record := range report.Work {
		w := record.Work
		if w.Blocked {
			blockers = append(blockers, fmt.Sprintf("%s has an unanswered question from `%s`: %s", w.ID, w.AskedBy, span(lastQuestion(record))))
		}
		if len(record.Returns) == 0 || w.AcceptanceOutcome == slp.Optional(slp.Cancelled) {
			continue
		}
		last := record.Returns[len(record.Returns)-1]
		blocker := lineIf(last.Blocker, "Blocker on "+w.ID)
		risk := lineIf(last.Risk, "Risk in "+w.ID)
		if w.AssignedTo == slp.Lead {
			blockers = append(blockers, blocker...)
			risks = append(risks, risk...)
		} else {
			peers = slices.Concat(peers, risk, blocker)
		}
	}
	blockers = append(blockers, failedAndLeftBehind(report)...)
	for _, id := range report.Team.UnreadNotes {
		blockers = append(blockers, "The team stopped before the Hub's note on "+id+" had reached it")
	}
	if report.Team.Emergency {
		blockers = append(blockers, lineIf(report.Team.StopReason, "Emergency stop")...)
	}
	return slices.Concat(peers, risks, blockers)
}

// failedAndLeftBehind names the Lead's items since its last accepted one that failed the check, and were
// cancelled. Only a branch takes their changes out again.
func failedAndLeftBehind(report api.Report) (lines []string) {
	for _, record := range report.Work {
		w := record.Work
		if report.Team.Branch != "" || w.AssignedTo != slp.Lead || record.Acceptance == nil || len(record.Returns) == 0 {
			continue
		}
		last := record.Returns[len(record.Returns)-1]
		if record.Acceptance.Outcome == slp.Accepted {
			lines = nil
		} else if last.Check != nil && !last.Check.Passed {
			lines = append(lines, fmt.Sprintf("%s failed the check and was cancelled, and its changes are still in the folder: %s", w.ID, span(string(last.Blocker))))
		}
	}
	return lines
}

func lastQuestion(record api.ItemRecord) string {
	answered := map[int]bool{}
	for _, note := range slices.Backward(record.Notes) {
		answered[note.Answers] = true
		if note.Question != 0 && !answered[note.Question] && string(note.Actor) == string(record.Work.AskedBy) {
			return note.Body
		}
	}
	return ""
}

func lineIf(text slp.Optional, label string) []string {
	if text == "" {
		return nil
	}
	return []string{label + ": " + span(string(text))}
}

// changesOfMind lists what was cancelled or decided anew, and last what was said from above unasked.
func changesOfMind(report api.Report) []string {
	var undone, said []string
	for _, d := range interleave(report.Decisions) {
		if d.ReplacedBy != "" {
			undone = append(undone, fmt.Sprintf("%s was replaced by %s: %s", d.ID, d.ReplacedBy, span(d.Choice)))
		}
	}
	for _, record := range report.Work {
		if done := record.Acceptance; done != nil && done.Outcome == slp.Cancelled {
			why := cmp.Or(string(done.Reason), record.Work.Objective)
			undone = append(undone, fmt.Sprintf("%s was cancelled: %s", record.Work.ID, span(why)))
		}
		unasked, _ := wordsFromAbove(record)
		said = append(said, unasked...)
	}
	return slices.Concat(undone, said)
}

// standingDecisions lists the team's, and last the Hub's with its answers.
func standingDecisions(report api.Report) []string {
	var teams, hubs, noted []string
	answering := map[string]string{} // by decision
	for _, record := range report.Work {
		_, answers := wordsFromAbove(record)
		for _, a := range answers {
			if a.Decision != nil {
				answering[a.Decision.ID] = ", in answer to " + a.question()
			} else {
				noted = append(noted, fmt.Sprintf("The Hub's answer to %s on %s: %s", a.question(), record.Work.ID, span(a.Note.Body)))
			}
		}
	}
	for _, d := range report.Decisions {
		line := fmt.Sprintf("%s, by `%s`%s: %s", d.ID, d.Actor, answering[d.ID], span(d.Choice))
		switch {
		case d.ReplacedBy != "":
		case d.Actor == slp.Hub:
			hubs = append(hubs, line)
		default:
			teams = append(teams, line)
		}
	}
	return slices.Concat(teams, hubs, noted)
}

// An answer is a note or a decision of the Hub's, with the questions that were open to it.
type answer struct {
	api.Event
	asked []*api.NoteView
}

func (a answer) question() string {
	var bodies []string
	for _, note := range a.asked {
		bodies = append(bodies, note.Body)
	}
	return span(strings.Join(bodies, " / "))
}

// wordsFromAbove sorts an item's plain notes from the Hub and the Team Supervisor. It leaves out
// the Team Supervisor's answers, and its notes that pass the Hub's on.
func wordsFromAbove(record api.ItemRecord) (unasked []string, hubsAnswers []answer) {
	var asked []*api.NoteView // of the Hub
	supervisorOwes := false
	for _, event := range record.History {
		note := event.Note
		switch {
		case event.Decision != nil:
			supervisorOwes = event.Decision.Actor == slp.Hub
			if supervisorOwes && len(asked) > 0 {
				hubsAnswers = append(hubsAnswers, answer{event, asked})
				asked = nil
			}
		case note == nil:
		case note.Flag == slp.Optional(slp.Blocked) && note.Actor == slp.Supervisor:
			asked = append(asked, note)
		case note.Flag == slp.Optional(slp.Blocked):
			supervisorOwes = supervisorOwes || note.Actor == slp.Lead
		case note.Flag != "":
		case note.Actor == slp.Hub && len(asked) > 0 && note.Answers != slp.NoQuestion:
			stillOpen := func(q *api.NoteView) bool { return note.Answers != 0 && q.Question != note.Answers }
			closed := slices.DeleteFunc(slices.Clone(asked), stillOpen)
			hubsAnswers = append(hubsAnswers, answer{event, closed})
			asked = slices.DeleteFunc(asked, func(q *api.NoteView) bool { return !stillOpen(q) })
			supervisorOwes = true
		case note.Actor == slp.Hub, note.Actor == slp.Supervisor && !supervisorOwes:
			unasked = append(unasked, fmt.Sprintf("`%s` on %s: %s", note.Actor, record.Work.ID, span(note.Body)))
			supervisorOwes = note.Actor == slp.Hub
		case note.Actor == slp.Supervisor:
			supervisorOwes = false
		}
	}
	return unasked, hubsAnswers
}
