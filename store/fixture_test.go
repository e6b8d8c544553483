package store

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"maestro/runtime/slp"
)

// Each released format keeps its folder, so that every later binary proves that it can read it.
const (
	oldestFixtures = "testdata/format2"
	latestFixtures = "testdata/format3"
)

var (
	writeFixtures = flag.Bool("write-fixtures", false, "write "+latestFixtures+" anew")
	fixtureTime   = time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
)

// writeSample writes an abandoned generation and a running one into the working directory.
func writeSample(t *testing.T) {
	hub, err := OpenHub("hub.db", true)
	check(t, err)
	now := slp.Time{Time: fixtureTime}
	for number := 1; number <= 2; number++ {
		g := &slp.Generation{
			Charter: slp.Charter{Objective: "Add a cart", Config: slp.DefaultConfig(), Pin: []byte(`{"agreement":"Be brief."}`)},
			ID:      "shop", Tag: fmt.Sprint("0000000", number), Project: "/code/shop", StorePath: "shop.db", CommonDir: "/code/shop/.git",
			Worktrees: "/worktrees/shop", PackVersion: "1", PackDigest: "abc123", PeerProfile: "peer", StartedAt: now,
			Socket: "/herdr.sock", Workspace: slp.Workspace{ID: "w1", Server: "s1"}, HubTarget: slp.HubTarget{PaneID: "w2:p1", PID: 7},
			RuntimePane: slp.Seat{Name: slp.Runtime, State: slp.Ready},
		}
		for i, name := range []slp.Actor{slp.Supervisor, slp.Lead, "peer-api"} {
			g.Seats = append(g.Seats, slp.Seat{
				Name: name, Profile: string(name.Role()), Harness: "claude", AgentName: string(name) + "-shop", State: slp.Ready, Since: now, Launches: 1,
				Launch:        slp.Launch{Instance: fmt.Sprint("i", number, i), Challenge: "c", PaneID: fmt.Sprint("w1:p", i), PID: 10 + i},
				Conversations: []string{"one"}, Tokens: &slp.Tokens{Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4},
			})
		}
		team, err := hub.Begin(g, []byte("the pack"))
		check(t, err)
		check(t, team.Change(func(_ *Records, view *slp.Team) (*slp.Change, error) { return sampleWork(view), nil }))
		check(t, hub.Decide(&slp.Decision{
			Scope: slp.ScopeOwner, Actor: slp.Hub, Choice: "Euros", Why: "the owner's word", TeamID: "shop", Generation: number,
			Replaces: slp.Optional(fmt.Sprint("shop:d", number)), CreatedAt: now,
		}))
		check(t, team.Edit(g, func(g *slp.Generation) bool {
			g.Stop = slp.Stop{By: slp.Hub, Reason: "wrong project", Emergency: true, BegunAt: now, EndedAt: now, Counts: team.View().Counts}
			return number == 1
		}))
	}
	check(t, hub.Close())
}

func sampleWork(view *slp.Team) *slp.Change {
	const peer = "peer-api"
	c := view.Change(fixtureTime)
	card := c.Add(slp.Item{AssignedTo: slp.Lead}, slp.Entry{Actor: slp.Hub, Body: view.Objective})
	item := c.Add(slp.Item{AssignedTo: peer, Profile: "peer", Worktree: "/worktrees/shop/peer-api"}, slp.Entry{Actor: slp.Lead, Body: "Price it: \"€\"\n\x00$(x)"})
	d := &slp.Decision{
		Scope: slp.ScopeTechnical, Actor: slp.Lead, Choice: "Cents", Why: "no rounding", TeamID: "shop", Generation: view.Number,
		WorkID: slp.Optional(item.ID.String()), CreatedAt: slp.Time{Time: fixtureTime},
	}
	c.Decide(d)
	for _, e := range []slp.Entry{
		{Act: slp.ActTake, Actor: peer},
		{Act: slp.ActNote, Actor: peer, Flag: slp.Blocked, Body: "Which unit?"},
		d.Entry(),
		{Act: slp.ActReturn, Actor: peer, Body: "Priced", Proof: "tests pass", Blocker: "none", Risk: "tax", Snapshot: &slp.Snapshot{Commit: "4f2a9c1", Changed: []string{"cart.go"}}},
		{Act: slp.ActNote, Actor: slp.Lead, Flag: slp.Rework, Body: "Add tax"},
		{Act: slp.ActAccept, Actor: slp.Lead, Flag: slp.Accepted, Body: "enough"},
	} {
		item = c.Record(item, e)
	}
	card = c.Record(card, slp.Entry{Act: slp.ActTake, Actor: slp.Lead})
	card = c.Record(card, slp.Entry{Act: slp.ActNote, Actor: slp.Supervisor, Flag: slp.Blocked, Body: "Ship it?"})
	c.RecordStall(card, slp.Stall{Seat: slp.Lead, Kind: slp.StallSilence}, "idle for 2m")
	// Format 2 has no time for a seat's last act.
	for seat, last := range c.LastActs {
		c.Acted(seat, slp.LastAct{Act: last.Act})
	}
	return c
}

// readWhole returns all that the stores in the working directory hold.
func readWhole(t *testing.T) []any {
	hub, team, records := openShop(t)
	all := []any{team.View().Ledger, team.View().Items, team.View().Notices}
	keep := func(value any, err error) {
		check(t, err)
		all = append(all, value)
	}
	generations, err := hub.Generations()
	keep(generations, err)
	for _, g := range generations {
		items, err := records.Items(g.Number)
		keep(items, err)
		for _, item := range items {
			keep(records.Entries(item.ID, 0))
		}
	}
	keep(hub.Decisions(BindingOn("shop")))
	keep(records.Decisions(BindingOn("shop")))
	for _, f := range []*file{hub.file, records.file} {
		var verdict string
		if check(t, f.get("PRAGMA integrity_check", nil, &verdict)); verdict != "ok" {
			t.Errorf("%s: %s", f.path, verdict)
		}
	}
	return all
}

func TestEveryReleasedFormatReadsAsWhatWasWritten(t *testing.T) {
	var want []any
	var schema string
	schemaOf := func(t *testing.T) (all string) {
		hub, _, records := openShop(t)
		for _, f := range []*file{hub.file, records.file} {
			var sql string
			check(t, f.get("SELECT group_concat(sql ORDER BY name) FROM sqlite_schema", nil, &sql))
			all += sql
		}
		return all
	}
	fresh := t.TempDir()
	t.Run("fresh", func(t *testing.T) {
		t.Chdir(fresh)
		writeSample(t)
		want, schema = readWhole(t), schemaOf(t)
		if entries := want[len(want)-3].([]*slp.Entry); len(entries) != 7 || entries[0].Body != "Price it: \"€\"\n\x00$(x)" || entries[4].Snapshot.Commit != "4f2a9c1" {
			t.Errorf("the last item has the entries %+v", entries)
		}
	})
	if *writeFixtures {
		check(t, os.RemoveAll(latestFixtures))
		check(t, os.CopyFS(latestFixtures, os.DirFS(fresh)))
	}
	folders, _ := filepath.Glob("testdata/format*")
	if len(folders) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, folder := range folders {
		t.Run(folder, func(t *testing.T) {
			inFixtures(t, folder)
			for i, got := range readWhole(t) {
				if !reflect.DeepEqual(got, want[i]) {
					both, _ := json.Marshal([]any{got, want[i]})
					t.Errorf("part %d, as read and as wanted: %s", i, both)
				}
			}
			if schemaOf(t) != schema {
				t.Error("the migrated schema differs from a fresh one: a released migration has been edited")
			}
		})
	}
}

func TestLatestGenerationsHasOneForEachTeam(t *testing.T) {
	inFixtures(t, oldestFixtures)
	hub, team, _ := openShop(t)
	all, err := hub.Generations()
	check(t, err)
	latest, err := hub.LatestGenerations()
	check(t, err)
	if len(all) < 2 || len(latest) != 1 || latest[0].Name() != team.View().Name() {
		t.Errorf("of %d generations, the latest are %+v", len(all), latest)
	}
}
