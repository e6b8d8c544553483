package ops

import (
	"strings"
	"testing"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

const rest = "end your turn"

func TestEachStepOfACycleWakesWhoeverOwesTheNext(t *testing.T) {
	w := newWorld(t)
	same(t, "the start's notice", w.shop().Waiting(slp.Lead, ""), []string{"[from hub-supervisor][w1 OPEN] objective; read: maestro status w1"})
	w.owed("lead take w1")
	w.next(lead, "maestro work take w1")
	w.next(boss, rest)
	w.sends(lead, "take w1")
	w.next(lead, "maestro work return w1")

	w.sends(lead, "add part --to=API", "peer-api: [from lead][w2 OPEN] part; read: maestro status w2")
	w.owed("peer-api take w2")
	w.next(lead, rest)
	if next := w.must(lead, "take w1").(api.ItemRecord).Next; !strings.HasPrefix(next, "do it") {
		t.Errorf("with a Peer at work, the Lead's take says %q", next)
	}
	w.sends(peerAPI, "take w2")
	w.sends(peerAPI, "note w2 progress")
	w.owed()
	w.sends(peerAPI, "return w2 one", "lead: [from peer-api][w2 RETURNED] one; read: maestro status w2")
	w.must(lead, "status w2")
	w.owed("lead review w2")
	w.next(lead, "maestro work accept w2")
	w.next(peerAPI, rest)
	w.sends(lead, "note w2 mend --rework", "peer-api: [from lead][w2 REWORK] mend; read: maestro status w2")
	w.owed("peer-api take w2")
	w.sends(peerAPI, "take w2")
	w.must(peerAPI, "return w2 two")
	w.sends(lead, "accept w2")
	w.sends(lead, "note w2 afterwards")

	w.sends(lead, "return w1 whole", "team-supervisor: [from lead][w1 RETURNED] whole; read: maestro status w1")
	w.owed("team-supervisor review w1")
	w.sends(boss, "accept w1", "hub-supervisor: [from team-supervisor][shop:w1 DONE] accepted: objective; read: maestro status shop:w1")
	w.owed()
	if left := w.shop().Notices; len(left) != 1 {
		t.Errorf("%d notices stand, want only the Hub's", len(left))
	}
	w.sends(hub, "note w1 more", "team-supervisor: [from hub-supervisor][w1 NOTE] more; read: maestro status w1")
	w.next(boss, "maestro status w1")
	w.must(boss, "status w1")
	w.next(boss, rest)
	w.sends(boss, "add further", "lead: [from team-supervisor][w3 OPEN] further; read: maestro status w3")
	w.must(boss, "accept w3 --cancelled")
	same(t, "what waits for the Lead", w.shop().Waiting(slp.Lead, ""), nil)

	w.must(boss, "stop shop --reason=finished")
	if got := w.shop().StoppedLine(); got != "[from team-supervisor][shop g1 STOPPED] finished; read: maestro status --all" {
		t.Error(got)
	}
}

// asked returns a world in which the Peer has asked about w2, and the question has gone up to top.
func asked(t *testing.T, top string) *world {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.itemIn(peerAPI, "active")
	for _, step := range [][3]string{{peerAPI, lead, "w2"}, {lead, boss, "w2"}, {boss, hub, "shop:w2"}} {
		from, to, id := step[0], step[1], step[2]
		w.sends(from, "note w2 which --blocked", to+": [from "+from+"]["+id+" BLOCKED] which; read: maestro status "+id)
		w.owed(to + " answer w2")
		if w.next(from, rest); to == top {
			break
		}
	}
	return w
}

func TestAQuestionGoesUpAndItsAnswerComesDown(t *testing.T) {
	answer := func(from, to, word string) string {
		return to + ": [from " + from + "][w2 " + word + "] this; read: maestro status w2"
	}
	for word, line := range map[string]string{"NOTE": "note w2 this", "DECIDED": "decide this --work=w2"} {
		t.Run(word+" from the Lead", func(t *testing.T) {
			w := asked(t, lead)
			w.next(lead, `maestro work note w2 "<answer>"`)
			w.sends(lead, line, answer(lead, peerAPI, word))
			w.owed()
			w.next(peerAPI, "maestro status w2")
		})
		t.Run(word+" over the Lead's head", func(t *testing.T) {
			w := asked(t, lead)
			w.sends(boss, line, answer(boss, peerAPI, word))
			w.owed()
			same(t, "what waits for the Lead", w.shop().Waiting(slp.Lead, ""), nil)
		})
		t.Run(word+" from the Team Supervisor", func(t *testing.T) {
			w := asked(t, boss)
			w.sends(boss, line, answer(boss, peerAPI, word), answer(boss, lead, word))
			w.owed()
		})
		t.Run(word+" from the Hub", func(t *testing.T) {
			w := asked(t, hub)
			needs := func() []slp.Need { return w.must(hub, "status").(api.Status).Teams[0].NeedsHuman }
			if got := needs(); len(got) != 1 || got[0].WorkID != "w2" || got[0].Command != `maestro work note shop:w2 "<answer>"` {
				t.Errorf("the needs are %+v", got)
			}
			w.sends(hub, line, answer(hub, boss, word))
			if w.owed("team-supervisor answer w2"); len(needs()) != 0 {
				t.Errorf("the needs are %+v", needs())
			}
			has(t, w.must(boss, "status w2").(api.ItemRecord).Next,
				`only you have the Hub's last word; pass it on: maestro work note w2 "<answer>" --end-turn (add --blocked to ask hub-supervisor instead)`)
			w.sends(boss, "note w2 this", answer(boss, peerAPI, "NOTE"), answer(boss, lead, "NOTE"))
			w.owed()
		})
	}
	t.Run("the Hub does not answer a Peer", func(t *testing.T) {
		w := asked(t, lead)
		w.sends(hub, "note w2 this", answer(hub, boss, "NOTE"))
		w.owed("lead answer w2")
	})
	t.Run("the author's next entry withdraws it", func(t *testing.T) {
		w := asked(t, lead)
		w.sends(peerAPI, "note w2 found")
		w.owed()
		same(t, "what waits for the Lead", w.shop().Waiting(slp.Lead, ""), nil)
	})
	t.Run("it suspends a review", func(t *testing.T) {
		w := newWorld(t)
		w.must(lead, "take w1")
		w.itemIn(peerAPI, "returned")
		w.must(lead, "note w2 enough --blocked")
		w.owed("team-supervisor answer w2")
		w.must(boss, "note w2 yes")
		w.owed("lead review w2")
	})
	t.Run("it stands on a DONE card", func(t *testing.T) {
		w := newWorld(t)
		w.must(boss, "accept w1 --cancelled")
		w.must(lead, "note w1 why --blocked")
		w.restart()
		w.owed("team-supervisor answer w1")
		w.sends(boss, "note w1 so", "lead: [from team-supervisor][w1 NOTE] so; read: maestro status w1")
	})
}

func TestTheRuntimesNotices(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.itemIn(peerAPI, "active")
	change := w.shop().Change(w.Now())
	change.RecordStall(change.Item(2), slp.Stall{Seat: peerAPI, Kind: slp.StallSilence}, "idle for 2m")
	change.RecordStall(change.Item(1), slp.Stall{Seat: boss, Kind: slp.StallDialog}, "for 10s")
	change.RecordLoss(change.Item(1), peerAPI, slp.PaneExited, "")
	change.RecordLoss(change.Item(1), boss, slp.PaneClosed, "")
	var got []string
	for _, n := range change.Notices {
		got = append(got, string(n.To)+": "+n.Line)
	}
	same(t, "notices", got, []string{
		`peer-api: [from runtime][w2] stall:silence idle for 2m; stop and run: maestro work note w2 "<what you need>" --blocked`,
		`team-supervisor: [from runtime][w2 copy] stall:silence idle for 2m; read: maestro status w2`,
		`hub-supervisor: [from runtime][shop:w1 copy] stall:dialog for 10s; read: maestro status shop:w1`,
		`team-supervisor: [attention] peer-api pane exited`,
		`lead: [attention] peer-api pane exited`,
		`hub-supervisor: [attention] team-supervisor pane closed in shop g1`,
	})
	team := w.team("shop")
	team.Lock()
	w.check(team.Commit(change))
	team.Unlock()
	w.must(peerAPI, "return w2 result") // the runtime is no role above, so its note is not unread
}
