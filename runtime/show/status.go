package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// statusBudget is the most characters in a seat's plain status: under 400 tokens.
const statusBudget = 1600

func (p *Page) hubStatus(status api.Status) {
	p.hub(status.Teams)
	for _, d := range status.Decisions {
		p.Printf("\n")
		p.decision(d)
	}
}

// briefSeatStatus shortens the lists until the whole fits the budget.
func (p *Page) briefSeatStatus(status api.Status) {
	for limit := 12; ; limit-- {
		text := seatStatus(status, limit) + waitingLines(p.Waiting, min(limit/2, footerLines)) + nextLine(status.Next)
		if limit == 1 || utf8.RuneCountInString(text) <= statusBudget {
			p.WriteString(text)
			return
		}
	}
}

// whoIsWho names the seat, and at most limit of its teammates.
func whoIsWho(status api.Status, limit int) string {
	var out strings.Builder
	me := status.Role.Name
	out.WriteString(You(me, TeamName(*status.Team), status.Role.Worktree))
	var names []string
	if me == slp.Supervisor {
		names = append(names, string(slp.Hub))
	}
	for _, role := range status.Team.Roles {
		if role.Name != me && role.State == slp.Ready {
			names = append(names, role.AgentName)
		} else if role.Name != me {
			names = append(names, role.AgentName+" ("+string(role.State)+")")
		}
	}
	if more := len(names) - limit - 1; more > 0 {
		names = append(names[:limit+1], fmt.Sprintf("and %d more", more))
	}
	fmt.Fprintf(&out, "teammates, by their names in talk: %s\n", strings.Join(names, ", "))
	return out.String()
}

// seatStatus re-orients a seat that has lost its context, with lists of at most limit entries.
func seatStatus(status api.Status, limit int) string {
	var out strings.Builder
	out.WriteString(whoIsWho(status, limit))
	listed := status.Work[:min(len(status.Work), limit)]
	for _, w := range listed {
		out.WriteString(itemLine(w))
	}
	if more := status.More + len(status.Work) - len(listed); more > 0 {
		fmt.Fprintf(&out, "and %d more items: maestro status --all\n", more)
	} else if len(listed) == 0 {
		out.WriteString("no unfinished work\n")
	}
	return out.String()
}

func (p *Page) hub(teams []api.TeamView) {
	needed := slices.ContainsFunc(teams, func(team api.TeamView) bool { return len(team.NeedsHuman) > 0 })
	warned := slices.ContainsFunc(teams, func(team api.TeamView) bool { return len(team.Warnings) > 0 })
	switch {
	case needed:
		p.Printf("%s\n", p.Paint(Red, "Needs the human"))
		for _, team := range teams {
			for _, need := range team.NeedsHuman {
				p.need(team, need)
			}
		}
		p.Printf("\n")
	case warned:
		p.Printf("%s\n\n", p.Paint(Yellow, "Nothing waits for the human yet, but a Peer would: see the warning below."))
	case len(teams) > 0 && teams[0].State == api.Running:
		p.Printf("%s\n\n", p.Paint(Green, "Nothing needs the human."))
	default:
		p.Printf("No team runs. To start one: %s\n", p.command(`maestro team start <project> "<objective>"`))
		if len(teams) > 0 {
			p.Printf("\n")
		}
	}
	for i, team := range teams {
		if i > 0 {
			p.Printf("\n")
		}
		p.Team(team)
		p.warnings(team.Warnings)
	}
}

func (p *Page) need(team api.TeamView, need slp.Need) {
	subject := team.TeamID
	if need.WorkID != "" {
		subject += ":" + string(need.WorkID)
	}
	who := string(need.Seat) + " "
	if need.Seat == slp.Runtime {
		who = ""
	}
	p.Printf("  %s  %s%s\n%s", p.Paint(Bold, subject), who, Indented(need.Reason), Quoted(need.LastLines, "    "))
	if need.Kind == slp.NeedQuestion && slp.IsShortened(need.Reason) {
		p.Printf("    in full: %s\n", p.command("maestro status "+subject))
	}
	p.Printf("    %s\n", p.Paint(Yellow, "→ "+slp.Inert(cmp.Or(p.command(string(need.Command)), "go to pane "+string(need.PaneID)+", or press Enter in maestro board"))))
}

// Team prints a generation as the Hub sees it.
func (p *Page) Team(team api.TeamView) {
	row := func(label, format string, args ...any) {
		p.Printf("  %s %s\n", p.Paint(Dim, fmt.Sprintf("%-9s", label)), Indented(fmt.Sprintf(format, args...)))
	}
	p.Printf("%s  %s  %s\n", p.Paint(Bold, TeamName(team)), p.teamState(team), Indented(team.ProjectPath))
	outcome := slp.Outcome(team.Outcome)
	if outcome.Finished() {
		p.Printf("  %s %s\n", p.Paint(Dim, "outcome  "), p.Paint(outcomeColour(outcome), string(outcome)))
	}
	if result := team.Result; result != nil {
		row("result", "%s:%s %s", team.TeamID, result.WorkID, result.Summary)
		if result.Blocker != "" {
			row("blocker", "%s", result.Blocker)
		}
	}
	row("objective", "%s", team.Objective)
	if team.Branch != "" && team.State == api.Stopped {
		row("branch", "%s, which is free to check out", team.Branch)
	} else if team.Branch != "" {
		row("branch", "%s, in %s", team.Branch, team.Folder)
	}
	if team.Check != "" {
		row("check", "%s", slp.Shorten(string(team.Check), slp.SummaryLength))
	}
	c := team.WorkCounts
	row("work", "%d OPEN, %d ACTIVE, %d RETURNED, %d DONE", c.Open, c.Active, c.Returned, c.Done)
	row("tokens", "%s", Spending(team))
	row("pack", "version %s, digest %.12s…", team.PackVersion, team.PackDigest)
	if team.State == api.Stopped {
		stopRows(team, row)
		return
	}
	p.pauseAndApprovals(team, row)
	row("herdr", "workspace %s, runtimePane: %s", cmp.Or(team.WorkspaceID, "-"), team.RuntimePane)
	p.seats(team.Roles)
	if outcome.Finished() && !team.Stopping && len(team.NeedsHuman) == 0 {
		p.Printf("  %s maestro report %s prints its record, and %s closes it.\n",
			p.Paint(outcomeColour(outcome), "Its work is "+string(outcome)+":"), team.TeamID, p.command("maestro team stop "+team.TeamID))
	}
}

func (p *Page) teamState(team api.TeamView) string {
	switch {
	case team.State == api.Stopped:
		return p.Paint(Dim, team.State)
	case team.Stopping:
		return p.Paint(Green, team.State) + p.Paint(Yellow, " (stopping)")
	case team.Paused:
		return p.Paint(Green, team.State) + p.Paint(Yellow, " (paused)")
	}
	return p.Paint(Green, team.State)
}

// stopRows says how a team was stopped, and what it left.
func stopRows(team api.TeamView, row func(label, format string, args ...any)) {
	how := ""
	if team.Emergency {
		how = fmt.Sprintf(", in an emergency, with %d abandoned", team.AbandonedWorkCount)
	}
	row("stopped", "%s by %s%s: %s", stamp(team.StoppedAt), team.StoppedBy, how, cmp.Or(team.StopReason, "all work was DONE"))
	for _, id := range team.UnreadNotes {
		row("unread", "the Hub's last word on %s:%s never reached the team", team.TeamID, id)
	}
	for _, kept := range team.KeptWork {
		row("worktree", "%s", kept)
	}
}

func outcomeColour(outcome slp.Outcome) Colour {
	if outcome == slp.OutcomeDone {
		return Green
	}
	return Yellow
}

func stamp(t slp.Time) string { return t.UTC().Format(time.RFC3339) }
