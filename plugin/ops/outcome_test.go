package ops

import (
	"database/sql"
	"errors"
	"os"
	"strings"
	"testing"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// forgetResult leaves shop's stores as 0.1.0 wrote them, with no result in the ledger or the stop.
func (w *world) forgetResult() {
	w.check(w.team("shop").Edit(w.shop().Generation, func(g *slp.Generation) bool {
		g.Stop.Result = nil
		return true
	}))
	db, err := sql.Open("sqlite3", w.shop().StorePath)
	w.check(err)
	_, err = db.Exec(`UPDATE ledgers SET standing = json_remove(standing, '$.result')`)
	w.check(errors.Join(err, db.Close()))
	w.restart()
}

func (w *world) firstGeneration() api.TeamView {
	teams := w.must(hub, "status --all").(api.Status).Teams
	return teams[len(teams)-1]
}

func TestTheOutcome(t *testing.T) {
	const (
		clean   = "lead take ID, lead return ID fine, boss accept ID"
		blocked = "lead take ID, lead return ID partly --blocker=key, boss accept ID"
	)
	on := func(id, steps string) string { return strings.ReplaceAll(steps, "ID", id) + ", " }
	cases := map[string]struct {
		steps   string
		outcome slp.Outcome
		result  string
	}{
		"accepted":             {on("w1", clean), slp.OutcomeDone, "w1 fine "},
		"with a blocker":       {on("w1", blocked), slp.OutcomeBlocked, "w1 partly key"},
		"cancelled":            {"boss accept w1 --cancelled", slp.OutcomeCancelled, ""},
		"still open":           {on("w1", clean) + "boss add more", slp.OutcomeUnfinished, ""},
		"an extra cancelled":   {on("w1", clean) + "boss add more, boss accept w2 --cancelled", slp.OutcomeDone, "w1 fine "},
		"a blocker followed":   {on("w1", blocked) + "boss add more, " + on("w2", clean), slp.OutcomeDone, "w2 fine "},
		"a blocker beside":     {"boss add more, " + on("w1", blocked) + on("w2", clean), slp.OutcomeBlocked, "w1 partly key"},
		"a blocker reworked":   {"lead take w1, lead return w1 no --blocker=key, boss note w1 here --rework, " + on("w1", clean), slp.OutcomeDone, "w1 fine "},
		"accepted over rework": {"lead take w1, lead return w1 no --blocker=key, boss note w1 here --rework, boss accept w1", slp.OutcomeBlocked, "w1 no key"},
		"only a Peer's is accepted": {
			"lead add part --to=api, peer-api take w2, peer-api return w2 fine, lead accept w2, boss accept w1 --cancelled", slp.OutcomeCancelled, "",
		},
	}
	for name, c := range cases {
		for _, version := range []string{"today", "0.1.0"} {
			t.Run(name+", stored by "+version, func(t *testing.T) {
				w := newWorld(t)
				expect := func(when string, want slp.Outcome) {
					t.Helper()
					team, result := w.firstGeneration(), ""
					if r := team.Result; r != nil {
						result = r.WorkID + " " + r.Summary + " " + string(r.Blocker)
					}
					if slp.Outcome(team.Outcome) != want || result != c.result {
						t.Errorf("%s: got %q with the result %q, want %q with %q", when, team.Outcome, result, want, c.result)
					}
				}
				for step := range strings.SplitSeq(strings.TrimSuffix(c.steps, ", "), ", ") {
					caller, line, _ := strings.Cut(step, " ")
					w.must(strings.Replace(caller, "boss", boss, 1), line)
					w.check(w.FinishFollowUps(w.team("shop")))
				}
				if version == "0.1.0" {
					w.forgetResult()
				}
				expect("running", c.outcome)

				w.must(hub, "stop shop --emergency --reason=enough")
				if version == "0.1.0" {
					w.forgetResult()
				}
				w.endStop()
				stopped := c.outcome
				if stopped == slp.OutcomeUnfinished {
					stopped = slp.OutcomeAbandoned
				}
				expect("stopped", stopped)
				w.must(hub, "start shop anew")
				expect("in the next generation", stopped)

				w.check(os.Remove(w.shop().StorePath))
				if version == "today" {
					expect("without the project store", stopped)
				} else if got := w.firstGeneration().Outcome; got != "" && got != "abandoned" {
					t.Errorf("without the project store, %q is a guess", got)
				}
			})
		}
	}
}
