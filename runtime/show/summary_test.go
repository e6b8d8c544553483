package show

import (
	"fmt"
	"strings"
	"testing"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func note(actor slp.Actor, flag slp.Flag, text string) api.Event {
	return api.Event{Note: &api.NoteView{Actor: actor, Flag: slp.Optional(flag), Body: text}}
}

func reported(report api.Report) (summary, record string) {
	page := Page{Form: api.AsText}
	page.Report(nil, report)
	summary, record, _ = strings.Cut(page.String(), "<details>\n")
	return summary, record
}

func TestASummaryKeepsToThirtyLinesAtWorst(t *testing.T) {
	long := strings.Repeat("a line\n", 1000)
	report := api.Report{Team: api.TeamView{Objective: long, Check: "make", Emergency: true, StopReason: "enough"}}
	for i := range 50 {
		text := slp.Optional(long)
		report.Work = append(report.Work, api.ItemRecord{
			Work:       api.ItemView{ID: fmt.Sprint("w", i), AssignedTo: slp.Lead},
			Returns:    []api.ReturnView{{Body: long, Proof: text, Risk: text, Blocker: text, Check: &api.CheckView{Command: long, Output: long}}},
			Acceptance: &api.AcceptanceView{Outcome: slp.Accepted},
			History:    []api.Event{note(slp.Hub, "", long)},
		})
		report.Decisions = append(report.Decisions, slp.Decision{ID: fmt.Sprint("d", i), Choice: long})
	}
	summary, _ := reported(report)
	if strings.Count(summary, "\n") > 30 || strings.Count(summary, "more in the full record") != 4 || !strings.Contains(summary, "Emergency stop: `enough`") {
		t.Errorf("the summary has %d lines:\n%s", strings.Count(summary, "\n"), summary)
	}
}

func TestAnUnfinishedTeamsSummarySaysWhatItWaitsFor(t *testing.T) {
	summary, _ := reported(api.Report{
		Team:     api.TeamView{Branch: "cart"},
		Diffstat: &slp.Diffstat{Base: "4f2a9c1", Tip: "4f2a9c1"},
		Work: []api.ItemRecord{{
			Work: api.ItemView{ID: "w2", Blocked: true, AskedBy: "lead"},
			Notes: []api.NoteView{
				{Actor: slp.Lead, Body: "Which till?", Question: 3},
				{Actor: slp.Lead, Body: "Which currency?", Question: 5},
				{Actor: slp.Hub, Body: "Hold on"},
			},
		}},
	})
	if !strings.Contains(summary, "unanswered question from `lead`: `Which currency?`") || !strings.Contains(summary, "Nothing is committed") {
		t.Errorf("the summary is:\n%s", summary)
	}
}

func TestAReportsRecordHasEachQuestionOnce(t *testing.T) {
	summary, record := reported(api.Report{Work: []api.ItemRecord{{Work: api.ItemView{ID: "w2"}, History: []api.Event{
		note("peer-api", slp.Blocked, "Which currency?"),
		note(slp.Lead, slp.Blocked, "Which currency?\n"),
		note(slp.Supervisor, slp.Blocked, "Which currency?"),
		note(slp.Hub, "", "Euros"),
		note(slp.Supervisor, "", "The human says euros"),
		note(slp.Hub, "", "Make it `pounds`"),
		note(slp.Supervisor, "", "Now pounds"),
		note(slp.Supervisor, "", "Typed in my pane: no VAT"),
	}}}})
	if strings.Count(record, "Which currency?") != 1 || strings.Count(record, "the question that `peer-api` first put on w2") != 2 {
		t.Errorf("the record is:\n%s", record)
	}
	want := "- Changes of mind:\n" +
		"  - `hub-supervisor` on w2: `` Make it `pounds` ``\n" +
		"  - `team-supervisor` on w2: `Typed in my pane: no VAT`\n" +
		"- Decisions:\n" +
		"  - The Hub's answer to `Which currency?` on w2: `Euros`\n- Tokens"
	if !strings.Contains(summary, want) {
		t.Errorf("the summary is:\n%s", summary)
	}
}

func TestEachAnswerOfTheHubsStandsWithItsOwnQuestions(t *testing.T) {
	decision := slp.Decision{ID: "hd1", Actor: slp.Hub, Choice: "Euros"}
	summary, _ := reported(api.Report{Decisions: []slp.Decision{decision}, Work: []api.ItemRecord{{Work: api.ItemView{ID: "w1"}, History: []api.Event{
		note(slp.Lead, slp.Blocked, "Not for the Hub"),
		note(slp.Supervisor, slp.Blocked, "Which currency?"),
		{Decision: &decision},
		note(slp.Supervisor, slp.Blocked, "With VAT?"),
		note(slp.Supervisor, slp.Blocked, "Rounded?"),
		note(slp.Hub, "", "Yes to both"),
	}}}})
	want := "  - hd1, by `hub-supervisor`, in answer to `Which currency?`: `Euros`\n" +
		"  - The Hub's answer to `With VAT? / Rounded?` on w1: `Yes to both`\n"
	if !strings.Contains(summary, want) {
		t.Errorf("the summary is:\n%s", summary)
	}
}

func TestAnAnswerFromTheBoardStandsWithItsOneQuestion(t *testing.T) {
	notes := []api.NoteView{
		{Actor: slp.Supervisor, Flag: slp.Optional(slp.Blocked), Body: "Rounded?", Question: 2},
		{Actor: slp.Supervisor, Flag: slp.Optional(slp.Blocked), Body: "With VAT?", Question: 3},
		{Actor: slp.Supervisor, Flag: slp.Optional(slp.Blocked), Body: "Delete the old data?", Question: 4},
		{Actor: slp.Hub, Body: "Go on", Answers: slp.NoQuestion},
		{Actor: slp.Hub, Body: "Yes", Answers: 3},
		{Actor: slp.Hub, Body: "No", Answers: 4},
	}
	record := api.ItemRecord{Work: api.ItemView{ID: "w1", Blocked: true, AskedBy: "team-supervisor"}, Notes: notes}
	for i := range notes {
		record.History = append(record.History, api.Event{Note: &notes[i]})
	}
	summary, _ := reported(api.Report{Work: []api.ItemRecord{record}})
	want := "- Blockers and risks:\n  - w1 has an unanswered question from `team-supervisor`: `Rounded?`\n" +
		"- Changes of mind:\n  - `hub-supervisor` on w1: `Go on`\n" +
		"- Decisions:\n  - The Hub's answer to `With VAT?` on w1: `Yes`\n  - The Hub's answer to `Delete the old data?` on w1: `No`\n"
	if !strings.Contains(summary, want) {
		t.Errorf("the summary is:\n%s", summary)
	}
}

func TestASummaryNamesWhatSpoilsAnEarlierResult(t *testing.T) {
	ended := func(id string, outcome slp.Flag, passed bool) api.ItemRecord {
		return api.ItemRecord{
			Work:       api.ItemView{ID: id, AssignedTo: slp.Lead, AcceptanceOutcome: slp.Optional(outcome)},
			Returns:    []api.ReturnView{{Check: &api.CheckView{Passed: passed}}},
			Acceptance: &api.AcceptanceView{Outcome: outcome},
		}
	}
	work := []api.ItemRecord{ended("w1", slp.Accepted, true), ended("w2", slp.Cancelled, false), ended("w3", slp.Accepted, true)}
	const failed, unread = "w2 failed the check and was cancelled", "before the Hub's note on w1 had reached it"
	for name, c := range map[string]struct {
		report api.Report
		want   string
	}{
		"in the project":  {api.Report{Work: work[:2]}, failed},
		"on a branch":     {api.Report{Work: work[:2], Team: api.TeamView{Branch: "cart"}}, "risks: none recorded"},
		"mended since":    {api.Report{Work: work}, "risks: none recorded"},
		"a note not sent": {api.Report{Work: work[:1], Team: api.TeamView{UnreadNotes: []string{"w1"}}}, unread},
	} {
		if summary, _ := reported(c.report); !strings.Contains(summary, c.want) {
			t.Errorf("%s, the summary is:\n%s", name, summary)
		}
	}
}
