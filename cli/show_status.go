package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"maestro/runtime/slp"
)

// statusBudget is the most characters in a seat's plain status: under 400 tokens.
const statusBudget = 1600

func (a *app) showStatus(status slp.Status, all bool) {
	if status.Role == nil {
		a.showHub(status.Teams)
		return
	}
	if all {
		a.printf("%s", seatStatus(status, len(status.Work)+len(status.Team.Roles)))
		for _, d := range status.Decisions {
			showDecision(a.out, d)
		}
		a.showNext(status.Guide)
		return
	}
	for limit := 12; ; limit-- {
		text := seatStatus(status, limit) + waitingLines(a.waiting, min(limit/2, footerLines)) + nextLine(status.Guide)
		if limit == 1 || utf8.RuneCountInString(text) <= statusBudget {
			a.printf("%s", text)
			return
		}
	}
}

// seatStatus re-orients a seat that has lost its context, with lists of at most limit entries.
func seatStatus(status slp.Status, limit int) string {
	var out strings.Builder
	me := status.Role.Name
	fmt.Fprintf(&out, "you: %s in %s; your reviewer: %s\n", me, teamName(*status.Team), me.Above())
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
	if status.Role.Worktree != "" {
		fmt.Fprintf(&out, "your folder: %s\n", slp.Shorten(status.Role.Worktree, 200))
	}
	listed := status.Work[:min(len(status.Work), limit)]
	for _, w := range listed {
		fmt.Fprintf(&out, "%s %s %s: %s\n", w.ID, itemState(w), w.AssignedTo, slp.Shorten(w.Objective, 100))
	}
	if more := status.More + len(status.Work) - len(listed); more > 0 {
		fmt.Fprintf(&out, "and %d more items: maestro status --all\n", more)
	} else if len(listed) == 0 {
		out.WriteString("no unfinished work\n")
	}
	return out.String()
}

func (a *app) showHub(teams []slp.TeamView) {
	if slices.ContainsFunc(teams, func(team slp.TeamView) bool { return len(team.NeedsHuman) > 0 }) {
		a.printf("%s\n", red.of("Needs the human"))
		for _, team := range teams {
			for _, need := range team.NeedsHuman {
				a.showNeed(team, need)
			}
		}
		a.printf("\n")
	} else if len(teams) > 0 && teams[0].State == slp.Running {
		a.printf("%s\n\n", green.of("Nothing needs the human."))
	} else {
		a.printf("No team runs. To start one: maestro team start <project> \"<objective>\"\n")
		if len(teams) > 0 {
			a.printf("\n")
		}
	}
	for i, team := range teams {
		if i > 0 {
			a.printf("\n")
		}
		a.showTeam(team)
	}
}

func (a *app) showNeed(team slp.TeamView, need slp.Need) {
	subject := team.TeamID
	if need.WorkID != "" {
		subject += ":" + string(need.WorkID)
	}
	who := string(need.Seat) + " "
	if need.Seat == slp.Runtime {
		who = ""
	}
	a.printf("  %s  %s%s\n%s", bold.of(subject), who, indented(need.Reason), quotedLines(need.LastLines, "    "))
	a.printf("    %s\n", yellow.of("→ "+slp.Inert(cmp.Or(string(need.Command), "go to pane "+string(need.PaneID)+", or press Enter in maestro board"))))
}

func (a *app) showTeam(team slp.TeamView) {
	row := func(label, format string, args ...any) {
		a.printf("  %s %s\n", dim.of(fmt.Sprintf("%-9s", label)), indented(fmt.Sprintf(format, args...)))
	}
	state := green.of(team.State)
	if team.State == slp.Stopped {
		state = dim.of(team.State)
	} else if team.Stopping {
		state += yellow.of(" (stopping)")
	}
	a.printf("%s  %s  %s\n", bold.of(teamName(team)), state, indented(team.ProjectPath))
	row("objective", "%s", team.Objective)
	c := team.WorkCounts
	row("work", "%d OPEN, %d ACTIVE, %d RETURNED, %d DONE", c.Open, c.Active, c.Returned, c.Done)
	row("pack", "version %s, digest %.12s…", team.PackVersion, team.PackDigest)
	if team.State == slp.Stopped {
		how := ""
		if team.Emergency {
			how = fmt.Sprintf(", in an emergency, with %d abandoned", team.AbandonedWorkCount)
		}
		row("stopped", "%s by %s%s: %s", stamp(team.StoppedAt), team.StoppedBy, how, cmp.Or(team.StopReason, "all work was DONE"))
		for _, kept := range team.KeptWork {
			row("worktree", "%s", kept)
		}
		return
	}
	row("herdr", "workspace %s, runtimePane: %s", cmp.Or(team.WorkspaceID, "-"), team.RuntimePane)
	a.showSeats(team.Roles)
	if c.Done > 0 && c.Unfinished() == 0 && !team.Stopping && len(team.NeedsHuman) == 0 {
		a.printf("  %s maestro report %s prints its record, and maestro team stop %[2]s closes it.\n", green.of("Its work is done:"), team.TeamID)
	}
}

// showSeats prints a table. Its cells are ASCII, and are padded before they are coloured.
func (a *app) showSeats(roles []slp.RoleView) {
	rows := [][]string{{"seat", "state", "holds", "profile", "pane", "name in Herdr"}}
	for _, role := range roles {
		state := string(role.State)
		if role.State == slp.Ready && role.Activity != "" && role.Activity != slp.Unknown {
			state += ", " + string(role.Activity)
		}
		rows = append(rows, []string{
			string(role.Name), state, cmp.Or(string(role.Holds), "-"), role.Profile + " (" + role.Harness + ")", cmp.Or(string(role.PaneID), "-"), role.AgentName,
		})
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row[:len(row)-1] {
			widths[column] = max(widths[column], len(cell))
		}
	}
	colours := map[slp.SeatState]colour{slp.Starting: yellow, slp.NeedsHuman: red, slp.Ready: green, slp.Gone: dim}
	for i, row := range rows {
		for column := range len(row) - 1 {
			row[column] += strings.Repeat(" ", widths[column]-len(row[column]))
		}
		if i == 0 {
			a.printf("  %s\n", dim.of(strings.Join(row, "  ")))
			continue
		}
		row[1] = colours[roles[i-1].State].of(row[1])
		a.printf("  %s\n", strings.Join(row, "  "))
	}
}

func stamp(t slp.Time) string { return t.UTC().Format(time.RFC3339) }
