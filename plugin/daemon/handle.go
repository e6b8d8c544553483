package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"maestro/plugin/dialer"
	"maestro/plugin/handlers"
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

// A route is one line of the route table.
type route struct {
	op       api.Op
	callers  callers
	channels channels
	// needsStore is false for what a broken or outdated process still answers.
	needsStore bool

	newRequest func() api.Request
	// run returns the reply's data, and a function that prints it.
	run func(context.Context, handlers.Call, api.Request) (data any, printText func(*show.Page), err error)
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
	handler func(context.Context, handlers.Call, Request) (Reply, error),
	printer func(*show.Page, Request, Reply),
) route {
	return route{
		op:         Request(new(T)).Operation(),
		callers:    who,
		channels:   through,
		needsStore: true,
		newRequest: func() api.Request { return Request(new(T)) },
		run: func(ctx context.Context, c handlers.Call, r api.Request) (any, func(*show.Page), error) {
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
			answer = refusal(supervisor.Panicked(p.Log, p.Room, cause), nil)
		}
	}()
	route, routeErr := p.findRoute(message)
	// A request that this process cannot read may be a later version's, so the hand-over comes first.
	if routeErr != nil || route.needsStore {
		if err := p.hubFault(); err != nil {
			p.quit() // the next process opens whatever is there by then
			return refusal(err, nil)
		}
		if p.outdated() {
			return nil
		}
		defer p.Supervisor.WakeChanged()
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
func (p *process) folderOf(caller dialer.Process) string {
	if p.Hub == nil {
		return p.Room.Channel()
	}
	for _, team := range p.Hub.Running() {
		g := team.View().Generation
		for _, seat := range g.Seats {
			if caller.DescendsFrom(seat.PID) {
				return p.Room.SeatChannel(g, seat.Name)
			}
		}
	}
	return p.Room.Channel()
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
func (p *process) dispatch(ctx context.Context, route route, folder string, message []byte) []byte {
	request := route.newRequest()
	if err := json.Unmarshal(message, request); err != nil {
		return refusal(err, nil)
	}
	if err := request.Validate(); err != nil {
		return refusal(err, nil)
	}
	head := request.Head()
	c, err := p.admit(route, folder, head.Caller)
	if err != nil {
		return refusal(err, nil)
	}
	p.noteCaller(c.Who, request)
	data, printText, err := route.run(ctx, c, request)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	if c.Who.Team != nil {
		p.noteSeatsResult(c.Who, request, err)
	}
	var waiting []string
	if c.Who.Team != nil && head.WantsShortReply() {
		waiting = c.Who.Team.View().Waiting(c.Who.Actor, itemRead(data))
	}
	if err != nil {
		return refusal(err, waiting)
	}
	if !head.Print || printText == nil {
		answer, _ := json.Marshal(api.Reply[any]{Data: data, Waiting: waiting})
		return answer
	}
	page := show.Page{Form: head.Form, InSeat: head.Caller.Instance != "", AwayFromHub: head.AwayFromHub, Waiting: waiting, MaxBytes: ops.MaxBytesFor(c.Who, head)}
	page.WriteString(api.Printed)
	page.Either(data, func() { printText(&page) })
	return page.Bytes()
}

// itemRead returns the id of the item that a reply to status holds, or "".
func itemRead(data any) string {
	status, _ := data.(api.StatusResult)
	if status.Item == nil {
		return ""
	}
	return status.Item.Work.ID
}

// noteCaller takes what any request shows of its caller: that a seat is ready and at work, or where the Hub's agent is.
func (p *process) noteCaller(who ops.Who, request api.Request) {
	caller := request.Head().Caller
	if who.Actor == slp.Hub {
		p.Supervisor.JoinCaller(caller)
	}
	if who.Team != nil {
		p.Supervisor.NoteActivity(who.Team, who.Actor)
		// If either fails, the next operation tries again.
		_ = p.Ops.NoteConversation(who, caller.Conversations)
		_ = p.Ops.MarkReady(who, request)
	}
}

// noteSeatsResult tells the seat's loop whether its turn may end, and of a write that may have met a full disk.
func (p *process) noteSeatsResult(who ops.Who, request api.Request, err error) {
	// An order to run the check is no refusal that the model sees.
	refused := err != nil && slp.AsError(err).CheckDue == nil
	p.Supervisor.Operated(who.Team, who.Actor, err == nil && ops.EndsTurn(who, request), refused)
	if slp.Is(err, slp.StoreFailed) || slp.Is(err, slp.WorktreeFailed) {
		p.Supervisor.WriteFailed(who.Team, who.Actor)
	}
}

// admit checks the channel and the caller against the route. A sandboxed seat gets no more
// through its folder than its role has anyway.
func (p *process) admit(route route, folder string, caller api.Caller) (handlers.Call, error) {
	sandboxed := folder != ""
	fromSeat := sandboxed && folder != p.Room.Channel()
	if sandboxed && route.channels == socketOnly || fromSeat && route.channels == notFromSeats {
		return handlers.Call{}, slp.Errorf(slp.RoleForbidden, "that is not for a sandboxed caller").Hintf("maestro status")
	}
	if route.callers == anyone || route.callers == seatOrPerson && !fromSeat && caller.Instance == "" {
		return handlers.Call{Sandboxed: sandboxed}, nil
	}
	who, err := p.Ops.Identify(caller, func(g *slp.Generation, seat *slp.Seat) bool {
		return p.Supervisor.StillBound(g, seat, caller.PaneID)
	})
	if err != nil {
		return handlers.Call{}, err
	}
	if fromSeat && (who.Team == nil || folder != p.Room.SeatChannel(who.Team.View().Generation, who.Actor)) {
		return handlers.Call{}, slp.Errorf(slp.RoleUnproven, "this channel is another seat's").
			Hintf("run it as the seat's own command, with its environment")
	}
	return handlers.Call{Who: who, Sandboxed: sandboxed}, nil
}

func refusal(err error, waiting []string) []byte {
	answer, _ := json.Marshal(api.Reply[any]{Error: slp.AsError(err), Waiting: waiting})
	return answer
}
