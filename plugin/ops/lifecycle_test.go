package ops

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// The standings of an item, which are the columns of the table.
var standings = []string{"open", "active", "returned", "granted", "accepted", "cancelled"}

// A rule says who may run a command on a Peer's item and on the Lead's, and what comes of it in
// each standing: the next standing, "again" for a repeat, or an error. All others are forbidden.
type rule struct {
	line             string
	onPeers, onLeads []string
	outcomes         string
}

const unchanged = "open active returned granted accepted cancelled"

var rules = []rule{
	{"take ID", []string{peerAPI}, []string{lead}, "active again REWORK_REQUIRED active INVALID_STATE INVALID_STATE"},
	{"return ID TEXT", []string{peerAPI}, []string{lead}, "INVALID_STATE returned INVALID_STATE INVALID_STATE INVALID_STATE INVALID_STATE"},
	{"accept ID", []string{lead}, []string{boss}, "INVALID_STATE INVALID_STATE accepted accepted again INVALID_STATE"},
	{"accept ID --cancelled", []string{lead}, []string{boss}, "cancelled INVALID_STATE cancelled cancelled INVALID_STATE again"},
	{"note ID TEXT --rework", []string{lead}, []string{boss}, "INVALID_STATE INVALID_STATE granted REWORK_ALREADY_GRANTED INVALID_STATE INVALID_STATE"},
	{"note ID TEXT", []string{hub, boss, lead, peerAPI}, []string{hub, boss, lead}, unchanged},
	{"note ID TEXT --blocked", []string{boss, lead, peerAPI}, []string{boss, lead}, unchanged},
	{"decide TEXT --work=ID", []string{hub, boss, lead}, []string{hub, boss, lead}, unchanged},
	{"status ID", []string{hub, boss, lead, peerAPI, web}, []string{hub, boss, lead, peerAPI, web}, unchanged},
}

var callers = []string{hub, boss, lead, peerAPI, web, stranger}

func (r rule) expect(caller, assignee, standing string) string {
	if !slices.Contains(map[string][]string{peerAPI: r.onPeers, lead: r.onLeads}[assignee], caller) {
		return "ROLE_FORBIDDEN"
	}
	return strings.Fields(r.outcomes)[slices.Index(standings, standing)]
}

// try runs the rule's command, and returns what came of it in the table's words.
func (w *world) try(r rule, caller, id string) string {
	data, err := w.run(caller, strings.NewReplacer("ID", "shop:"+id, "TEXT", w.Random()).Replace(r.line))
	if err != nil {
		return string(slp.AsError(err).Code)
	}
	if reflect.ValueOf(data).FieldByName("Repeated").Bool() {
		return "again"
	}
	return standingOf(w.read(id).Work)
}

func standingOf(item api.ItemView) string {
	if item.ReworkGranted {
		return "granted"
	} else if item.State == slp.Done {
		return string(item.AcceptanceOutcome)
	}
	return strings.ToLower(string(item.State))
}

func (w *world) fullCast() {
	w.must(hub, "start blog other")
	w.add(lead, "first --to=api")
	w.add(lead, "second --to=web")
}

func (w *world) itemIn(assignee, standing string) string {
	reviewer := string(slp.Actor(assignee).Above())
	id := w.add(reviewer, "objective --to="+assignee)
	if standing != "open" && standing != "cancelled" {
		w.must(assignee, "take "+id)
		if standing != "active" {
			w.must(assignee, "return "+id+" result")
		}
	}
	if last := map[string]string{"granted": "note %s again --rework", "accepted": "accept %s", "cancelled": "accept %s --cancelled"}[standing]; last != "" {
		w.must(reviewer, fmt.Sprintf(last, id))
	}
	return id
}

func TestEveryRoleAgainstEveryOperationInEveryState(t *testing.T) {
	w := newWorld(t)
	w.fullCast()
	for _, assignee := range []string{peerAPI, lead} {
		for _, standing := range standings {
			id := w.itemIn(assignee, standing)
			for _, r := range rules {
				for _, caller := range callers {
					before, want := w.shop().LastEntry, r.expect(caller, assignee, standing)
					if got := w.try(r, caller, id); got != want {
						t.Fatalf("%s: %s on %s's %s item: got %s, want %s", caller, r.line, assignee, standing, got, want)
					}
					writes := slices.Contains(standings, want) && r.line != "status ID"
					if wrote := w.shop().LastEntry != before; wrote != writes {
						t.Errorf("%s: %s on %s's %s item: wrote is %v", caller, r.line, assignee, standing, wrote)
					}
					if writes && want != standing {
						id = w.itemIn(assignee, standing)
					}
				}
			}
		}
	}
}

func TestEveryRoleAgainstTheOperationsOnNoItem(t *testing.T) {
	w := newWorld(t)
	w.fullCast()
	const ok, no, invalid, unfinished = "", slp.RoleForbidden, slp.InvalidArgument, slp.TeamUnfinished
	for line, codes := range map[string][6]slp.Code{ // in the order of callers
		"status":                     {ok, ok, ok, ok, ok, ok},
		"status --all":               {ok, ok, ok, ok, ok, ok},
		"status --ready=wrong":       {invalid, invalid, invalid, invalid, invalid, invalid},
		"add x":                      {no, ok, invalid, no, no, invalid},
		"add x --to=lead":            {no, ok, invalid, no, no, invalid},
		"add x --to=api":             {no, no, ok, no, no, ok},
		"add x --profile=peer":       {no, invalid, invalid, no, no, invalid},
		"add x --worktree":           {no, invalid, invalid, no, no, invalid},
		"decide x":                   {ok, ok, ok, no, no, ok},
		"decide x --scope=owner":     {ok, no, no, no, no, no},
		"decide x --scope=team":      {no, ok, no, no, no, no},
		"decide x --scope=technical": {no, no, ok, no, no, ok},
		"start shop":                 {ok, no, no, no, no, no},
		"start shop objective":       {ok, no, no, no, no, no},
		"start shop other":           {slp.TeamRunning, no, no, no, no, no},
		"start shop --profile=lead":  {slp.TeamRunning, no, no, no, no, no},
		"start third objective":      {ok, no, no, no, no, no},
		"stop shop":                  {unfinished, unfinished, no, no, no, no},
	} {
		for i, caller := range callers {
			if codes[i] == ok {
				w.must(caller, line)
			} else {
				w.refused(caller, line, codes[i])
			}
		}
	}
	for _, caller := range callers[1:] {
		w.refused(caller, "stop shop --emergency --reason=x", no)
	}
	w.refused(boss, "stop blog", no)
}

func TestErrorsComeInThePublicOrder(t *testing.T) {
	w := newWorld(t)
	w.fullCast()
	w.decide(boss, "first")
	w.decide(boss, "second --replaces=d1")
	type refusal struct {
		caller, line string
		code         slp.Code
	}
	expect := func(refusals []refusal) {
		t.Helper()
		for _, r := range refusals {
			w.refused(r.caller, r.line, r.code)
		}
	}
	for line, code := range map[string]slp.Code{"note w99": slp.InvalidArgument, "note w99 x": slp.RoleUnproven} {
		if _, err := w.send(api.Caller{Cwd: "/"}, w.request(line)); !slp.Is(err, code) {
			t.Errorf("%s from nowhere: got %v, want %s", line, err, code)
		}
	}
	expect([]refusal{
		{hub, "take shop:w99", slp.NotFound},
		{hub, "take w1", slp.AmbiguousWork},
		{hub, "take w2", slp.RoleForbidden},
		{hub, "status w0", slp.InvalidArgument},
		{peerAPI, "decide x --work=w99", slp.NotFound},
		{peerAPI, "decide x --replaces=d99", slp.NotFound},
		{peerAPI, "stop nowhere", slp.NotFound},
		{lead, "start idle", slp.NoActiveTeam},
		{lead, "decide x --replaces=d1", slp.RoleForbidden},
		{boss, "decide x --replaces=d1", slp.InvalidState},
		{lead, "add x --to=api --profile=lead", slp.PeerProfileMismatch},
		{lead, "add x --to=api --worktree", slp.InvalidArgument},
		{lead, "add x --to=new --profile=none", slp.ProfileNotFound},
		{lead, "add x --to=new --worktree", slp.WorktreeFailed},
	})
	w.add(lead, "early --to=api --id=before")
	w.must(hub, "stop shop --emergency --reason=enough")
	w.add(lead, "early --to=api --id=before")
	expect([]refusal{
		{web, "take w99", slp.NotFound},
		{web, "take w2", slp.RoleForbidden},
		{lead, "decide x --work=w2 --replaces=d99", slp.NotFound},
		{lead, "decide x --work=w2 --replaces=d2", slp.RoleForbidden},
		{peerAPI, "take w2", slp.StopInProgress},
		{peerAPI, "return w2 x", slp.StopInProgress},
		{hub, "note shop:w2 x", slp.StopInProgress},
		{boss, "add x", slp.StopInProgress},
		{boss, "decide x --replaces=d1", slp.StopInProgress},
		{lead, "add x --to=api --profile=lead", slp.StopInProgress},
		{lead, "add x --to=new --profile=none", slp.StopInProgress},
		{hub, "start shop other", slp.StopInProgress},
		{hub, "start shop", slp.StopInProgress},
	})
	w.must(peerAPI, "status w2")
	w.endStop()
	expect([]refusal{
		{hub, "take shop:w99", slp.NotFound},
		{hub, "take shop:w2", slp.NoActiveTeam},
		{hub, "decide x --work=shop:w2", slp.NoActiveTeam},
		{hub, "start shop", slp.NoActiveTeam},
		{lead, "status", slp.RoleUnproven},
	})
}

func TestARequestThatIsSentTwiceHappensOnce(t *testing.T) {
	w := newWorld(t)
	for i, step := range [][2]string{
		{lead, "add x --to=api"}, {peerAPI, "take w2"}, {peerAPI, "note w2 why --blocked"}, {lead, "decide so --work=w2"},
		{hub, "decide thus --work=w2"}, {peerAPI, "return w2 one"}, {lead, "note w2 mend --rework"}, {peerAPI, "take w2"},
		{peerAPI, "return w2 two"}, {lead, "accept w2"}, {boss, "decide otherwise --replaces=d1"},
	} {
		line := fmt.Sprintf("%s --id=r%d", step[1], i)
		w.must(step[0], line)
		before := w.shop().Ledger
		w.restart()
		if w.must(step[0], line); !reflect.DeepEqual(w.shop().Ledger, before) {
			t.Errorf("%s wrote again: %+v, then %+v", line, before, w.shop().Ledger)
		}
	}
	if got := w.read("w2"); len(got.Notes) != 2 || len(got.Returns) != 2 || len(got.Decisions) != 2 || got.Work.ReturnRevision != 2 {
		t.Errorf("the record is %+v", got)
	}
}

func TestRepeatingAFinishedActionSaysSo(t *testing.T) {
	w := newWorld(t)
	twice := func(caller, line string, between func()) {
		t.Helper()
		first := reflect.ValueOf(w.must(caller, line)).FieldByName("Repeated").Bool()
		between()
		if second := reflect.ValueOf(w.must(caller, line)).FieldByName("Repeated").Bool(); first || !second {
			t.Errorf("%s: repeated is %v, then %v", line, first, second)
		}
	}
	twice(hub, "start blog objective", func() {})
	twice(lead, "take W1", func() {})
	twice(lead, "return w1 result", func() {})
	twice(boss, "accept SHOP:w1", func() {})
	twice(hub, "stop Shop", w.endStop)
	if got := w.read("w1").Work.ReturnRevision; got != 1 {
		t.Errorf("the return revision is %d", got)
	}
}

func TestAnAcceptWaitsUntilTheHubsNoteHasBeenRead(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.must(lead, "return w1 result")
	w.must(hub, "note w1 euros")
	for range 2 {
		w.refused(boss, "accept w1", slp.UnreadNote)
	}
	w.must(boss, "status w1")
	w.must(boss, "accept w1")
}

func TestAReturnIsRefusedOnceForAnUnreadNote(t *testing.T) {
	w := newWorld(t)
	for _, above := range []string{lead, boss, hub} {
		id := w.itemIn(peerAPI, "open")
		w.must(above, "note "+id+" EARLY")
		w.decide(above, "SEEN --work="+id)
		w.must(peerAPI, "take "+id)
		waiting := w.decide(lead, "WAITING --work="+id)
		long := strings.Repeat("L", 5000)
		w.must(above, "note "+id+" "+long)
		w.must(peerAPI, "note "+id+" OWN")
		w.must(peerAPI, "status --all")
		w.must(lead, "status "+id)
		w.read(id)

		for range 2 { // the reply to the first was lost
			message := w.refused(peerAPI, "return "+id+" result --id=once"+id, slp.UnreadNote).Message
			if want := id + " was not returned, since you have not read this:\ndecision " + waiting.ID + " by lead (technical, on " + id + "): WAITING\nwhy: because\nnote from " + above + ": " + long; message != want {
				t.Errorf("the refusal is %.300q", message)
			}
			w.restart()
		}
		w.must(peerAPI, "return "+id+" result")
	}
	for _, reading := range []string{"status", "take"} {
		id := w.itemIn(peerAPI, "active")
		w.must(lead, "note "+id+" change")
		w.must(peerAPI, reading+" "+id)
		w.must(peerAPI, "return "+id+" result")
	}
}

func TestEightTakesHaveOneWinner(t *testing.T) {
	w := newWorld(t)
	id := w.itemIn(peerAPI, "granted")
	var winners atomic.Int32
	var takers sync.WaitGroup
	for range 8 {
		takers.Go(func() {
			if data, err := w.run(peerAPI, "take "+id); err != nil {
				t.Error(err)
			} else if !data.(api.ItemRecord).Repeated {
				winners.Add(1)
			}
		})
	}
	if takers.Wait(); winners.Load() != 1 || w.shop().Counts != (slp.Counts{Open: 1, Active: 1}) {
		t.Errorf("%d winners, and the counts are %+v", winners.Load(), w.shop().Counts)
	}
}

// The table is the model: any walk through it must agree with the service, across restarts.
func TestRandomWalksFollowTheTable(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, random := newWorld(t), rand.New(rand.NewPCG(seed, 0))
			w.fullCast()
			type model struct {
				id, assignee, standing string
				unread                 bool
				returns                int
			}
			items := []*model{{id: "w1", assignee: lead, standing: "open"}, {id: "w2", assignee: peerAPI, standing: "open"}}
			for step := range 250 {
				item, r := items[len(items)-1-random.IntN(2)], rules[random.IntN(len(rules))]
				caller := callers[random.IntN(len(callers))]
				if random.IntN(3) > 0 {
					r = rules[[]int{0, 0, 0, 1, 1, 1, 2, 3, 4, 4}[random.IntN(10)]]
					caller = map[string]string{peerAPI: r.onPeers[0], lead: r.onLeads[0]}[item.assignee]
				}
				want := r.expect(caller, item.assignee, item.standing)
				verb, done := strings.Fields(r.line)[0], want == "again" || slices.Contains(standings, want)
				switch {
				case !done:
				case verb == "return" && item.unread:
					want, item.unread = "UNREAD_NOTE", false
				case verb == "return":
					item.returns++
				case verb == "note" && slices.Index(callers, caller) < slices.Index(callers, item.assignee):
					item.unread = true
				case (verb == "take" || verb == "status") && caller == item.assignee:
					item.unread = false
				}
				if got := w.try(r, caller, item.id); got != want {
					t.Fatalf("step %d: %s: %s on %+v: got %s", step, caller, r.line, item, got)
				}
				if slices.Contains(standings, want) {
					item.standing = want
				}
				if done && verb == "accept" {
					items = append(items, &model{id: w.itemIn(item.assignee, "open"), assignee: item.assignee, standing: "open"})
				}
				w.everyDebtHasOneNotice()
				if step%50 == 49 {
					w.restart()
				}
			}
			counts := map[slp.State]int{slp.Open: 1} // the other Peer's
			for _, item := range items {
				got := w.read(item.id)
				if counts[got.Work.State]++; standingOf(got.Work) != item.standing || got.Work.ReturnRevision != item.returns || len(got.Returns) != item.returns {
					t.Errorf("%+v is %+v", item, got.Work)
				}
			}
			if c := w.shop().Counts; c != (slp.Counts{Open: counts[slp.Open], Active: counts[slp.Active], Returned: counts[slp.Returned], Done: counts[slp.Done]}) {
				t.Errorf("the counts are %+v, want %v", c, counts)
			}
		})
	}
}

func (w *world) everyDebtHasOneNotice() {
	w.t.Helper()
	var debts, notices []string
	for _, item := range w.shop().Items {
		for debt := range item.Debts() {
			debts = append(debts, fmt.Sprint(debt.Seat, debt.Entry))
		}
	}
	for _, n := range w.shop().Notices {
		if n.Kind == slp.Owed {
			notices = append(notices, fmt.Sprint(n.To, n.Entry))
		}
	}
	slices.Sort(debts)
	slices.Sort(notices)
	same(w.t, "the notices of debts", notices, debts)
}
