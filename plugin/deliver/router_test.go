package deliver

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/runtime/attention"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// A routed is a seat with a link and an empty box, on a clock that is moved by hand.
type routed struct {
	Carrier
	t      *testing.T
	now    time.Time
	router *Router
	target Target
	typed  int
	// What the harness has posted and fetched.
	posted int
	orders []link.Order
}

func newRouted(t *testing.T) *routed {
	r := &routed{t: t, now: time.Now()}
	now := func() time.Time { return r.now }
	folder := t.TempDir()
	server := linkserver.New("", now, slog.New(slog.DiscardHandler))
	_, err := server.Issue(folder, 0)
	r.must(err)
	r.must(server.Open(folder, linkserver.Config{Changed: func() {}}))
	r.router = NewRouter(now, r)
	r.target = Target{Instance: "i", Link: server.Link(folder, "")}
	return r
}

func (r *routed) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *routed) Look(Target) attention.PaneState {
	return attention.PaneState{Activity: slp.ActivityIdle}
}

func (r *routed) Send(context.Context, Target, Message) Result {
	r.typed++
	return Result{Status: Sent}
}

func (r *routed) post(event link.Event) {
	r.must(r.target.Link.Post(link.Batch{Sender: link.Sender{Stream: "s"}, First: r.posted, Events: []link.Event{event}}))
	r.posted++
}

// pollAfter lets time pass, and has the harness fetch its orders.
func (r *routed) pollAfter(d time.Duration) {
	r.now = r.now.Add(d)
	ctx, cancel := context.WithCancel(r.t.Context())
	cancel()
	orders, err := r.target.Link.Orders(ctx, link.Poll{Sender: link.Sender{Stream: "s"}, After: len(r.orders)})
	r.must(err)
	r.orders = append(r.orders, orders...)
}

func (r *routed) send(want Status) {
	r.t.Helper()
	got := r.router.Send(r.t.Context(), r.target, Message{Text: "take w1", Sender: "shop", Memo: json.RawMessage("1")})
	if got.Status != want {
		r.t.Fatalf("the send gave %+v, want status %d", got, want)
	}
}

func (r *routed) collect(sender string) (arrived, pending int) {
	memos, err := r.router.Collect(r.target, sender, func(a Arrival) error {
		if a.Dropped == "" {
			arrived++
		}
		return nil
	})
	r.must(err)
	return arrived, len(memos)
}

var hello = link.Event{Hello: &link.Hello{}}

func TestASeatIsNotTypedToUntilItsHelloIsOverdue(t *testing.T) {
	r := newRouted(t)
	r.send(Withheld)
	r.now = r.now.Add(link.SilentAfter)
	r.send(Sent)
	r.post(hello)
	r.pollAfter(0)
	r.send(Pending)
}

func TestALinkThatPollsAndGivesNoReceiptIsTypedPast(t *testing.T) {
	r := newRouted(t)
	r.post(hello)
	r.send(Pending)
	r.pollAfter(receiptPatience - time.Second)
	if _, pending := r.collect("shop"); pending != 1 || !r.router.Linked(r.target) {
		t.Fatal("the link was given up too soon")
	}
	r.pollAfter(2 * time.Second)
	if _, pending := r.collect("shop"); pending != 0 {
		t.Fatal("the notice is still held back for the link")
	}
	r.send(Sent)
	if !r.router.Linked(r.target) {
		t.Error("the link gets no new chance")
	}
}

func TestALimitedHarnessThatGivesNoReceiptIsGivenUpToo(t *testing.T) {
	for name, c := range map[string]struct {
		liftsIn, patience time.Duration
	}{
		"whose limit has lifted":  {-time.Minute, receiptPatience},
		"that may be retrying it": {0, retryPatience},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRouted(t)
			limited := link.State{Activity: link.Limited}
			if c.liftsIn != 0 {
				limited.Until = r.now.Add(c.liftsIn)
			}
			r.post(hello)
			r.post(link.Event{State: &limited})
			r.send(Pending)
			r.pollAfter(c.patience - time.Second)
			if !r.router.Linked(r.target) {
				t.Error("the link was given up too soon")
			}
			r.pollAfter(2 * time.Second)
			if r.router.Linked(r.target) {
				t.Error("the notice is held back for the link for ever")
			}
		})
	}
}

func TestAHarnessWithNoReaderIsNeverTypedTo(t *testing.T) {
	r := newRouted(t)
	r.target.LinkOnly = true
	r.post(hello)
	r.now = r.now.Add(link.SilentAfter)
	r.send(Withheld)

	seat := &slp.Seat{Name: slp.Lead, State: slp.Ready}
	observed := attention.Observations{Seats: map[slp.Actor]attention.Observation{slp.Lead: {PaneState: r.router.Look(r.target)}}}
	verdict := attention.Judge(&slp.Team{Generation: &slp.Generation{}}, seat, observed, r.now)
	if verdict.Event != slp.SeatStuck || verdict.Trouble.Kind != slp.TroubleNoLink || r.typed != 0 {
		t.Errorf("typed %d times, and the verdict is %+v", r.typed, verdict)
	}
}

func TestAReceiptIsItsSendersAndIsKeptUntilItIsRecorded(t *testing.T) {
	r := newRouted(t)
	r.post(hello)
	r.send(Pending)
	r.pollAfter(0)
	r.post(link.Event{Receipt: &link.Receipt{Attempt: r.orders[0].Send.Attempt}})
	if arrived, _ := r.collect("shop-cart"); arrived != 0 {
		t.Error("another team got the receipt")
	}
	if _, err := r.router.Collect(r.target, "shop", func(Arrival) error { return errors.New("disk full") }); err == nil {
		t.Error("the failure is not reported")
	}
	for _, want := range []int{1, 0} {
		if arrived, _ := r.collect("shop"); arrived != want {
			t.Errorf("%d arrived, want %d", arrived, want)
		}
	}
}

func TestADroppedTextIsSentAgainAfterAPause(t *testing.T) {
	r := newRouted(t)
	r.post(hello)
	r.send(Pending)
	r.pollAfter(0)
	r.post(link.Event{Receipt: &link.Receipt{Attempt: r.orders[0].Send.Attempt, Dropped: "a hook blocks it"}})
	for _, want := range []int{1, 0} {
		if arrived, pending := r.collect("shop"); arrived != 0 || pending != want {
			t.Errorf("%d arrived and %d are pending, want 0 and %d", arrived, pending, want)
		}
		r.pollAfter(retryDropped)
	}
}
