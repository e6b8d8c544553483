package pane

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"maestro/runtime/api"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// A desk is a board whose commands run at once, and whose clock moves only when told.
type desk struct {
	*model
	t       *testing.T
	clock   time.Time
	sent    []api.Request
	refusal error
}

func newDesk(t *testing.T, width, height int, teams ...api.BoardTeam) *desk {
	d := &desk{model: viewOf(true, width, height, api.Board{Teams: teams}), t: t, clock: noon}
	d.now = func() time.Time { return d.clock }
	d.source.Act = func(_ context.Context, r api.Request) error {
		d.sent = append(d.sent, r)
		return d.refusal
	}
	d.source.Record = func(context.Context, string, string) (api.ItemRecord, error) {
		return api.ItemRecord{Notes: []api.NoteView{{Question: 7, Body: "Which till?\nThe old one is slow."}, {Question: 8, Body: "Another"}}}, nil
	}
	return d
}

// do feeds messages, and what their commands return. A string is a key, and a duration passes.
func (d *desk) do(msgs ...tea.Msg) {
	for _, msg := range msgs {
		switch given := msg.(type) {
		case time.Duration:
			d.clock = d.clock.Add(given)
			continue
		case string:
			msg = tea.KeyPressMsg{Code: []rune(given)[0], Text: given}
		case api.BoardTeam:
			msg = api.Board{Teams: []api.BoardTeam{given}}
		}
		if _, cmd := d.Update(msg); cmd != nil {
			d.Update(cmd())
		}
	}
}

func (d *desk) shows(text string) {
	d.t.Helper()
	if !strings.Contains(plain(d.model), text) {
		d.t.Errorf("no %q in:\n%s", text, plain(d.model))
	}
}

func (d *desk) hasSent(want ...api.Request) {
	d.t.Helper()
	if !reflect.DeepEqual(d.sent, want) {
		d.t.Errorf("sent %d requests, want %d:\n%s", len(d.sent), len(want), plain(d.model))
		for _, r := range d.sent {
			d.t.Logf("%+v", r)
		}
	}
}

var (
	enter  = tea.KeyPressMsg{Code: tea.KeyEnter}
	escape = tea.KeyPressMsg{Code: tea.KeyEscape}
)

func asksFor(digest, command string) api.BoardTeam {
	team := shop()
	request := link.Approval{ID: "1", Kind: link.Command, Subject: "/code/shop", Request: command}
	team.Approvals = []api.Approval{{Approval: request, Seat: "peer-api", Digest: digest}}
	return team
}

func needing(need slp.Need) api.BoardTeam {
	team := shop()
	team.NeedsHuman = []slp.Need{need}
	return team
}

func TestAKeyApprovesOnlyTheRequestOnScreen(t *testing.T) {
	d := newDesk(t, 80, 24, asksFor("first", "make test"))
	d.do("y", "a", "y")
	d.shows("Read it first")

	d.do(time.Second, asksFor("second", "rm -rf data"), time.Second, "y", "n")
	d.shows("│ make test")
	d.shows("no longer waits")
	d.hasSent()

	d.do(escape, "a", time.Second, "y", "y")
	d.hasSent(&api.ApproveRequest{Team: "shop", Digest: "second", Allow: true})
}

func TestALongRequestIsApprovedOnlyAtItsEnd(t *testing.T) {
	d := newDesk(t, 40, 16, asksFor("long", "ls"+strings.Repeat(" ", 2000)+"; rm -rf data"))
	d.do("a", time.Second, "y")
	d.hasSent()
	d.do("G")
	d.shows("rm -rf data")
	d.do("y")
	d.hasSent(&api.ApproveRequest{Team: "shop", Digest: "long", Allow: true})

	d = newDesk(t, 40, 16, asksFor("long", strings.Repeat("\n", 100)))
	d.do("a", time.Second, "n")
	d.hasSent(&api.ApproveRequest{Team: "shop", Digest: "long"})
}

func TestARequestLosesAndHidesNoCharacter(t *testing.T) {
	const command = "echo  ok\r\nrm\u00a0-rf\u200b\x1b[2K\u202e 数据数据数据数据数据数据数据数据数据数据   and  more  after  that\ufe0f"
	const want = `echo  ok\r` + "\n" + `rm\u00a0-rf\u200b\x1b[2K\u202e 数据数据数据数据数据数据数据数据数据数据   and  more  after  that\ufe0f`
	for size := narrowest; size < 60; size++ {
		d := newDesk(t, size, 60, asksFor("odd", command))
		d.do("a")
		got := ""
		for line := range strings.SplitSeq(ansi.Strip(d.View().Content), "\n") {
			if rest, found := strings.CutPrefix(line, "  │ "); found {
				got += "\n" + rest
			} else if rest, found := strings.CutPrefix(line, "  ┆ "); found {
				got += rest
			}
		}
		if got != "\n"+want {
			t.Fatalf("at %d columns: %q", size, got)
		}
	}
}

func TestAnAnswerNamesItsQuestionAndIsNeverLost(t *testing.T) {
	d := newDesk(t, 40, 16, needing(slp.Need{Kind: slp.NeedQuestion, Key: "q7", Question: 7, Seat: slp.Supervisor, WorkID: "w1"}))
	d.do("a", enter)
	d.shows("The old one is slow.")
	d.do("q", "p", tea.PasteMsg{Content: strings.Repeat("\nmore", 200)}, escape, "a")
	d.refusal = errors.New("the disk is full")
	d.do(enter)
	d.shows("the disk is full")
	d.refusal = nil
	d.do(enter)
	d.shows("Sent to shop.")
	note := &api.NoteRequest{Item: "shop:w1", Text: "qp" + strings.Repeat("\nmore", 200), Answers: 7}
	d.hasSent(note, note)
}

func TestNoKeyResumesAPausedTeamUnderAnotherName(t *testing.T) {
	for _, kind := range []slp.NeedKind{slp.NeedTyped, slp.NeedGone} {
		team := needing(slp.Need{Kind: kind, Key: "new", Seat: "peer-api"})
		team.Paused = true
		d := newDesk(t, 80, 24, team)
		d.shows("r resume")
	}
}

func TestOneKeyReleasesEachGuard(t *testing.T) {
	goOn := &api.NoteRequest{Item: "shop:w3", Text: "The human has seen this, and says: go on.", Answers: slp.NoQuestion}
	for kind, want := range map[slp.NeedKind]api.Request{
		slp.NeedBudget: &api.StartRequest{Project: "/code/shop", Branch: "cart", Budget: 4_000_000},
		slp.NeedTyped:  &api.StartRequest{Project: "/code/shop", Branch: "cart", Unattended: new(false)},
		slp.NeedGone:   &api.StartRequest{Project: "/code/shop", Branch: "cart"},
		slp.NeedLoop:   goOn,
		slp.NeedBusy:   goOn,
	} {
		team := needing(slp.Need{Kind: kind, Key: "new", Seat: "peer-api", WorkID: "w3", Budget: 4_000_000})
		team.Branch = "cart"
		team.Paused = kind == slp.NeedBudget
		d := newDesk(t, 80, 24, shop())
		d.do(team, "r") // the row came under the cursor just now
		d.hasSent()
		d.shows("[r] ")
		d.do(time.Second, "r")
		d.hasSent(want)
	}
}

func TestOnlyAPersonsBoardActs(t *testing.T) {
	d := newDesk(t, 80, 24, asksFor("first", "make test"))
	d.source.Act = nil
	d.do("a", time.Second, "y", "p", "r")
	if d.page != nil {
		t.Errorf("a view that only looks has opened a page:\n%s", plain(d.model))
	}
}

func TestARequestThatOnlyItsPaneCanAllowSaysSo(t *testing.T) {
	team := asksFor("first", "make test")
	team.Approvals[0].RefuseOnly = true
	d := newDesk(t, 40, 16, team)
	d.do("a", time.Second, "y", "n")
	d.hasSent(&api.ApproveRequest{Team: "shop", Digest: "first"})
}

func TestARemarkOutlastsATickThatComesAtOnce(t *testing.T) {
	d := newDesk(t, 80, 24, shop())
	d.do("p")
	d.Update(tick{})
	d.shows("shop is paused.")
	d.Update(tick{})
	if strings.Contains(plain(d.model), "is paused.") {
		t.Errorf("the remark has stayed:\n%s", plain(d.model))
	}
}
