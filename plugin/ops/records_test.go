package ops

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func (w *world) standing(caller string) (ids []string) {
	for _, d := range w.must(caller, "status --all").(api.Status).Decisions {
		ids = append(ids, d.ID)
	}
	return ids
}

func (w *world) listed(caller, flags string) (ids []string) {
	for _, item := range w.must(caller, "status "+flags).(api.Status).Work {
		ids = append(ids, item.ID)
	}
	return ids
}

func TestDecisionsAreReplacedAcrossBothStores(t *testing.T) {
	w := newWorld(t)
	w.fullCast()
	for _, step := range [][3]string{
		{lead, "a", "d1 technical "},
		{lead, "b --replaces=D1", "d2 technical d1"},
		{boss, "c --replaces=shop:d2", "d3 team d2"},
		{hub, "d --replaces=d3", "h1 owner shop:d3"},
		{hub, "e --scope=cross-team", "h2 cross-team "},
		{hub, "f --replaces=h1", "h3 owner h1"},
		{hub, "g", "h4 owner "},
		{stranger, "h", "d1 technical "},
		{lead, "i --work=w2", "d4 technical "},
	} {
		if d := w.decide(step[0], step[1]); fmt.Sprint(d.ID, " ", d.Scope, " ", d.Replaces) != step[2] {
			t.Errorf("%s: %s: got %+v, want %s", step[0], step[1], d, step[2])
		}
	}
	w.restart()
	for id, by := range map[string]slp.Optional{"d1": "d2", "d2": "d3", "d3": "h1", "h1": "h3", "h3": ""} {
		if got := w.must(peerAPI, "status "+id).(api.DecisionResult); got.Decision.ReplacedBy != by || got.Next == "" {
			t.Errorf("%s is %+v, want it replaced by %q", id, got, by)
		}
	}
	same(t, "shop's standing decisions", w.standing(peerAPI), []string{"d4", "h2", "h3"})
	same(t, "blog's standing decisions", w.standing(stranger), []string{"d1", "h2"})

	w.refused(boss, "decide x --replaces=d3", slp.InvalidState)
	w.refused(boss, "decide x --replaces=h3", slp.RoleForbidden)
	w.refused(stranger, "decide x --replaces=shop:d4", slp.RoleForbidden)
	w.refused(stranger, "status shop:d4", slp.RoleForbidden)
	w.refused(hub, "decide x --replaces=d1", slp.AmbiguousWork)
	w.refused(hub, "decide x --replaces=h9", slp.NotFound)
	w.refused(hub, "decide x --replaces=blog:d1 --work=shop:w1", slp.InvalidArgument)
	if hint := w.refused(hub, "decide x --replaces=shop:d1", slp.InvalidState).Hint; hint != "maestro status shop:d2" {
		t.Errorf("the hint is %q", hint)
	}
}

func TestACrashBetweenTheStoresIsCaughtUp(t *testing.T) {
	w := newWorld(t)
	d := &slp.Decision{Actor: slp.Hub, Scope: slp.ScopeOwner, Choice: "so", Why: "because", TeamID: "shop", Generation: 1, WorkID: "w1"}
	w.check(w.Hub.Decide(d))
	w.add(lead, "x --to=api")
	w.check(w.team("shop").Edit(w.shop().Generation, func(g *slp.Generation) bool {
		g.Seats = g.Seats[:2]
		return true
	}))
	for range 2 {
		w.restart()
		w.check(w.FinishFollowUps(w.team("shop")))
		same(t, "what waits", w.shop().Waiting(slp.Supervisor, ""), []string{"[from hub-supervisor][w1 DECIDED] so; read: maestro status w1"})
		if len(w.read("w1").Decisions) != 1 || len(w.shop().Seats) != 3 {
			t.Errorf("the card is %+v, and the seats are %+v", w.read("w1"), w.shop().Seats)
		}
	}
}

func TestAbandonedWorkStaysAsItWas(t *testing.T) {
	w := newWorld(t)
	for _, standing := range []string{"active", "returned", "accepted"} {
		w.itemIn(peerAPI, standing)
	}
	w.decide(lead, "lasting")
	message := w.refused(hub, "stop shop", slp.TeamUnfinished).Message
	if !strings.HasSuffix(message, "\nshop:w1 OPEN lead: objective\nshop:w2 ACTIVE peer-api: objective\nshop:w3 RETURNED peer-api: objective") {
		t.Errorf("the refusal is %q", message)
	}
	earlier := w.caller(peerAPI)
	if got := w.must(hub, "stop shop --emergency --reason=enough").(api.TeamResult).Team; got.AbandonedWorkCount != 3 {
		t.Errorf("the stopping team is %+v", got)
	}
	w.must(hub, "stop shop --emergency --reason=otherwise")
	w.endStop()

	if got := w.must(hub, "start shop anew").(api.TeamResult); got.Team.Generation != 2 || got.Work.ID != "w5" || got.Team.WorkCounts != (slp.Counts{Open: 1}) {
		t.Errorf("the next generation is %+v", got)
	}
	w.add(lead, "x --to=api")
	w.restart()
	if _, err := w.send(earlier, w.request("return w2 late")); !slp.Is(err, slp.RoleUnproven) {
		t.Errorf("the earlier Peer got %v", err)
	}
	for _, step := range [][2]string{{lead, "take w1"}, {peerAPI, "return w2 x"}, {lead, "accept w3"}, {lead, "accept w4"}, {hub, "note w2 x"}, {boss, "decide x --work=w1"}} {
		w.refused(step[0], step[1], slp.InvalidState)
	}
	for id, want := range map[string]string{
		"w1": "1 OPEN hub-supervisor enough", "w2": "1 ACTIVE hub-supervisor enough", "w3": "1 RETURNED hub-supervisor enough", "w4": "1 DONE  ", "w5": "2 OPEN  ",
	} {
		item := w.must(hub, "status "+id).(api.ItemRecord).Work
		if got := fmt.Sprint(item.Generation, " ", item.State, " ", item.AbandonedBy, " ", item.AbandonmentReason); got != want || item.AbandonedAt.IsZero() != (item.AbandonedBy == "") {
			t.Errorf("%s is %+v, want %s", id, item, want)
		}
	}
	if teams := w.must(hub, "status --all").(api.Status).Teams; len(teams) != 2 || teams[1].AbandonedWorkCount != 3 || teams[1].StopReason != "enough" {
		t.Errorf("the generations are %+v", teams)
	}
	same(t, "the work", w.listed(lead, "--all"), []string{"w5", "w6"})
	w.decide(lead, "later")
	same(t, "the standing decisions", w.standing(lead), []string{"d1", "d2"})
}

func TestALostStoreIsReportedAndItsIdsAreNotReused(t *testing.T) {
	for name, lose := range map[string]func(string) error{
		"removed": os.Remove,
		"emptied": func(path string) error { return os.Truncate(path, 0) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.add(lead, "x --to=api")
			w.decide(lead, "x")
			w.restart()
			path := w.shop().StorePath
			w.check(lose(path))
			for _, step := range [][2]string{{lead, "take w1"}, {peerAPI, "status"}, {hub, "start shop"}, {hub, "stop shop"}} {
				w.refused(step[0], step[1], slp.StoreMissing)
			}
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				t.Error("the store was made anew")
			}
			if needs := w.must(hub, "status").(api.Status).Teams[0].NeedsHuman; len(needs) != 1 || !strings.Contains(needs[0].Reason, path) {
				t.Errorf("the needs are %+v", needs)
			}
			w.abandon()
			if card := w.must(hub, "start shop anew").(api.TeamResult).Work.ID; card != "w3" || w.decide(lead, "x").ID != "d2" {
				t.Errorf("an id was used again: the card is %s", card)
			}
		})
	}
}

func TestAStoreThatComesBackGoesOn(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	folder := filepath.Dir(w.shop().StorePath)
	w.check(os.Rename(folder, folder+"-away"))
	w.refused(lead, "return w1 result", slp.StoreMissing)
	w.check(os.Rename(folder+"-away", folder))
	w.must(lead, "return w1 result")
}

func TestAnOlderBackupCanBePutBack(t *testing.T) {
	w := newWorld(t)
	path := w.shop().StorePath
	db, err := sql.Open("sqlite3", path)
	w.check(err)
	_, err = db.Exec("VACUUM INTO ?", path+".backup")
	w.check(errors.Join(err, db.Close()))
	w.decide(hub, "so --work="+w.add(lead, "lost --to=api"))
	w.check(errors.Join(os.Remove(path+"-wal"), os.Remove(path+"-shm"), os.Rename(path+".backup", path)))
	same(t, "the work", w.listed(lead, "--all"), []string{"w1"})
	if id := w.add(lead, "next --to=api"); id != "w3" {
		t.Errorf("the next item is %s", id)
	}
}

func TestANewHubGoesOnFromTheProjectsRecords(t *testing.T) {
	w := newWorld(t)
	// Only a project in git keeps its store apart from the Hub room.
	w.setup.CommonDir = filepath.Join(w.dir, "git")
	w.check(os.RemoveAll(string(w.Room)))
	w.restart()
	w.must(hub, "start shop objective")
	w.decide(hub, "first --work=w1")
	w.check(os.RemoveAll(string(w.Room)))
	w.restart()
	if got := w.must(hub, "start shop anew").(api.TeamResult); got.Team.Generation != 2 || got.Work.ID != "w2" {
		t.Errorf("the team is %+v", got)
	}
	w.sends(hub, "decide second --work=w2", "team-supervisor: [from hub-supervisor][w2 DECIDED] second; read: maestro status w2")
}

func TestStartsAtOnceMakeOneTeamForEachProject(t *testing.T) {
	w := newWorld(t)
	var starts sync.WaitGroup
	for range 4 {
		starts.Go(func() {
			if data, err := w.run(hub, "start other/Shop objective"); err != nil {
				t.Error(err)
			} else if got := data.(api.TeamResult); got.Team.TeamID != "shop-2" || got.Team.Generation != 1 || got.Team.WorkCounts.Open != 1 {
				t.Errorf("the team is %+v", got.Team)
			}
		})
	}
	starts.Wait()
	w.refused(hub, "start maestro/inside objective", slp.InvalidArgument)
	w.must(hub, "start maestro-beside objective")
}

func TestPeersAreNamedAndLimited(t *testing.T) {
	w := newWorld(t)
	for _, step := range [][2]string{{"api", peerAPI}, {"API", peerAPI}, {"Peer-Api", peerAPI}, {"peer-api-shop", peerAPI}, {"api-shop", "peer-api-shop"}, {"peer-api-shop", "peer-api-shop"}} {
		if got := w.must(lead, "add x --to="+step[0]).(api.WorkResult).Work.AssignedTo; string(got) != step[1] {
			t.Errorf("--to %s is %s, want %s", step[0], got, step[1])
		}
	}
	w.add(lead, "x --to=api --profile=PEER")
	for i := range slp.MaxPeers - 2 {
		w.add(lead, fmt.Sprintf("x --to=%s%d", strings.Repeat("n", 36), i))
	}
	w.refused(lead, "add x --to=more", slp.InvalidArgument)
	names := map[string]bool{}
	for _, seat := range w.shop().Seats {
		if names[seat.AgentName] || len(seat.AgentName) > 32 {
			t.Errorf("the agent name %s is taken or too long", seat.AgentName)
		}
		names[seat.AgentName] = true
	}
}

func TestStatusIsScopedAndPutsWhatPressesFirst(t *testing.T) {
	w := newWorld(t)
	for _, standing := range []string{"accepted", "open", "open", "open", "open", "returned"} {
		w.itemIn(peerAPI, standing)
	}
	w.itemIn(web, "active")
	w.must(lead, "take w1")
	entries := w.shop().LastEntry
	same(t, "a Peer's", w.listed(web, "--all"), []string{"w8"})
	same(t, "a Peer's unfinished", w.listed(peerAPI, ""), []string{"w3", "w4", "w5", "w6", "w7"})
	same(t, "the Lead's in brief", w.listed(lead, "--brief"), []string{"w1", "w7", "w3", "w4", "w5"})
	if more := w.must(lead, "status --brief").(api.Status).More; more != 2 || len(w.listed(boss, "--all")) != 8 || w.shop().LastEntry != entries {
		t.Errorf("%d more; all are %v", more, w.listed(boss, "--all"))
	}
	seat := w.shop().Seat(slp.Lead)
	w.refused(boss, "status --ready="+seat.Challenge, slp.InvalidArgument)
	for range 2 {
		if got := w.must(lead, "status --ready="+seat.Challenge).(api.Status).Role.State; got != slp.Ready {
			t.Errorf("the Lead is %s", got)
		}
	}
}

func TestWhoIsCalling(t *testing.T) {
	w := newWorld(t)
	w.add(lead, "x --to=api")
	gone, replaced := w.caller(peerAPI).Instance, w.caller(boss).Instance
	w.check(w.team("shop").Edit(w.shop().Generation, func(g *slp.Generation) bool {
		g.Seat(slp.Lead).FirstPaneID, g.Seat(slp.Lead).PaneID, g.Seat(peerAPI).State = "before", "moved", slp.Gone
		g.Reopen(g.Seat(slp.Supervisor), w.Random, slp.Time{})
		return true
	}))
	room, socket, own := string(w.Room), w.setup.Socket, w.caller(lead).Instance
	for name, c := range map[string]struct {
		caller    api.Caller
		inherited bool
		want      slp.Actor
	}{
		"a seat in the room, with a wrong pane": {caller: api.Caller{Instance: own, Cwd: room, PaneID: "other", Socket: socket}, want: lead},
		"below the room":                        {caller: api.Caller{Cwd: room + "/notes"}, want: hub},
		"beside the room":                       {caller: api.Caller{Cwd: room + "2"}},
		"a gone seat":                           {caller: api.Caller{Instance: gone, Cwd: room}},
		"an earlier launch":                     {caller: api.Caller{Instance: replaced, Cwd: room}},
		"the runtime pane":                      {caller: api.Caller{Instance: w.shop().RuntimePane.Instance, Cwd: room}},
		"another process in a bound pane":       {caller: api.Caller{Cwd: room, PaneID: "moved", Socket: socket}},
		"one with the id from before the move":  {caller: api.Caller{Cwd: room, PaneID: "before", Socket: socket}},
		"a pane that has inherited the id":      {caller: api.Caller{Cwd: room, PaneID: "moved", Socket: socket}, inherited: true, want: hub},
		"the same id on another server":         {caller: api.Caller{Cwd: room, PaneID: "moved", Socket: "other"}, want: hub},
	} {
		who, err := w.Identify(c.caller, func(*slp.Generation, *slp.Seat) bool { return !c.inherited })
		if who.Actor != c.want || (c.want == "") != slp.Is(err, slp.RoleUnproven) {
			t.Errorf("%s: got %q, %v", name, who.Actor, err)
		}
	}
}

func TestAReplacementReachesAllWhomTheOldDecisionBound(t *testing.T) {
	w := newWorld(t)
	w.must(hub, "start blog objective")
	w.decide(hub, "everywhere --scope=cross-team")
	w.decide(hub, "instead --replaces=h1")
	w.decide(hub, "mine")
	ids := func(name string) (all []string) {
		for _, d := range w.must(name, "status --all").(api.Status).Decisions {
			all = append(all, d.ID)
		}
		return all
	}
	same(t, "what binds the Lead", ids(lead), []string{"h2"})
	same(t, "what the Hub lists", ids(hub), []string{"h2", "h3"})
	w.decide(hub, "here --work=shop:w1")
	w.refused(hub, "decide there --work=blog:w1 --replaces=h4", slp.InvalidArgument)

	w.itemIn(peerAPI, "active")
	w.decide(lead, "first --work=w2")
	if next := w.must(lead, "decide second --replaces=d1").(api.DecisionResult).Next; !strings.HasPrefix(next, "peer-api has not been told: maestro work note w2") {
		t.Errorf("next is %q", next)
	}
	w.decide(lead, "third --work=w2")
	w.decide(hub, "fourth --work=shop:w2")
	for _, old := range []string{"shop:d3", "h5"} {
		if next := w.must(hub, "decide no --replaces="+old).(api.DecisionResult).Next; !strings.HasPrefix(next, "peer-api has not been told: maestro work note shop:w2") {
			t.Errorf("after replacing %s, next is %q", old, next)
		}
	}
}

func TestAStopSaysWhichWordOfTheHubsWentUnread(t *testing.T) {
	w := newWorld(t)
	w.must(boss, "accept w1 --cancelled")
	w.must(hub, "note shop:w1 wait")
	w.must(boss, "stop shop")
	w.endStop()
	same(t, "unread", w.must(hub, "status --all").(api.Status).Teams[0].UnreadNotes, []string{"w1"})
}

func TestAnEmergencyKeepsWhatAHeldUpStopFoundUnread(t *testing.T) {
	w := newWorld(t)
	w.must(boss, "accept w1 --cancelled")
	w.must(hub, "note shop:w1 wait")
	w.must(boss, "stop shop")
	w.must(hub, "stop shop --emergency --reason=stuck")
	w.endStop()
	same(t, "unread", w.must(hub, "status --all").(api.Status).Teams[0].UnreadNotes, []string{"w1"})
}

func TestTheHubSeesAPeerAsSoonAsItsAddHasReturned(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "add x --to=api")
	if roles := w.must(hub, "status").(api.Status).Teams[0].Roles; len(roles) != 3 || roles[2].State != slp.Starting {
		t.Errorf("the roles are %+v", roles)
	}
}
