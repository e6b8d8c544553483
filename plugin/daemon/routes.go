package daemon

import (
	"context"
	"os"

	"maestro/plugin/ops"
	"maestro/runtime/api"
	"maestro/runtime/show"
)

// routeTable lists every request: who may send it, through which channels, what answers it, and
// what prints the answer. Which role may do what is for package ops to say.
func (p *process) routeTable() []route {
	return []route{
		// The nine operations.
		newRoute(seatOrHub, anyChannel, p.start, nil),
		newRoute(seatOrHub, anyChannel, p.stop, nil),
		newRoute(seatOrHub, anyChannel, p.status, (*show.Page).Status),
		newRoute(seatOrHub, anyChannel, asCaller(p.ops.Add), (*show.Page).Added),
		newRoute(seatOrHub, anyChannel, asCaller(p.ops.Take), (*show.Page).Taken),
		newRoute(seatOrHub, anyChannel, asCaller(p.ops.Note), (*show.Page).Noted),
		newRoute(seatOrHub, anyChannel, asCaller(p.ops.Return), (*show.Page).Returned),
		newRoute(seatOrHub, anyChannel, asCaller(p.ops.Accept), (*show.Page).Accepted),
		newRoute(seatOrHub, anyChannel, asCaller(p.ops.Decide), (*show.Page).Decided),

		newRoute(seatOrHub, anyChannel, p.talk, (*show.Page).Talked),
		newRoute(seatOrHub, anyChannel, p.queues, (*show.Page).Queues),
		newRoute(anyone, notFromSeats, p.awaitReady, nil),
		// The Team Supervisor's stop ends its own seat, so it could not prove itself to the last.
		newRoute(anyone, anyChannel, p.awaitStop, nil),

		// For people.
		newRoute(anyone, notFromSeats, p.watch, nil),
		newRoute(anyone, notFromSeats, p.peek, (*show.Page).Peeked),
		newRoute(anyone, notFromSeats, p.report, (*show.Page).Report),
		newRoute(anyone, socketOnly, p.diff, nil),
		newRoute(seatOrHub, socketOnly, p.approve, nil),

		// For worktrees.
		newRoute(seatOrPerson, anyChannel, p.apply, (*show.Page).Applied),

		// For launchers, runtime panes and Herdr's hooks.
		newRoute(anyone, socketOnly, p.launch, nil),
		newRoute(anyone, notFromSeats, p.look, nil),
		newRoute(anyone, notFromSeats, p.restore, (*show.Page).Restored),

		// For install and doctor.
		newRoute(anyone, anyChannel, p.answerHealth, nil).always(),
		newRoute(anyone, socketOnly, p.answerQuit, nil).always(),
	}
}

// asCaller makes a handler of an operation that needs nothing but its caller.
func asCaller[Request, Reply any](operation func(ops.Who, Request) (Reply, error)) func(context.Context, call, Request) (Reply, error) {
	return func(_ context.Context, c call, r Request) (Reply, error) { return operation(c.who, r) }
}

func (e *engine) stop(_ context.Context, c call, r *api.StopRequest) (api.TeamResult, error) {
	return e.ops.Stop(c.who, r, e.observed())
}

func (e *engine) status(_ context.Context, c call, r *api.StatusRequest) (api.StatusResult, error) {
	return e.ops.Status(c.who, r, e.observed())
}

func (e *engine) peek(_ context.Context, _ call, r *api.PeekRequest) (api.ItemRecord, error) {
	return e.ops.Peek(r.Item)
}

func (e *engine) launch(_ context.Context, _ call, r *api.LaunchRequest) (api.LaunchPlan, error) {
	return e.supervisor.Launch(r)
}

func (e *engine) look(_ context.Context, _ call, r *api.LookRequest) (bool, error) {
	if r.Team != "" {
		e.supervisor.LayoutChanged(r.Caller.Socket, r.Team)
	} else {
		e.supervisor.PaneChanged(r.Caller.Socket, r.Caller.PaneID, r.Event == "pane.exited")
	}
	return true, nil
}

func (e *engine) restore(ctx context.Context, _ call, r *api.RestoreRequest) (api.Restored, error) {
	teams, err := e.supervisor.Restore(ctx, r.Caller.Socket)
	return api.Restored{Teams: teams}, err
}

func (p *process) answerHealth(_ context.Context, _ call, r *api.HealthRequest) (api.Health, error) {
	return p.health(r.Thorough), nil
}

func (p *process) answerQuit(context.Context, call, *api.QuitRequest) (api.Process, error) {
	p.quit()
	return api.Process{PID: os.Getpid()}, nil
}

// observed gathers what the loops of the running teams last saw.
func (e *engine) observed() ops.Observed {
	observed := ops.Observed{}
	for _, team := range e.hub.Running() {
		observed[team] = e.supervisor.Observed(team)
	}
	return observed
}
