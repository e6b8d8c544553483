package show

import (
	"strings"
	"testing"
	"unicode/utf8"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func TestPlainStatusKeepsItsBudgetAtWorst(t *testing.T) {
	long := strings.Repeat("長", slp.SummaryLength)
	peer := slp.Actor("peer-" + strings.Repeat("p", slp.MaxName))
	team := &api.TeamView{TeamID: strings.Repeat("t", slp.MaxName) + "-100", Generation: 1000}
	status := api.Status{Team: team, Role: &api.RoleView{Name: peer, Worktree: long + long}, More: 99999, Guide: api.Guide{Next: long}}
	out := Page{Form: api.AsText}
	for range slp.MaxPeers + 2 {
		team.Roles = append(team.Roles, api.RoleView{AgentName: strings.Repeat("a", 32), State: slp.NeedsHuman})
		status.Work = append(status.Work, api.ItemView{ID: "w100000", State: slp.Returned, ReworkGranted: true, AssignedTo: peer, Objective: long})
		out.Waiting = append(out.Waiting, long+long)
	}
	out.Status(&api.StatusRequest{}, api.StatusResult{Overview: &status})
	if text := out.String(); utf8.RuneCountInString(text) > 1600 || !strings.Contains(text, "more items: maestro status --all") || !strings.HasSuffix(text, "next: "+long+"\n") {
		t.Errorf("%d characters:\n%s", utf8.RuneCountInString(text), text)
	}
}

func TestAReportAddsUpOnlyKnownTokens(t *testing.T) {
	known := api.RoleView{Tokens: &slp.Tokens{Input: 1, Output: 2, CacheRead: 35, CacheWrite: 4}}
	for want, roles := range map[string][]api.RoleView{
		"| 2 of 3 seats | | 2 | 4 | 70 | 8 | 20 |\n":  {known, {}, known},
		"| unknown | unknown | unknown | unknown |\n": {{}},
	} {
		out := Page{Form: api.AsText}
		out.Report(nil, api.Report{Team: api.TeamView{Roles: roles}})
		if !strings.HasSuffix(out.String(), want+"\n</details>\n") {
			t.Errorf("want %q at the end of:\n%s", want, &out)
		}
	}
}

func TestAReportsSeatsAddUpToWhatItsOpeningSays(t *testing.T) {
	summary, record := reported(api.Report{Team: api.TeamView{Spent: 350, Budget: 1000, Roles: []api.RoleView{
		{Name: slp.Supervisor, Tokens: &slp.Tokens{Input: 100, CacheRead: 1005}},
		{Name: slp.Lead, Tokens: &slp.Tokens{Output: 50, CacheRead: 1005}},
		{Name: "peer-api"},
	}}})
	for _, want := range []string{"- Tokens spent: 350 of 1k, counting 2 of 3 seats\n", "| 200 |\n", "| 150 |\n", "| 350 |\n"} {
		if !strings.Contains(summary+record, want) {
			t.Errorf("no %q in:\n%s%s", want, summary, record)
		}
	}
}

func TestStatusSaysHowToReadAQuestionThatItCuts(t *testing.T) {
	for question, isCut := range map[string]bool{"Which currency?": false, strings.Repeat("Which? ", 50): true} {
		reason := NeedReason(slp.NeedQuestion, Cause{Text: slp.Shorten(question, slp.SummaryLength)})
		out := Page{Form: api.AsText}
		out.need(api.TeamView{TeamID: "shop"}, slp.Need{Kind: slp.NeedQuestion, WorkID: "w1", Reason: reason})
		if strings.Contains(out.String(), "in full: maestro status shop:w1\n") != isCut {
			t.Errorf("%q is shown as:\n%s", question, &out)
		}
	}
}
