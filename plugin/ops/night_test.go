package ops

import (
	"strings"
	"testing"

	"maestro/runtime/api"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

func (w *world) needs(want ...string) []slp.Need {
	w.t.Helper()
	needs := attention.NeedsHuman(w.shop(), attention.Observations{})
	var got []string
	for _, need := range needs {
		got = append(got, need.Reason)
	}
	same(w.t, "needs", got, want)
	return needs
}

func TestAQuestionToTheHumanOutlastsWhateverItsAskerWrites(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.must(boss, "note w1 EUR? --blocked")
	w.must(boss, "note w1 hold-on")
	w.decide(boss, "wait --work=w1")
	w.must(lead, "status w1")
	w.must(lead, "return w1 done")
	w.owed("hub-supervisor answer w1", "team-supervisor review w1")
	w.must(boss, "accept w1")
	w.restart()
	w.refused(boss, "stop shop", slp.TeamUnfinished)
	w.needs("asks: EUR?")
	w.must(hub, "note w1 yes")
	w.needs()
}

func TestAnAnswerClosesItsOwnQuestionAndAPlainNoteAll(t *testing.T) {
	w := newWorld(t)
	for _, question := range []string{"EUR?", "VAT?", "Stripe?"} {
		w.must(boss, "note w1 "+question+" --blocked")
	}
	vat := w.needs("asks: EUR?", "asks: VAT?", "asks: Stripe?")[1].Question
	answer := func(id string) error {
		_, err := w.send(w.caller(hub), &api.NoteRequest{Header: api.Header{ID: id}, Item: "w1", Text: "no", Answers: vat})
		return err
	}
	w.check(answer("r1"))
	w.check(answer("r1")) // its reply was lost
	if err := answer("r2"); !slp.Is(err, slp.InvalidState) {
		t.Errorf("a second answer: %v", err)
	}
	w.needs("asks: EUR?", "asks: Stripe?")
	notes := w.read("w1").Notes
	if notes[1].Question != vat || notes[3].Answers != vat || !strings.Contains(notes[3].Body, "VAT?") {
		t.Errorf("the asker cannot tell which has been answered: %+v", notes)
	}

	_, err := w.send(w.caller(hub), &api.NoteRequest{Header: api.Header{ID: "r3"}, Item: "w1", Text: "go on", Answers: slp.NoQuestion})
	w.check(err)
	if release := w.read("w1").Notes[4].Body; !strings.Contains(release, "answers no question") {
		t.Errorf("the asker may take %q for a yes", release)
	}

	result := w.must(hub, "note w1 yes").(api.WorkResult)
	same(t, "answered", result.Answered, []string{"EUR?", "Stripe?"})
	w.needs()
}

func TestAPausedTeamTakesOnlyTheHubsWrites(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.refused(boss, "stop shop --pause", slp.RoleForbidden)
	w.refused(hub, "stop shop --pause --emergency --reason=why", slp.InvalidArgument)
	team := w.must(hub, "stop shop --pause").(api.TeamResult).Team
	if team.State != api.Running || !team.Paused {
		t.Errorf("got %+v", team)
	}
	w.restart()
	if !w.must(hub, "stop shop --pause").(api.TeamResult).Repeated {
		t.Errorf("the pause did not outlast the restart")
	}
	for _, line := range []string{"take w1", "note w1 hi", "return w1 done", "add part --to=api", "decide this", "decide this --work=w1"} {
		if err := w.refused(lead, line, slp.TeamPaused); err.Message != "paused: end your turn" {
			t.Errorf("%s: %s", line, err.Message)
		}
	}
	w.next(lead, "paused: end your turn")
	w.must(hub, "note w1 meanwhile")
	w.refused(hub, "stop shop", slp.TeamUnfinished)

	result := w.must(hub, "start shop").(api.TeamResult)
	if !result.Resumed || result.Team.Paused {
		t.Errorf("got %+v", result)
	}
	w.must(lead, "note w1 hi")
}

func TestBothStopsEndAPausedTeam(t *testing.T) {
	w := newWorld(t)
	w.must(hub, "stop shop --pause")
	w.abandon()
	w.refused(hub, "stop shop --pause", slp.NoActiveTeam)
	if w.must(hub, "start shop again").(api.TeamResult).Team.Paused {
		t.Errorf("the next generation begins paused")
	}
	w.must(boss, "accept w2 --cancelled")
	w.must(hub, "stop shop --pause")
	if team := w.must(hub, "stop shop").(api.TeamResult).Team; !team.Stopping || team.Paused {
		t.Errorf("got %+v", team)
	}
}

func TestOnlyAHigherBudgetResumesATeamThatHasUsedUpItsOwn(t *testing.T) {
	w := newWorld(t)
	w.check(w.team("shop").Edit(w.shop().Generation, func(g *slp.Generation) bool {
		g.Pause = slp.Pause{By: slp.Runtime, Spent: 20_100_000}
		return true
	}))
	w.restart()
	need := w.needs("has used up its budget of 20M tokens, and is paused")[0]
	if hint := w.refused(hub, "start shop", slp.InvalidState).Hint; hint != string(need.Command) || !strings.HasSuffix(hint, "--budget 40M") {
		t.Errorf("the hint is %q, and the need's command %q", hint, need.Command)
	}
	start := func(budget slp.Budget) error {
		_, err := w.send(w.caller(hub), &api.StartRequest{Project: w.shop().Project, Budget: budget})
		return err
	}
	if err := start(20_050_000); !slp.Is(err, slp.InvalidState) || w.shop().Budget != 20_000_000 {
		t.Errorf("a budget below what is spent: %v", err)
	}
	w.check(start(slp.NoBudget))
	w.restart()
	w.needs()
	if got := w.shop().Budget; got != slp.NoBudget {
		t.Errorf("the budget is %d", got)
	}
}

func TestALoopOutlastsARestartAndEndsWithItsItem(t *testing.T) {
	w := newWorld(t)
	for range 5 {
		w.must(lead, "take w1")
		w.must(lead, "return w1 done")
		w.must(boss, "note w1 again --rework")
		w.restart()
		w.must(hub, "status")
	}
	w.needs("has had w1 sent back 5 times (max_reworks), so its notices are held")
	w.next(lead, "end your turn")
	w.must(boss, "accept w1 --cancelled")
	w.needs()
}

func TestTheHubIsToldOfABlocker(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.must(lead, "return w1 half --blocker=no-key")
	w.sends(boss, "accept w1", "hub-supervisor: [from team-supervisor][shop:w1 DONE] accepted, but the job is blocked: objective; read: maestro status shop:w1")
}
