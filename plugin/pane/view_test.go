package pane

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func seat(name slp.Actor, pane slp.Optional, activity slp.Activity, ago time.Duration, holds slp.Optional, used int64) api.RoleView {
	r := api.RoleView{Name: name, Harness: "claude", PaneID: pane, State: slp.Ready, Activity: activity, Since: slp.Time{Time: noon.Add(-ago)}, Holds: holds}
	if used > 0 {
		r.Tokens = &slp.Tokens{Input: used / 2, CacheRead: 5 * used} // which a budget counts as used
	}
	return r
}

func smallTeam(id, objective string, activity slp.Activity, counts slp.Counts) api.BoardTeam {
	team := slp.Team{Generation: &slp.Generation{}, Ledger: slp.Ledger{Counts: counts, Result: &slp.Result{Item: 1}}}
	return api.BoardTeam{
		TeamView: api.TeamView{TeamID: id, Generation: 1, Spent: 330_000, Budget: 20_000_000, Outcome: slp.Optional(team.Outcome()), Objective: objective, WorkCounts: counts, Roles: []api.RoleView{
			seat(slp.Supervisor, slp.Optional(id+":p1"), slp.ActivityIdle, time.Hour, "", 20_000),
			seat(slp.Lead, slp.Optional(id+":p2"), activity, time.Minute, "w1", 310_000),
		}},
		Work: []api.ItemView{{ID: "w1", State: slp.Active, AssignedTo: slp.Lead, Objective: objective}},
	}
}

func shop() api.BoardTeam {
	return api.BoardTeam{
		TeamView: api.TeamView{
			TeamID: "shop", Generation: 2, ProjectPath: "/code/shop", Spent: 1_900_200, Budget: 2_000_000, WorkspaceID: "w1", Objective: "Add discount codes to the checkout, with tests",
			WorkCounts: slp.Counts{Active: 2, Returned: 1, Open: 1, Done: 1},
			Roles: []api.RoleView{
				seat(slp.Supervisor, "w1:p1", slp.ActivityIdle, 3*time.Hour, "", 48_200),
				seat(slp.Lead, "w1:p2", slp.ActivityWorking, 20*time.Second, "w1", 1_240_000),
				seat("peer-api", "w1:p3", slp.ActivityDialog, 4*time.Minute, "w3", 612_000),
				seat("peer-ui", "w1:p4", slp.ActivityIdle, 12*time.Minute, "", 0),
			},
			NeedsHuman: []slp.Need{{
				Kind: slp.NeedStuck, Key: "stuck", Seat: "peer-api", WorkID: "w3", PaneID: "w1:p3", Reason: "waits in a dialog",
				LastLines: []string{"────────", " Bash command", "   make migrate", "", " Do you want to proceed?", " ❯ 1. Yes", "   2. No"},
			}},
		},
		Work: []api.ItemView{
			{ID: "w1", State: slp.Active, AssignedTo: slp.Lead, Objective: "Add discount codes to the checkout, with tests"},
			{ID: "w2", State: slp.Done, AssignedTo: "peer-api", Objective: "Design the discounts table"},
			{ID: "w3", State: slp.Active, AssignedTo: "peer-api", Objective: "Validate a code in POST /checkout"},
			{ID: "w4", State: slp.Returned, AssignedTo: "peer-ui", Objective: "カート画面に割引コードの入力欄を追加して、エラーを表示する"},
			{ID: "w5", State: slp.Open, AssignedTo: "peer-api", Objective: "Expire codes at midnight UTC"},
		},
		Held: []api.Queued{{Target: slp.Lead, Reason: "it is working", Line: "[from peer-ui][w4 RETURNED] The field is in; read: maestro status w4"}},
	}
}

func fiveTeams() api.Board {
	asking := smallTeam("billing", "Move invoices to the new tax service", slp.ActivityIdle, slp.Counts{Active: 1, Done: 2})
	asking.NeedsHuman = []slp.Need{{Kind: slp.NeedQuestion, Key: "q7", Question: 7, Seat: slp.Supervisor, WorkID: "w1", Reason: "asks: May we drop the old VAT columns?", Command: `maestro work note billing:w1 "<answer>"`}}
	return api.Board{Version: "1", Teams: []api.BoardTeam{
		smallTeam("docs", "把安装指南翻译成中文，并检查所有链接", slp.ActivityWorking, slp.Counts{Active: 1, Done: 3}),
		shop(),
		smallTeam("infra", "Halve the CI time", slp.ActivityIdle, slp.Counts{Done: 6}),
		asking,
		smallTeam("mobile", "Fix the crash on rotation", slp.ActivityWorking, slp.Counts{Active: 1}),
	}}
}

// viewOf feeds messages to a view and runs none of its commands. A string is a key.
func viewOf(all bool, width, height int, msgs ...tea.Msg) *model {
	m := &model{all: all, readRequests: make(chan readRequest, 1), now: func() time.Time { return noon }}
	if all {
		m.source.Act = func(context.Context, api.Request) error { return nil }
	}
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	feed(m, msgs...)
	return m
}

func feed(m *model, msgs ...tea.Msg) {
	for _, msg := range msgs {
		if key, ok := msg.(string); ok {
			msg = tea.KeyPressMsg{Code: []rune(key)[0], Text: key}
		}
		m.Update(msg)
	}
}

func plain(m *model) string {
	lines := strings.Split(ansi.Strip(m.View().Content), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n") + "\n"
}

func TestGolden(t *testing.T) {
	output := reading{lines: map[place][]string{
		{pane: "w1:p1"}: {"● The Lead has the card. I will wait for its return."},
		{pane: "w1:p2"}: {"● Bash(go test ./cart/...)", "  ⎿  ok  shop/cart  0.412s", "✻ Reviewing… (20s)"},
		{pane: "w1:p3"}: {" Do you want to proceed?", " ❯ 1. Yes", "   2. No"},
		{pane: "w1:p4"}: {"• 入力欄を追加しました。"},
	}}
	for _, size := range [][2]int{{40, 16}, {60, 40}, {120, 44}} {
		for name, board := range map[string]api.Board{"board": fiveTeams(), "runtime": {Teams: []api.BoardTeam{shop()}}} {
			m := viewOf(name == "board", size[0], size[1], board, output)
			path := filepath.Join("testdata", fmt.Sprintf("%s-%dx%d.txt", name, size[0], size[1]))
			if *update {
				if err := os.WriteFile(path, []byte(plain(m)), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || string(want) != plain(m) {
				t.Errorf("%s differs (%v); -update rewrites it. Got:\n%s", path, err, plain(m))
			}
		}
	}
}

func TestEveryPictureFitsAndShowsTheCursor(t *testing.T) {
	board := fiveTeams()
	for i := range 9 {
		board.Teams = append(board.Teams, smallTeam(fmt.Sprint(strings.Repeat("long-", 7), i), "", slp.ActivityUnknown, slp.Counts{}))
	}
	for _, size := range [][2]int{{0, 0}, {1, 1}, {7, 3}, {40, 5}, {41, 12}, {59, 24}, {200, 60}} {
		m := viewOf(true, size[0], size[1], board)
		for _, key := range strings.Split("jjjGgljjGkh??", "") {
			feed(m, key)
			text := m.View().Content
			if lines := strings.Count(text, "\n") + 1; width(text) > size[0] || lines != max(size[1], 1) {
				t.Fatalf("%v: the picture is %d by %d:\n%s", size, width(text), lines, text)
			}
			if size[0] >= 40 && (!strings.Contains(text, "2 teams need you") || m.page == nil && !strings.Contains(text, "▌")) {
				t.Fatalf("%v after %s: no verdict or no cursor:\n%s", size, key, text)
			}
		}
	}
}

func TestNoTextSteersTheTerminal(t *testing.T) {
	const evil = "a\x1b]0;title\a\x1b[2J\u009b\u202e\r\n\tb"
	team := shop()
	team.Objective, team.Work[0].Objective = evil, evil
	team.Held = []api.Queued{{Target: evil, Line: evil, Reason: evil}}
	team.Warnings = []string{evil}
	team.NeedsHuman = []slp.Need{{Seat: slp.Lead, WorkID: "w1", Reason: evil, Command: evil, LastLines: []string{evil}}}
	m := viewOf(true, 100, 50, api.Board{Teams: []api.BoardTeam{team}})
	for _, msg := range []tea.Msg{
		reading{lines: map[place][]string{{pane: "w1:p2"}: outputLines(evil)}},
		lost{errors.New(evil)}, remark(evil), "o", loaded{text: evil},
	} {
		if text, ok := msg.(loaded); ok {
			msg = loaded{m.page, text.text}
		}
		feed(m, msg)
		text := m.View().Content
		if strings.ContainsAny(text, "\a\u009b\u202e\r\t") || strings.Contains(text, "\x1b[2J") || strings.Count(text, "\n") != 49 {
			t.Fatalf("after %T: %q", msg, text)
		}
	}
	if !strings.Contains(plain(m), `a\x1b]0;title`) {
		t.Errorf("the item is not spelled out:\n%s", plain(m))
	}
}

func TestAWarningIsShownWholeAndIsNoAllClear(t *testing.T) {
	team := smallTeam("shop", "Add a cart", slp.ActivityWorking, slp.Counts{Active: 1})
	team.Warnings = []string{"a Peer would wait. Run this:\ncd /code/shop && agent"}
	board := api.Board{Teams: []api.BoardTeam{team}}
	for _, all := range []bool{true, false} {
		text := plain(viewOf(all, 40, 16, board))
		shown := strings.Contains(text, "! shop · warning\n▌   a Peer would wait. Run this:\n▌   cd /code/shop && agent\n")
		if !shown || strings.Contains(text, "nothing needs you") || strings.Contains(text, "1 warning") != all {
			t.Errorf("the view is:\n%s", text)
		}
	}
}

func TestTheCursorKeepsItsRowAndOtherwiseFindsANewNeed(t *testing.T) {
	calm := fiveTeams()
	calm.Teams[1].NeedsHuman, calm.Teams[3].NeedsHuman = nil, nil
	if at := viewOf(true, 80, 30, calm, fiveTeams()).frame.cursor; at.pane != "w1:p3" {
		t.Errorf("an untouched cursor is on %+v", at)
	}
	m := viewOf(true, 80, 30, calm, "j", "j", fiveTeams())
	if at := m.frame.cursor; at.key != "infra" {
		t.Errorf("a moved cursor is on %+v", at)
	}
	feed(m, "l", api.Board{Teams: calm.Teams[:2]})
	if at := m.frame.cursor; at.key != "docs" || m.inside {
		t.Errorf("after its team stopped, the cursor is on %+v", at)
	}
}

func TestAQuietViewChangesOnceAMinute(t *testing.T) {
	m, pictures := viewOf(true, 100, 40, fiveTeams()), map[string]bool{}
	for passed := time.Duration(0); passed < 40*time.Second; passed += readEvery {
		m.now = func() time.Time { return noon.Add(passed) }
		feed(m, tick{}, fiveTeams())
		pictures[m.View().Content] = true
	}
	if len(pictures) != 1 {
		t.Errorf("%d pictures", len(pictures))
	}
}

func TestTellingLeavesOutTheInputBox(t *testing.T) {
	for screen, want := range map[string][]string{
		"❯ go\n\n● Done.\n\n── peer ─\n❯\u00a0\n────\n  ? for shortcuts":  {"❯ go", "● Done."},
		"› go\n• Done.\n\n› Ask Codex to do anything\n\n  gpt · ~/shop":   {"› go", "• Done."},
		"› go\nRun it?\n› 1. Yes\n  2. No":                                {"› go", "Run it?", "› 1. Yes", "  2. No"},
		"❯ go\n────\n Proceed?\n ❯ 1. Yes":                                {"❯ go", " Proceed?", " ❯ 1. Yes"},
		"claude: not found\n❯ ":                                           {"claude: not found", "❯"},
		"● Done.\n ⠈⠙⠛⠿\n" + strings.Repeat(" ", 70) + "● high · /effort": {"● Done."},
	} {
		if got := outputLines(screen); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", screen, got, want)
		}
	}
}
