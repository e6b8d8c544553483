package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"maestro/plugin/dialer"
	"maestro/plugin/ops"
	"maestro/plugin/supervisor"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// This file takes a request along its route: decode, validate, admit, run, print.

// callers says who may send a request.
type callers int

const (
	anyone callers = iota
	// seatOrHub has the caller proven, since the answer depends on who that is.
	seatOrHub
	// seatOrPerson has a seat proven, and lets a person call from any folder.
	seatOrPerson
)

// channels says which ways a request may come. A sandboxed caller comes through a folder.
type channels int

const (
	socketOnly channels = iota
	// notFromSeats is the socket or the Hub room's folder.
	notFromSeats
	anyChannel
)

// A call is what a handler knows beside its request.
type call struct {
	// who is set if the caller has been proven.
	who       ops.Who
	sandboxed bool
}

// A route is one line of the route table.
type route struct {
	op       api.Op
	callers  callers
	channels channels
	// needsStore is false for what a broken or outdated process still answers.
	needsStore bool

	newRequest func() api.Request
	// run returns the reply's data, and a function that prints it.
	run func(context.Context, call, api.Request) (data any, printText func(*show.Page), err error)
}

// requestOf is a pointer to the request type T.
type requestOf[T any] interface {
	*T
	api.Request
}

// newRoute makes the route of the request type that handler takes. printer is nil if the command
// does its own printing.
func newRoute[T any, Request requestOf[T], Reply any](
	who callers,
	through channels,
	handler func(context.Context, call, Request) (Reply, error),
	printer func(*show.Page, Request, Reply),
) route {
	return route{
		op:         Request(new(T)).Operation(),
		callers:    who,
		channels:   through,
		needsStore: true,
		newRequest: func() api.Request { return Request(new(T)) },
		run: func(ctx context.Context, c call, r api.Request) (any, func(*show.Page), error) {
			request := r.(Request)
			reply, err := handler(ctx, c, request)
			if printer == nil {
				return reply, nil, err
			}
			return reply, func(page *show.Page) { printer(page, request, reply) }, err
		},
	}
}

// always has the route answered even by a process that is broken or outdated.
func (r route) always() route {
	r.needsStore = false
	return r
}

// handle answers one request. folder is the channel folder that it came through, if any.
// A nil answer hangs up, and the caller sends the request again.
func (p *process) handle(ctx context.Context, folder string, message []byte) (answer []byte) {
	p.calledAt.Store(new(time.Now()))
	// One request's panic must not end every team's supervision.
	defer func() {
		if cause := recover(); cause != nil {
			answer = refusal(supervisor.Panicked(p.log, p.room, cause), nil)
		}
	}()
	route, routeErr := p.findRoute(message)
	// A request that this process cannot read may be a later version's, so the hand-over comes first.
	if routeErr != nil || route.needsStore {
		if err := p.hubFault(); err != nil {
			p.quit() // the next process opens whatever is there by then
			return refusal(err, nil)
		}
		if p.outdated(p.room) {
			return nil
		}
		defer p.supervisor.WakeChanged()
	}
	if routeErr != nil {
		return refusal(routeErr, nil)
	}
	// A person may have the whole harness start in a sandbox, launcher and all.
	caller := dialer.FromContext(ctx)
	if route.op != api.OpLaunch && caller.Sandboxed() {
		folder = p.folderOf(caller)
	}
	return p.dispatch(ctx, route, folder, message)
}

// folderOf returns the folder that a sandboxed caller would have come through, had its sandbox
// denied the socket. So a sandbox that allows the network gains nothing by it.
func (e *engine) folderOf(caller dialer.Process) string {
	if e.hub == nil {
		return e.room.Channel()
	}
	for _, team := range e.hub.Running() {
		g := team.View().Generation
		for _, seat := range g.Seats {
			if caller.DescendsFrom(seat.PID) {
				return e.room.SeatChannel(g, seat.Name)
			}
		}
	}
	return e.room.Channel()
}

func (p *process) findRoute(message []byte) (route, error) {
	var named struct {
		Op api.Op `json:"op"`
	}
	if err := json.Unmarshal(message, &named); err != nil {
		return route{}, err
	}
	at := slices.IndexFunc(p.routes, func(r route) bool { return r.op == named.Op })
	if at < 0 {
		return route{}, slp.Errorf(slp.InvalidArgument, "the plugin process does not know %q", slp.Shorten(string(named.Op), 60)).
			Hintf("maestro install")
	}
	return p.routes[at], nil
}

// dispatch takes a request along its route.
func (e *engine) dispatch(ctx context.Context, route route, folder string, message []byte) []byte {
	request := route.newRequest()
	if err := json.Unmarshal(message, request); err != nil {
		return refusal(err, nil)
	}
	if err := request.Validate(); err != nil {
		return refusal(err, nil)
	}
	head := request.Head()
	c, err := e.admit(route, folder, head.Caller)
	if err != nil {
		return refusal(err, nil)
	}
	if c.who.Team != nil {
		e.supervisor.NoteActivity(c.who.Team, c.who.Actor)
		_ = e.ops.NoteConversation(c.who, head.Caller.Conversations)
		_ = e.ops.MarkReady(c.who, request) // the next operation tries again
	}
	if c.who.Actor == slp.Hub {
		e.supervisor.JoinCaller(head.Caller)
	}

	data, printText, err := route.run(ctx, c, request)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if c.who.Team != nil {
		// An order to run the check is no refusal that the model sees.
		refused := err != nil && slp.AsError(err).CheckDue == nil
		e.supervisor.Operated(c.who.Team, c.who.Actor, err == nil && ops.EndsTurn(c.who, request), refused)
	}
	if c.who.Team != nil && (slp.Is(err, slp.StoreFailed) || slp.Is(err, slp.WorktreeFailed)) {
		e.supervisor.WriteFailed(c.who.Team, c.who.Actor)
	}
	var waiting []string
	if c.who.Team != nil && head.WantsShortReply() {
		waiting = c.who.Team.View().Waiting(c.who.Actor)
	}
	if err != nil {
		return refusal(err, waiting)
	}
	if !head.Print || printText == nil {
		answer, _ := json.Marshal(api.Reply[any]{Data: data, Waiting: waiting})
		return answer
	}
	page := show.Page{Form: head.Form, InSeat: head.Caller.Instance != "", AwayFromHub: head.AwayFromHub, Waiting: waiting, Room: ops.RoomFor(c.who, head)}
	page.WriteString(api.Printed)
	page.Either(data, func() { printText(&page) })
	return page.Bytes()
}

// admit checks the channel and the caller against the route. A sandboxed seat gets no more
// through its folder than its role has anyway.
func (e *engine) admit(route route, folder string, caller api.Caller) (call, error) {
	sandboxed := folder != ""
	fromSeat := sandboxed && folder != e.room.Channel()
	if sandboxed && route.channels == socketOnly || fromSeat && route.channels == notFromSeats {
		return call{}, slp.Errorf(slp.RoleForbidden, "that is not for a sandboxed caller").Hintf("maestro status")
	}
	if route.callers == anyone || route.callers == seatOrPerson && !fromSeat && caller.Instance == "" {
		return call{sandboxed: sandboxed}, nil
	}
	who, err := e.ops.Identify(caller, func(g *slp.Generation, seat *slp.Seat) bool {
		return e.supervisor.StillBound(g, seat, caller.PaneID)
	})
	if err != nil {
		return call{}, err
	}
	if fromSeat && (who.Team == nil || folder != e.room.SeatChannel(who.Team.View().Generation, who.Actor)) {
		return call{}, slp.Errorf(slp.RoleUnproven, "this channel is another seat's").
			Hintf("run it as the seat's own command, with its environment")
	}
	return call{who: who, sandboxed: sandboxed}, nil
}

func refusal(err error, waiting []string) []byte {
	answer, _ := json.Marshal(api.Reply[any]{Error: slp.AsError(err), Waiting: waiting})
	return answer
}
