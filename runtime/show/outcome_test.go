package show

import (
	"strings"
	"testing"

	"maestro/runtime/api"
)

func TestAFinishedTeamShowsItsResultFirst(t *testing.T) {
	team := api.TeamView{
		TeamID: "shop", Generation: 1, State: api.Running, ProjectPath: "/shop", Objective: "Add a cart",
		Outcome: "blocked", Result: &api.ResultView{WorkID: "w1", Summary: "All but payment", Blocker: "no API key"},
	}
	status := Page{Form: api.AsText}
	status.Team(team)
	want := "shop g1  RUNNING  /shop\n  outcome   blocked\n  result    shop:w1 All but payment\n  blocker   no API key\n  objective Add a cart\n"
	if text := status.String(); !strings.HasPrefix(text, want) || !strings.Contains(text, "Its work is blocked:") {
		t.Errorf("the status is:\n%s", text)
	}
	report := Page{Form: api.AsText}
	report.Report(nil, api.Report{Team: team})
	if text := report.String(); !strings.HasPrefix(text, "# shop g1\n\nOutcome: **blocked**\n") {
		t.Errorf("the report is:\n%s", text)
	}
}
