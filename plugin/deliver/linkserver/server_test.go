package linkserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"maestro/profiles/harness/linkclient"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// A fixture is a plugin process that can be restarted, with a clock that can be moved.
type fixture struct {
	testing.TB
	folder string
	server *Server
	stop   func()
	ahead  atomic.Int64
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{TB: t, folder: filepath.Join(t.TempDir(), strings.Repeat("deep", 30))}
	f.start()
	t.Cleanup(func() { f.stop() })
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) start() {
	now := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	f.server = New(SocketIn(f.folder), now, slog.New(slog.DiscardHandler))
	var err error
	f.stop, err = f.server.Listen()
	f.must(err)
}

func (f *fixture) restart() {
	f.stop()
	f.start()
}

func (f *fixture) open(seat string) *Link {
	folder := filepath.Join(f.folder, seat)
	f.must(f.server.Open(folder, Config{Changed: func() {}}))
	return f.server.Link(folder, "")
}

// launch gives a seat a new key.
func (f *fixture) launch(seat string) (*Link, *linkclient.Client) {
	file, err := f.server.Issue(filepath.Join(f.folder, seat), 0)
	f.must(err)
	client, err := linkclient.New(file, "")
	f.must(err)
	return f.open(seat), client
}

// connect runs a stream until hangUp is called.
func (f *fixture) connect(client *linkclient.Client) (stream *linkclient.Stream, orders chan link.Order, hangUp func()) {
	ctx, hangUp := context.WithCancel(f.Context())
	stream = client.Stream()
	orders = make(chan link.Order, 100)
	stream.Post(link.Event{Hello: &link.Hello{Version: "1"}}, link.Event{Conversation: "c1"})
	go stream.Run(ctx, func(o link.Order) { orders <- o })
	return stream, orders, hangUp
}

func (f *fixture) until(what string, done func() bool) {
	f.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatal("never: " + what)
		}
	}
}

func (f *fixture) linked(seat string) (*Link, *linkclient.Stream, chan link.Order) {
	l, client := f.launch(seat)
	stream, orders, _ := f.connect(client)
	f.until("hello", func() bool { return l.Status().Conversation != "" })
	return l, stream, orders
}

func usage(input int64) link.Event {
	return link.Event{Usage: &link.Usage{Tokens: slp.Tokens{Input: input}}}
}

func TestAnAttemptArrivesOnceThroughARestart(t *testing.T) {
	f := newFixture(t)
	l, stream, orders := f.linked("lead")
	send := link.Send{Attempt: "a1", Text: "take w1"}
	f.must(l.Send(send, json.RawMessage(`[7]`)))
	if got := <-orders; *got.Send != send {
		t.Fatalf("got %+v", got.Send)
	}

	f.restart()
	stream.Post(link.Event{Receipt: &link.Receipt{Attempt: "a1"}}, usage(5))
	l = f.open("lead")
	f.must(l.Send(send, nil))
	f.must(l.Interrupt())
	if got := <-orders; !got.Interrupt {
		t.Fatalf("the attempt came again: %+v", got)
	}
	f.until("the receipt", func() bool { return l.Status().Tokens["c1"].Input == 5 })
	if attempt := l.Status().Attempts[0]; attempt.Receipt == nil || attempt.Receipt.Dropped != "" || string(attempt.Memo) != "[7]" {
		t.Errorf("the attempt is %+v", attempt)
	}
}

func TestAnInterruptThatCannotBeSavedArrivesAndCostsNoLaterOrder(t *testing.T) {
	f := newFixture(t)
	l, stream, orders := f.linked("peer")
	// A folder in a file's place takes no writes.
	f.must(os.Mkdir(l.file+".new", 0o700))
	stream.Post(usage(5))
	f.until("the failure", func() bool { return l.Unsaved() != nil })
	if l.Interrupt() == nil {
		t.Fatal("the interrupt was saved")
	}
	f.until("the interrupt", func() bool { return len(orders) > 0 && (<-orders).Interrupt })

	f.restart()
	f.must(os.Remove(l.file + ".new"))
	l = f.open("peer")
	f.must(l.Send(link.Send{Attempt: "a1"}, nil))
	f.until("the next order", func() bool { return len(orders) > 0 && (<-orders).Send != nil })
	f.until("the count", func() bool { return l.Status().Tokens["c1"].Input == 5 && l.Unsaved() == nil })
}

func TestAStopWaitsForTheRequestThatIsBeingAnswered(t *testing.T) {
	f := newFixture(t)
	folder := filepath.Join(f.folder, "lead")
	file, err := f.server.Issue(folder, 0)
	f.must(err)
	client, err := linkclient.New(file, "")
	f.must(err)
	var begun, ended atomic.Bool
	f.must(f.server.Open(folder, Config{Changed: func() {
		begun.Store(true)
		time.Sleep(20 * time.Millisecond)
		ended.Store(true)
	}}))
	f.connect(client)
	f.until("a request", begun.Load)
	f.stop()
	if !ended.Load() {
		t.Error("the request goes on")
	}
}

func TestARepeatedBatchCountsOnce(t *testing.T) {
	l, _ := newFixture(t).launch("lead")
	batch := link.Batch{Sender: link.Sender{Stream: "s"}, Events: []link.Event{{Conversation: "c1"}, usage(5)}}
	_ = l.Post(batch)
	batch.Events = append(batch.Events, usage(2))
	_ = l.Post(batch)
	if got := l.Status().Tokens["c1"].Input; got != 7 {
		t.Errorf("counted %d", got)
	}
}

func TestANewLaunchKeepsOnlyTheTokens(t *testing.T) {
	f := newFixture(t)
	l, stream, _ := f.linked("lead")
	stream.Post(usage(5))
	f.until("usage", func() bool { return l.Status().Tokens["c1"].Input == 5 })
	l, _ = f.launch("lead")
	if status := l.Status(); status.Hello != nil || status.Tokens["c1"].Input != 5 {
		t.Errorf("the status is %+v", status)
	}
}

func TestSilenceIsNoticedAndANewStreamGetsNoOldSend(t *testing.T) {
	f := newFixture(t)
	l, client := f.launch("lead")
	_, orders, hangUp := f.connect(client)
	f.until("hello", func() bool { return l.Status().Hello != nil })
	f.must(l.Send(link.Send{Attempt: "a1"}, nil))
	<-orders
	hangUp()
	f.until("silence", func() bool {
		f.ahead.Add(int64(time.Second))
		return l.Silent()
	})
	f.must(l.Send(link.Send{Attempt: "a2"}, nil))

	_, orders, _ = f.connect(client)
	f.until("its return", func() bool { return !l.Silent() })
	f.must(l.Interrupt())
	if got := <-orders; !got.Interrupt {
		t.Errorf("the new stream got %+v", got.Send)
	}
	for _, attempt := range l.Status().Attempts {
		if attempt.Receipt == nil || attempt.Receipt.Dropped == "" {
			t.Errorf("%s is not dropped", attempt.ID)
		}
	}
}

func TestTheFirstAnswerToAnApprovalWins(t *testing.T) {
	f := newFixture(t)
	l, hook := f.launch("lead")
	f.connect(hook)
	f.until("hello", func() bool { return l.Status().Hello != nil })
	ask := func(id string) {
		approval := link.Approval{ID: id, Kind: link.Command, Request: "rm -r build"}
		f.must(hook.Post(t.Context(), link.Event{Approval: &approval}, link.Event{State: &link.State{Activity: link.Asking}}))
	}
	ask("q1")
	refusal := link.Answer{Approval: "q1", Message: "keep it"}
	f.must(l.Approve(refusal))
	if err := l.Approve(link.Answer{Approval: "q1", Allow: true}); !errors.Is(err, ErrNoApproval) {
		t.Errorf("a second answer gave %v", err)
	}
	if answer, _ := hook.Await(t.Context(), "q1"); answer == nil || *answer != refusal {
		t.Errorf("the hook got %+v", answer)
	}

	ask("q2")
	f.must(hook.Post(t.Context(), link.Event{State: &link.State{Activity: link.Working}}))
	if answer, err := hook.Await(t.Context(), "q2"); answer != nil || err != nil {
		t.Errorf("after the pane's answer, the hook got %+v, %v", answer, err)
	}
	if err := l.Approve(link.Answer{Approval: "q2", Allow: true}); !errors.Is(err, ErrNoApproval) {
		t.Errorf("an answer after the pane's gave %v", err)
	}
}

func (f *fixture) request(path string, body []byte) int {
	reply := httptest.NewRecorder()
	f.server.ServeHTTP(reply, httptest.NewRequestWithContext(expired(f.Context()), http.MethodPost, path, bytes.NewReader(body)))
	return reply.Code
}

func TestBadRequestsAreRefused(t *testing.T) {
	f := newFixture(t)
	for body, want := range map[string]int{
		`{"key":"guess"}`: http.StatusForbidden,
		`{"key":`:         http.StatusBadRequest,
		`{"key":"` + strings.Repeat("x", link.MaxBody): http.StatusRequestEntityTooLarge,
	} {
		if got := f.request(link.PathEvents, []byte(body)); got != want {
			t.Errorf("%.20s: status %d, want %d", body, got, want)
		}
	}
}

func FuzzJunkOnOneLinkHarmsNoOther(f *testing.F) {
	for _, fields := range []string{
		`"events":[{},{"raw":1},{"state":{"activity":"dancing"}},{"conversation":"../../x"}]`,
		`"stream":"s","first":9223372036854775807,"events":[{"hello":{}},{"bye":"\u001b[2J"}]`,
		`"events":[{"usage":{"tokens":{"input":-1}}},{"approval":{"id":"a","kind":"edit"}},{"closed":"a"}]`,
		`"events":[{"state":{"activity":"rate-limited","until":"0000-01-01T00:00:00+23:00"},"approval":null}]`,
		`"pane":"../lead","stream":"s","after":-1,"approval":"a"`,
	} {
		f.Add(fields)
	}
	world := newFixture(f)
	bystander, _, _ := world.linked("lead")
	before := fmt.Sprint(bystander.saved.Stream, bystander.Status())
	noisy, _ := world.launch("peer")
	f.Fuzz(func(t *testing.T, fields string) {
		for _, path := range []string{link.PathEvents, link.PathOrders, link.PathAnswer} {
			request := httptest.NewRequestWithContext(expired(t.Context()), http.MethodPost, path, strings.NewReader(`{"key":"`+noisy.saved.Key+`",`+fields+`}`))
			world.server.ServeHTTP(httptest.NewRecorder(), request)
		}
		if after := fmt.Sprint(bystander.saved.Stream, bystander.Status()); after != before {
			t.Errorf("the other link went from %s to %s", before, after)
		}
		if err := noisy.Interrupt(); err != nil {
			t.Errorf("the link can no longer be saved: %v", err)
		}
		if entries, _ := os.ReadDir(world.folder); len(entries) != 2 {
			t.Errorf("files have appeared: %v", entries)
		}
	})
}
