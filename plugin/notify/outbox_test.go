package notify

import (
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"maestro/runtime/slp"
)

// A post office is an Outbox that is stepped by hand, on a clock of its own.
type postOffice struct {
	*Outbox
	t     *testing.T
	clock time.Time
	team  *slp.Team
}

const recordTitle = `echo "$MAESTRO_TITLE: $MAESTRO_BODY" >> sent`

func newPostOffice(t *testing.T, line string) *postOffice {
	p := &postOffice{t: t, clock: time.Now(), team: &slp.Team{Generation: &slp.Generation{ID: "shop", Number: 1}}}
	p.Outbox = &Outbox{room: slp.Room(t.TempDir())}
	if err := os.Mkdir(p.room.Private(), 0o700); err != nil {
		t.Fatal(err)
	}
	p.configure(line)
	p.restart()
	return p
}

func (p *postOffice) configure(line string) {
	if err := os.WriteFile(p.room.Config(), []byte("notify: |\n  "+line+"\n"), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

func (p *postOffice) restart() {
	p.Outbox = OpenOutbox(p.room, func() time.Time { return p.clock }, slog.New(slog.DiscardHandler))
}

// after lets time pass, posts the needs, and sends what is due.
func (p *postOffice) after(passed time.Duration, needs ...slp.Need) {
	p.clock = p.clock.Add(passed)
	p.Post(p.team, needs)
	for next, due := p.next(); next != nil && !due.After(p.clock); next, due = p.next() {
		p.send(p.t.Context(), next)
	}
}

func (p *postOffice) hasSent(want ...string) {
	p.t.Helper()
	content, _ := os.ReadFile(p.room.Path("sent"))
	got := strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' })
	if !slices.Equal(got, want) {
		p.t.Errorf("sent %q, want %q", got, want)
	}
}

var question = slp.Need{Kind: slp.NeedQuestion, Key: "q1", Seat: slp.Supervisor, Reason: "asks: $(touch x) 'why'?", LastLines: []string{"a secret"}}

const questionSent = "shop needs you: team-supervisor asks: $(touch x) 'why'?"

func TestANeedIsSentOnceUntilItHasLongBeenGone(t *testing.T) {
	p := newPostOffice(t, recordTitle)
	p.after(0, question)
	p.restart()
	p.after(time.Hour) // the first pass has yet to see it
	p.after(time.Second, question)
	p.hasSent(questionSent)

	p.after(time.Second)
	p.after(forgetAfter)
	p.after(time.Second, question)
	p.hasSent(questionSent, questionSent)
}

func TestAnOutcomeIsSentOnceEvenAcrossItsStop(t *testing.T) {
	p := newPostOffice(t, recordTitle)
	p.team.Objective = "Fix the till"
	p.team.Result = &slp.Result{Item: 1}
	p.team.Counts = slp.Counts{Done: 2}
	p.after(0)
	p.team.Counts.Done++ // after a change of mind
	p.team.Result = &slp.Result{Item: 3, Summary: "The till adds VAT"}
	p.after(0)
	p.team.Stop = slp.Stop{By: slp.Hub, EndedAt: slp.Time{Time: p.clock}, Counts: p.team.Counts, Result: p.team.Result}
	p.team.Ledger = slp.Ledger{}
	p.restart()
	p.after(time.Hour)
	p.hasSent("shop is done: Fix the till", "shop is done: The till adds VAT")
}

func TestAFailureIsShownAndRetriedWithTheMendedLine(t *testing.T) {
	p := newPostOffice(t, "no-such-notifier")
	p.after(0, question)
	if failure := p.Failure("shop"); failure == nil || !strings.Contains(failure.Message, "no-such-notifier") || p.Failure("docs") != nil {
		t.Errorf("the failure is %v", failure)
	}
	p.restart()
	p.configure(recordTitle)
	p.after(lastRetry, question, slp.Need{Kind: slp.NeedNotify, Key: "notify"})
	p.hasSent(questionSent)
	if failure := p.Failure(""); failure != nil {
		t.Errorf("the failure stays: %v", failure)
	}
}

func TestAFailedMessageIsStillBeingSentForAnHour(t *testing.T) {
	p := newPostOffice(t, "false")
	p.after(0, question)
	p.after(passingFailure-time.Second, question)
	if !p.Sending("shop") {
		t.Error("the machine may sleep before a short outage has passed")
	}
	p.after(time.Second, question)
	if p.Sending("shop") {
		t.Error("a broken command keeps the machine awake")
	}
}

func TestACommandThatHangsIsEnded(t *testing.T) {
	p := newPostOffice(t, "sleep 600 | sleep 600")
	p.limit = 100 * time.Millisecond
	p.after(0, question)
	if failure := p.Failure("shop"); failure == nil || !strings.Contains(failure.Message, "did not end within") {
		t.Errorf("the failure is %v", failure)
	}
}

func TestTheCommandGetsJSONAndTheDesktopButNoPaneOutputOrKey(t *testing.T) {
	p := newPostOffice(t, `{ cat; echo "$DISPLAY$SOME_API_KEY"; } > sent`)
	t.Setenv("SOME_API_KEY", "mine")
	p.UseEnvironment([]string{"DISPLAY=:7", "SOME_API_KEY=theirs"})
	p.restart()
	p.after(0, question)
	p.hasSent(`{"id":"shop/g1/q1","event":"need","teamId":"shop","generation":1,"title":"shop needs you",`+
		`"body":"team-supervisor asks: $(touch x) 'why'?","kind":"question","seat":"team-supervisor"}`, ":7")
}

func TestOnlyTheSeatThatNeedsTheHumanIsMarked(t *testing.T) {
	seats := []slp.Seat{{Name: slp.Supervisor, State: slp.Ready}, {Name: slp.Lead, State: slp.Ready}}
	seats[0].PID = 1
	seats[1].PID = 2
	state := State{Team: &slp.Team{Generation: &slp.Generation{ID: "shop", Number: 1, Seats: seats}}, Needs: []slp.Need{question}}
	got := []string{workspaceLabel(state), seatText(state, slp.Supervisor), seatText(state, slp.Lead)}
	if want := []string{"shop g1", "! team-supervisor needs you", "lead"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	state.Needs = []slp.Need{{Kind: slp.NeedBudget, Seat: slp.Runtime}}
	if label := workspaceLabel(state); label != "! shop g1 needs you" {
		t.Errorf("the whole team's need shows as %q", label)
	}
}
