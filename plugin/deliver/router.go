package deliver

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/attention"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

const (
	// receiptPatience is how long an idle harness may sit on a text before its link counts as down.
	receiptPatience = 15 * time.Second
	// retryPatience is the same for one that is rate-limited, and may be waiting to try its request again.
	retryPatience = 10 * time.Minute
)

// A Router is the Carrier that uses a target's link while that is up, and types otherwise. It
// decides at every call, so the change is automatic in both directions.
type Router struct {
	now    func() time.Time
	typist Carrier
}

// NewRouter returns a Router that falls back to the typist.
func NewRouter(now func() time.Time, typist Carrier) *Router {
	return &Router{now: now, typist: typist}
}

// Look costs no call for a linked target.
func (r *Router) Look(t Target) attention.PaneState {
	route := r.route(t)
	if route.linked() {
		return r.linkedState(route.status)
	}
	return typedState(t, route, r.typist.Look(t))
}

// Glance implements Carrier.
func (r *Router) Glance(t Target, pane herdr.Pane, last attention.PaneState) attention.PaneState {
	route := r.route(t)
	if route.linked() {
		return r.linkedState(route.status)
	}
	return typedState(t, route, r.typist.Glance(t, pane, last))
}

// Linked reports whether the target's link is up.
func (r *Router) Linked(t Target) bool {
	return r.route(t).linked()
}

// Send implements Carrier.
func (r *Router) Send(ctx context.Context, t Target, m Message) Result {
	route := r.route(t)
	if route.linked() {
		return r.sendLinked(ctx, t, m, r.linkedState(route.status))
	}
	if obstacle := noTyping(t, route.status); obstacle != "" {
		return Result{Status: Withheld, Obstacle: obstacle}
	}
	result := r.typist.Send(ctx, t, m)
	if result.Status == Sent && !m.Urgent {
		withdraw(t, route.status, m.Sender)
	}
	return result
}

// SendLeftover implements Carrier.
func (r *Router) SendLeftover(t Target) { r.typist.SendLeftover(t) }

// A route is the way to a target at one moment.
type route struct {
	// status is what the target's link has reported.
	status link.Status
	// whyTyped says why that link cannot be used, if it cannot.
	whyTyped string
}

func (r route) linked() bool { return r.whyTyped == "" }

func (r *Router) route(t Target) route {
	if t.Link == nil {
		return route{whyTyped: "it was started without a link"}
	}
	status := t.Link.Status()
	switch {
	case status.Bye != "":
		return route{status, status.Bye}
	case status.Hello == nil:
		return route{status, "its harness has not opened the link"}
	case t.Link.Silent():
		return route{status, "its link has gone silent"}
	case r.ignoresText(status):
		return route{status, "its link takes text and gives no receipt"}
	}
	return route{status: status}
}

func (r *Router) ignoresText(status link.Status) bool {
	state := status.State
	if state.Activity == link.Working || state.Activity == link.Asking {
		return false
	}
	longAgo := r.now().Add(-receiptPatience)
	if state.Activity == link.Limited && state.Until.IsZero() {
		longAgo = r.now().Add(-retryPatience)
	}
	if !status.Since.Before(longAgo) || !state.Until.Before(longAgo) {
		return false
	}
	return slices.ContainsFunc(status.Attempts, func(a link.Attempt) bool { return a.Receipt == nil && a.At.Before(longAgo) })
}

func (r *Router) linkedState(status link.Status) attention.PaneState {
	state := attention.PaneState{
		Linked: true, Activity: slp.ActivityIdle, WorkedUntil: status.WorkedAt, RepliedAt: status.RepliedAt, AnsweredUpTo: status.AnsweredUpTo,
	}
	switch status.State.Activity {
	case link.Working:
		state.Activity = slp.ActivityWorking
	case link.Background:
		state.Activity = slp.ActivityBackground
	case link.Asking:
		state.Activity = slp.ActivityDialog
		state.Unsafe = slp.ObstacleDialog
	case link.LoggedOut:
		state.LoggedOut = true
	case link.Stopped:
		state.Activity = slp.ActivityStopped
		state.Unsafe = slp.ObstacleStopped
	case link.Limited:
		state.Activity = slp.ActivityLimited
		state.LimitLifts = status.State.Until
		if r.now().Before(state.LimitLifts) {
			state.Unsafe = slp.ObstacleLimited
		}
	}
	return state
}

func typedState(t Target, route route, state attention.PaneState) attention.PaneState {
	state.WhyTyped = route.whyTyped
	if obstacle := noTyping(t, route.status); obstacle != "" && state.Activity != slp.ActivityDialog {
		state.Unsafe = obstacle
	}
	return state
}

// noTyping says why a target whose link is not up must not be typed to either.
func noTyping(t Target, status link.Status) slp.Obstacle {
	helloIsDue := t.Instance != "" && t.Link != nil && status.Hello == nil && status.Bye == "" && !t.Link.Silent()
	switch {
	case helloIsDue:
		return slp.ObstacleLinking
	case t.LinkOnly:
		return slp.ObstacleNoLink
	}
	return ""
}

func (r *Router) sendLinked(ctx context.Context, t Target, m Message, state attention.PaneState) Result {
	midTurn := m.Urgent || m.MidTurn
	obstacle := state.Obstacle()
	if midTurn {
		obstacle = state.Unsafe
	}
	if obstacle != "" {
		return Result{Status: Withheld, Obstacle: obstacle}
	}
	send := link.Send{Attempt: newAttempt(m), Text: strings.TrimSpace(m.Text + "\n" + m.Detail), MidTurn: midTurn}
	if err := t.Link.Send(send, m.Memo); err != nil {
		return Result{Status: Withheld, Obstacle: slp.ObstacleNoLink, Err: err}
	}
	if !m.Urgent {
		return Result{Status: Pending}
	}

	// Nothing sends an urgent message again, so its sender must learn whether it has left. A
	// working seat gives its receipt only at its next step, which is too long to wait.
	ctx, cancel := context.WithTimeout(ctx, link.SilentAfter)
	defer cancel()
	if err := t.Link.AwaitFetch(ctx, send.Attempt); err != nil {
		_ = t.Link.Settle(send.Attempt) // or else a later Collect does
		return Result{Status: Doubtful, Err: err}
	}
	return Result{Status: Pending}
}

// ErrNotLinked is returned for what only a link can do.
var ErrNotLinked = errors.New("the seat has no link that is up")

// Approvals returns the requests for which a linked target awaits a person.
func (r *Router) Approvals(t Target) []link.Approval {
	route := r.route(t)
	if !route.linked() {
		return nil
	}
	return route.status.Approvals
}

// Approve allows or refuses one of them. It returns linkserver.ErrNoApproval if the pane was first.
func (r *Router) Approve(t Target, answer link.Answer) error {
	if !r.Linked(t) {
		return ErrNotLinked
	}
	return t.Link.Approve(answer)
}
