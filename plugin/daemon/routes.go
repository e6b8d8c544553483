package daemon

import (
	"context"
	"os"

	"maestro/plugin/handlers"
	"maestro/plugin/ops"
	"maestro/runtime/api"
	"maestro/runtime/show"
)

// routeTable lists every request: who may send it, through which channels, what answers it, and
// what prints the answer. Which role may do what is for package ops to say.
func (p *process) routeTable() []route {
	return []route{
		// The nine operations.
		newRoute(seatOrHub, anyChannel, p.Start, nil),
		newRoute(seatOrHub, anyChannel, p.Stop, nil),
		newRoute(seatOrHub, anyChannel, p.Status, (*show.Page).Status),
		newRoute(seatOrHub, anyChannel, asCaller(p.Ops.Add), (*show.Page).Added),
		newRoute(seatOrHub, anyChannel, asCaller(p.Ops.Take), (*show.Page).Taken),
		newRoute(seatOrHub, anyChannel, asCaller(p.Ops.Note), (*show.Page).Noted),
		newRoute(seatOrHub, anyChannel, asCaller(p.Ops.Return), (*show.Page).Returned),
		newRoute(seatOrHub, anyChannel, asCaller(p.Ops.Accept), (*show.Page).Accepted),
		newRoute(seatOrHub, anyChannel, asCaller(p.Ops.Decide), (*show.Page).Decided),

		newRoute(seatOrHub, anyChannel, p.Talk, (*show.Page).Talked),
		newRoute(seatOrHub, anyChannel, p.Queues, (*show.Page).Queues),
		newRoute(anyone, notFromSeats, p.AwaitReady, nil),
		// The Team Supervisor's stop ends its own seat, so it could not prove itself to the last.
		newRoute(anyone, anyChannel, p.AwaitStop, nil),

		// For people.
		newRoute(anyone, notFromSeats, p.Watch, nil),
		newRoute(anyone, notFromSeats, p.Peek, (*show.Page).Peeked),
		newRoute(anyone, notFromSeats, p.Report, (*show.Page).Report),
		newRoute(anyone, socketOnly, p.Diff, nil),
		newRoute(seatOrHub, socketOnly, p.Approve, nil),

		// For worktrees.
		newRoute(seatOrPerson, anyChannel, p.Apply, (*show.Page).Applied),

		// For launchers, runtime panes and Herdr's hooks.
		newRoute(anyone, socketOnly, p.Launch, nil),
		newRoute(anyone, notFromSeats, p.Look, nil),
		newRoute(anyone, notFromSeats, p.Restore, (*show.Page).Restored),

		// For install and doctor.
		newRoute(anyone, anyChannel, p.answerHealth, nil).always(),
		newRoute(anyone, socketOnly, p.answerQuit, nil).always(),
	}
}

// asCaller makes a handler of an operation that needs nothing but its caller.
func asCaller[Request, Reply any](operation func(ops.Who, Request) (Reply, error)) func(context.Context, handlers.Call, Request) (Reply, error) {
	return func(_ context.Context, c handlers.Call, r Request) (Reply, error) { return operation(c.Who, r) }
}

func (p *process) answerHealth(_ context.Context, _ handlers.Call, r *api.HealthRequest) (api.Health, error) {
	return p.health(r.Thorough), nil
}

func (p *process) answerQuit(context.Context, handlers.Call, *api.QuitRequest) (api.Process, error) {
	p.quit()
	return api.Process{PID: os.Getpid()}, nil
}
