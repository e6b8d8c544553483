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
	for _, record := range report.Work {
		if done := record.Acceptance; record.Work.AssignedTo == slp.Lead && done != nil && done.Outcome == slp.Accepted {
			a.block("Result of "+record.Work.ID, record.Returns[len(record.Returns)-1].Body)
		}
	}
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
	slices.SortStableFunc(report.Decisions, func(x, y slp.Decision) int { return x.CreatedAt.Compare(y.CreatedAt.Time) })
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
	for _, entry := range history(record) {
		switch e := entry.(type) {
		case *slp.NoteView:
			a.block(fmt.Sprintf("%s, `%s` noted%s", stamp(e.CreatedAt), e.Actor, inBrackets(e.Flag)), e.Body)
		case *slp.ReturnView:
			a.block(fmt.Sprintf("%s, `%s` returned (%d)", stamp(e.CreatedAt), e.Actor, e.Revision), e.Body)
			a.block("Proof", string(e.Proof))
			a.block("Blocker", string(e.Blocker))
			a.block("Risk", string(e.Risk))
			if e.Snapshot != nil {
				a.block("Changed", strings.Join(e.Changed, "\n"))
			}
		case *slp.AcceptanceView:
			a.printf("\n%s, `%s` **%s** it, after %s.\n", stamp(e.CreatedAt), e.Actor, e.Outcome, between(w.CreatedAt, e.CreatedAt))
			a.block("Reason", string(e.Reason))
		}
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
