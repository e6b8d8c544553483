package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"maestro/runtime/slp"
)

func (a *app) report() *cobra.Command {
	r := slp.Request{Op: slp.OpReport}
	cmd := command("report <team>", "Print a generation's record as Markdown", "maestro report shop > report.md\nmaestro report shop --generation 1 --json",
		func(cmd *cobra.Command, args []string) error {
			if r.Subject = args[0]; cmd.Flags().Changed("generation") && r.Generation < 1 {
				return slp.Errorf(slp.InvalidArgument, "generations count from 1").Hintf("maestro status --all")
			}
			return operate(a, r, a.showReport)
		})
	cmd.Flags().IntVar(&r.Generation, "generation", 0, "the generation; the latest by default")
	cmd.ValidArgsFunction = firstArgument(func() []string { return a.teamIDs(true) })
	return cmd
}

func (a *app) showReport(report slp.Report) {
	team := report.Team
	a.printf("# %s\n", teamName(team))
	a.block("Objective", team.Objective)
	a.printf("\n- State: %s\n- Started: %s\n", team.State, stamp(team.StartedAt))
	if team.State == slp.Stopped {
		a.printf("- Stopped: %s by `%s`, after %s\n", stamp(team.StoppedAt), team.StoppedBy, between(team.StartedAt, team.StoppedAt))
	}
	a.printf("- Work: %d DONE, %d unfinished\n", team.WorkCounts.Done, team.WorkCounts.Unfinished())
	if team.Emergency {
		a.block("Emergency stop", string(team.StopReason))
	} else {
		a.block("Closing reason", string(team.StopReason))
	}
	a.block("Worktrees", strings.Join(team.KeptWork, "\n"))

	a.printf("\n## Work\n")
	for _, record := range report.Work {
		a.reportItem(record)
	}
	if len(report.Decisions) > 0 {
		a.printf("\n## Decisions\n")
	}
	for _, d := range report.Decisions {
		a.printf("\n### %s\n", d.ID)
		a.block(fmt.Sprintf("%s, `%s` decided (%s)", stamp(d.CreatedAt), d.Actor, decisionLinks(d)), d.Choice)
		a.block("Why", d.Why)
	}

	a.printf("\n## Tokens\n\n| Seat | Harness | Input | Output | Cache read | Cache write |\n|---|---|--:|--:|--:|--:|\n")
	for _, role := range team.Roles {
		cells := "unknown | unknown | unknown | unknown"
		if t := role.Tokens; t != nil {
			cells = fmt.Sprintf("%d | %d | %d | %d", t.Input, t.Output, t.CacheRead, t.CacheWrite)
		}
		a.printf("| `%s` | %s | %s |\n", role.Name, role.Harness, cells)
	}
}

func (a *app) reportItem(record slp.ItemRecord) {
	w := record.Work
	a.printf("\n### %s: %s, `%s`\n", w.ID, itemState(w), w.AssignedTo)
	a.block(fmt.Sprintf("%s, `%s` added", stamp(w.CreatedAt), w.CreatedBy), w.Objective)
	type event struct {
		at   slp.Time
		show func()
	}
	var events []event
	for _, r := range record.Returns {
		events = append(events, event{r.CreatedAt, func() {
			a.block(fmt.Sprintf("%s, `%s` returned (%d)", stamp(r.CreatedAt), r.Actor, r.Revision), r.Body)
			a.block("Proof", string(r.Proof))
			a.block("Blocker", string(r.Blocker))
			a.block("Risk", string(r.Risk))
			if r.Snapshot != nil {
				a.block("Changed", strings.Join(r.Changed, "\n"))
			}
		}})
	}
	for _, note := range record.Notes {
		events = append(events, event{note.CreatedAt, func() {
			label := fmt.Sprintf("%s, `%s` noted", stamp(note.CreatedAt), note.Actor)
			if note.Flag != "" {
				label += " (" + string(note.Flag) + ")"
			}
			a.block(label, note.Body)
		}})
	}
	slices.SortStableFunc(events, func(x, y event) int { return x.at.Compare(y.at.Time) })
	for _, e := range events {
		e.show()
	}
	if done := record.Acceptance; done != nil {
		a.printf("\n%s, `%s` **%s** it, after %s.\n", stamp(done.CreatedAt), done.Actor, done.Outcome, between(w.CreatedAt, done.CreatedAt))
		a.block("Reason", string(done.Reason))
	}
}

// block prints a text that somebody wrote inside a fence longer than any in it, where Markdown,
// HTML and mentions mean nothing.
func (a *app) block(label, text string) {
	if text == "" {
		return
	}
	longest, run := 2, 0
	for _, b := range []byte(text) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	a.printf("\n%s:\n\n%stext\n%s\n%[2]s\n", label, strings.Repeat("`", longest+1), strings.TrimRight(slp.Inert(text), "\n"))
}

func between(from, to slp.Time) time.Duration { return to.Sub(from.Time).Round(time.Second) }
