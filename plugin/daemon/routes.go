package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"maestro/plugin/ops"
	"maestro/plugin/supervisor"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// handle answers one request. folder is the channel folder that it came through, if any.
func (p *process) handle(ctx context.Context, folder string, message []byte) (answer []byte) {
	p.calledAt.Store(new(time.Now()))
	// One request's panic must not end every team's supervision.
	defer func() {
		if cause := recover(); cause != nil {
			fault := supervisor.Panicked(p.log, p.room, cause)
			answer, _ = json.Marshal(api.Reply[any]{Error: fault})
		}
	}()
	var r api.Request
	var reply api.Reply[any]
	err := json.Unmarshal(message, &r)
	switch {
	case err != nil:
	case r.Op == api.OpQuit && folder == "":
		p.quit()
		reply.Data = api.Process{PID: os.Getpid()}
	case r.Op == api.OpHealth:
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
		page.WriteString(api.Printed)
		page.Reply(&r, reply.Data)
		return page.Bytes()
	}
	answer, _ = json.Marshal(reply)
	return answer
}

// route checks a request and its caller, and runs it.
func (e *engine) route(ctx context.Context, folder string, r *api.Request) (reply api.Reply[any], err error) {
	if err := r.Validate(); err != nil {
		return reply, err
	}
	// A sandboxed seat gets no more through its folder than its role has anyway.
	fromSeat := folder != "" && folder != e.room.Channel()
	if !slices.Contains(proven, r.Op) {
		if fromSeat && r.Op != api.OpAwaitStop || folder != "" && r.Op == api.OpLaunch {
			return reply, slp.Errorf(slp.RoleForbidden, "that is not for a sandboxed caller").Hintf("maestro status")
		}
		reply.Data, err = e.machinery(ctx, r)
		return reply, err
	}
	who, err := e.ops.Identify(r.Caller, func(g *slp.Generation, seat *slp.Seat) bool {
		return e.supervisor.StillBound(g, seat, r.Caller.PaneID)
	})
	if err != nil {
		return reply, err
	}
	if fromSeat && (who.Team == nil || folder != e.room.SeatChannel(who.Team.View().Generation, who.Actor)) {
		return reply, slp.Errorf(slp.RoleUnproven, "this channel is another seat's").Hintf("run it as the seat's own command, with its environment")
	}
	if who.Team != nil {
		e.supervisor.Heard(who.Team, who.Actor)
		_ = e.ops.NoteConversation(who, r.Caller.Conversations)
	}
	reply.Data, err = e.operate(ctx, who, r, folder != "")
	if who.Team != nil && r.Brief() {
		reply.Waiting = who.Team.View().Waiting(who.Actor)
	}
	return reply, err
}

// proven lists the requests whose answer depends on who is calling.
var proven = []api.Op{
	api.OpStatus, api.OpAdd, api.OpTake, api.OpNote, api.OpReturn, api.OpAccept, api.OpDecide, api.OpStart, api.OpStop, api.OpTalk, api.OpQueues,
}

func (e *engine) operate(ctx context.Context, who ops.Who, r *api.Request, sandboxed bool) (any, error) {
	switch r.Op {
	case api.OpStatus:
		return e.ops.Status(who, r)
	case api.OpAdd:
		return e.ops.Add(who, r)
	case api.OpTake:
		return e.ops.Take(who, r)
	case api.OpNote:
		return e.ops.Note(who, r)
	case api.OpReturn:
		return e.ops.Return(who, r)
	case api.OpAccept:
		return e.ops.Accept(who, r)
	case api.OpDecide:
		return e.ops.Decide(who, r)
	case api.OpStart:
		return e.start(ctx, who, r, sandboxed)
	case api.OpStop:
		return e.ops.Stop(who, r)
	case api.OpTalk:
		return e.talk(ctx, who, r)
	default:
		return e.queues(who), nil
	}
}

func (e *engine) machinery(ctx context.Context, r *api.Request) (any, error) {
	switch r.Op {
	case api.OpAwaitReady:
		return e.awaitReady(ctx, r)
	case api.OpAwaitStop:
		return e.awaitStop(ctx, r)
	case api.OpLaunch:
		return e.supervisor.Launch(r.Subject, r.Caller, r.Text)
	case api.OpLook:
		if r.Subject != "" {
			e.supervisor.LayoutChanged(r.Caller.Socket, r.Subject)
		} else {
			e.supervisor.PaneChanged(r.Caller.Socket, r.Caller.PaneID, r.Text == "pane.exited")
		}
		return true, nil
	case api.OpRestore:
		teams, err := e.supervisor.Restore(ctx, r.Caller.Socket)
		return api.Restored{Teams: teams}, err
	case api.OpWatch:
		return e.watch(ctx, r)
	case api.OpPeek:
		return e.ops.Peek(r.Subject)
	case api.OpReport:
		return e.report(r)
	}
	return nil, slp.Errorf(slp.InvalidArgument, "the plugin process does not know %q", slp.Shorten(string(r.Op), 60)).Hintf("maestro install")
}
