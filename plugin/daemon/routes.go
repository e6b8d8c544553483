package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"maestro/plugin/herdr"
	"maestro/plugin/ops"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// handle answers one request. folder is the channel folder that it came through, if any.
func (p *process) handle(ctx context.Context, folder string, message []byte) (answer []byte) {
	p.calledAt.Store(new(time.Now()))
	// One request's panic must not end every team's supervision.
	defer func() {
		if fault := p.recovered(recover()); fault != nil {
			answer, _ = json.Marshal(slp.Reply[any]{Error: fault})
		}
	}()
	var r slp.Request
	var reply slp.Reply[any]
	err := json.Unmarshal(message, &r)
	switch {
	case err != nil:
	case r.Op == slp.OpQuit && folder == "":
		p.quit()
		reply.Data = slp.Process{PID: os.Getpid()}
	case r.Op == slp.OpHealth:
		reply.Data = p.health(r.All)
	case p.hubFault() != nil:
		// The next process opens whatever is there by then.
		err = cmp.Or(p.hubFault(), context.Canceled)
		p.quit()
	case p.outdated(p.room):
		return nil
	default:
		reply, err = p.route(ctx, folder, &r)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return nil
	case err != nil:
		reply.Data, reply.Error = nil, slp.AsError(err)
	case r.Print:
		page := show.Page{Form: r.Form, InSeat: r.Caller.Instance != "", Waiting: reply.Waiting}
		page.WriteString(slp.Printed)
		page.Reply(&r, reply.Data)
		return page.Bytes()
	}
	answer, _ = json.Marshal(reply)
	return answer
}

// route checks a request and its caller, and runs it.
func (e *engine) route(ctx context.Context, folder string, r *slp.Request) (reply slp.Reply[any], err error) {
	if err := r.Validate(); err != nil {
		return reply, err
	}
	// A sandboxed seat gets no more through its folder than its role has anyway.
	fromSeat := folder != "" && folder != e.room.Channel()
	if !slices.Contains(proven, r.Op) {
		if fromSeat && r.Op != slp.OpAwaitStop || folder != "" && r.Op == slp.OpLaunch {
			return reply, slp.Errorf(slp.RoleForbidden, "that is not for a sandboxed caller").Hintf("maestro status")
		}
		reply.Data, err = e.machinery(ctx, r)
		return reply, err
	}
	who, err := e.ops.Identify(r.Caller, e.stillBound(r.Caller))
	if err != nil {
		return reply, err
	}
	if fromSeat && (who.Team == nil || folder != e.room.SeatChannel(who.Team.View().Generation, who.Actor)) {
		return reply, slp.Errorf(slp.RoleUnproven, "this channel is another seat's").Hintf("run it as the seat's own command, with its environment")
	}
	if who.Team != nil {
		if l := e.loop(who.Team); l != nil {
			l.note(func(r *reasons) { r.heard[who.Actor] = e.now() })
		}
		_ = e.ops.NoteConversation(who, r.Caller.Conversations)
	}
	reply.Data, err = e.operate(ctx, who, r, folder != "")
	if who.Team != nil && r.Brief() {
		reply.Waiting = who.Team.View().Waiting(who.Actor)
	}
	return reply, err
}

// proven lists the requests whose answer depends on who is calling.
var proven = []slp.Op{
	slp.OpStatus, slp.OpAdd, slp.OpTake, slp.OpNote, slp.OpReturn, slp.OpAccept, slp.OpDecide, slp.OpStart, slp.OpStop, slp.OpTalk, slp.OpQueues,
}

func (e *engine) operate(ctx context.Context, who ops.Who, r *slp.Request, sandboxed bool) (any, error) {
	switch r.Op {
	case slp.OpStatus:
		return e.ops.Status(who, r)
	case slp.OpAdd:
		return e.ops.Add(who, r)
	case slp.OpTake:
		return e.ops.Take(who, r)
	case slp.OpNote:
		return e.ops.Note(who, r)
	case slp.OpReturn:
		return e.ops.Return(who, r)
	case slp.OpAccept:
		return e.ops.Accept(who, r)
	case slp.OpDecide:
		return e.ops.Decide(who, r)
	case slp.OpStart:
		return e.start(ctx, who, r, sandboxed)
	case slp.OpStop:
		return e.ops.Stop(who, r)
	case slp.OpTalk:
		return e.talk(ctx, who, r)
	default:
		return e.queues(who), nil
	}
}

func (e *engine) machinery(ctx context.Context, r *slp.Request) (any, error) {
	switch r.Op {
	case slp.OpAwaitReady:
		return e.awaitReady(ctx, r)
	case slp.OpAwaitStop:
		return e.awaitStop(ctx, r)
	case slp.OpLaunch:
		return e.launch(r)
	case slp.OpLook:
		e.lookAgain(r)
		return true, nil
	case slp.OpRestore:
		return e.restore(ctx, r.Caller.Socket)
	case slp.OpWatch:
		return e.watch(ctx, r)
	case slp.OpPeek:
		return e.ops.Peek(r.Subject)
	case slp.OpReport:
		return e.report(r)
	}
	return nil, slp.Errorf(slp.InvalidArgument, "the plugin process does not know %q", slp.Shorten(string(r.Op), 60)).Hintf("maestro install")
}

// stillBound asks Herdr whether the pane that a caller names is a seat's, or a stranger's that
// has inherited its id. With no answer, it is the seat's.
func (e *engine) stillBound(c slp.Caller) func(*slp.Generation, *slp.Seat) bool {
	return func(g *slp.Generation, seat *slp.Seat) bool {
		s := e.session(g.Socket)
		pane, err := s.herdr.Pane(c.PaneID)
		if err != nil {
			return !herdr.Refused(err)
		}
		layout, err := s.layout(e.now())
		bound, _ := layout.Locate(g, seat)
		return err != nil || bound.ID == pane.ID
	}
}
