package supervisor

import (
	"slices"
	"time"

	"maestro/plugin/deliver"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

const (
	// youth covers the 3.3 s for which Herdr calls a new agent unknown.
	youth = 4 * time.Second
	// A pane is looked at this often while it starts, and while a notice or the human is awaited.
	startingPoll = 250 * time.Millisecond
	waitingPoll  = time.Second
	// chasingPoll is for a pane that works, or has had its notice. Its hook usually comes first.
	chasingPoll = 5 * time.Second
	// backgroundPoll is how often a working holder is checked for having ended its turn with a
	// command still running, of which Herdr sends no event.
	backgroundPoll = 2 * time.Minute
	shownLines     = 12
)

// look brings the observations up to date. Most come from the shared layout: only a pane that has
// changed, or for which something waits, costs calls of its own.
func (l *loop) look(r events) {
	view, now := l.team.View(), l.env.Now()
	awaited, chased, justTyped := map[slp.Actor]bool{}, map[slp.Actor]bool{}, map[slp.Actor]bool{}
	for _, n := range view.Notices {
		if !view.Dormant(n) {
			awaited[n.To], chased[n.To] = awaited[n.To] || n.Typed == 0, true
			justTyped[n.To] = justTyped[n.To] || now.Sub(n.TypedAt.Time) < chasingPoll
		}
	}
	for i := range view.Seats {
		seat := &view.Seats[i]
		seen := l.observed.Seats[seat.Name]
		if heard, spoke := r.heard[seat.Name]; spoke {
			seen.HeardAt = heard
		}
		var poll time.Duration
		switch {
		case seat.State == slp.Starting, awaited[seat.Name] && young(seat, now):
			poll = startingPoll
		case justTyped[seat.Name] && seen.Activity == slp.ActivityBackground:
			poll = startingPoll // Herdr calls it working throughout, so no hook tells of its turn
		case seat.State == slp.NeedsHuman, awaited[seat.Name] && seen.Activity != slp.ActivityWorking, seen.Activity == slp.ActivityDialog:
			poll = waitingPoll
		case chased[seat.Name]:
			poll = chasingPoll
		}
		age := now.Sub(l.lookedAt[seat.Name])
		busyHolder := (seen.Activity == slp.ActivityWorking || seen.Activity == slp.ActivityBackground) && age >= backgroundPoll && view.Held(seat.Name) != nil
		switch pane, found := l.keeper.Layout.Locate(view.Generation, seat); {
		case seat.State == slp.Gone || seat.PID == 0:
			seen = seen.Then(attention.PaneState{Activity: slp.ActivityUnknown, Unsafe: deliver.NoAgent}, now)
		case r.changed[seat.Name] || poll != 0 && age >= poll || busyHolder:
			seen, l.lookedAt[seat.Name] = seen.Then(l.courier.Look(new(l.target(seat, seen))), now), now
		case poll == 0 && found && l.keeper.Layout.At.After(l.lookedAt[seat.Name]):
			if activity := deliver.ActivityOf(pane, young(seat, now)); activity != slp.ActivityWorking || seen.Activity != slp.ActivityBackground {
				seen = seen.Then(attention.PaneState{Activity: activity}, l.keeper.Layout.At)
			}
		}
		l.mendScreen(seat, chased[seat.Name] && seen.Activity == slp.ActivityIdle && seen.Unsafe == deliver.NoBox)
		if l.observed.Seats[seat.Name] = seen; poll != 0 && seat.PID != 0 && seat.State != slp.Gone {
			l.comeAt(l.lookedAt[seat.Name].Add(poll))
		}
	}
}

// mendScreen has a seat draw its screen again if its box stays hidden: a resize can leave stray
// cells that no harness clears. It does so after a moment, and then rarely.
func (l *loop) mendScreen(seat *slp.Seat, hidden bool) {
	switch due, waiting := l.repaintAt[seat.Name]; {
	case !hidden:
		delete(l.repaintAt, seat.Name)
	case !waiting:
		l.repaintAt[seat.Name] = l.env.Now().Add(3 * waitingPoll)
	case l.env.Now().After(due):
		l.repaintAt[seat.Name] = l.env.Now().Add(backgroundPoll)
		l.env.Processes.Repaint(seat.PID)
	}
}

func young(seat *slp.Seat, now time.Time) bool { return now.Sub(seat.Since.Time) < youth }

func (l *loop) target(seat *slp.Seat, seen attention.Observation) deliver.Target {
	// Whatever the config says, a launch's box is read: Herdr may call a trust dialog idle.
	return deliver.Target{
		Herdr: l.session.herdr, PaneID: seat.PaneID, TerminalID: seat.TerminalID, PID: seat.PID,
		CheckBox: l.team.View().Config.CheckInputBox || seat.Launching(), Young: young(seat, l.env.Now()), WorkedAt: seen.LastActiveAt(),
	}
}

// readLines keeps, in memory, the last lines of each pane that needs the human.
func (l *loop) readLines(needs []slp.Need) {
	due := l.env.Now().Sub(l.readAt) >= waitingPoll
	if due {
		l.readAt = l.env.Now()
	}
	for _, seat := range l.team.View().Seats {
		seen := l.observed.Seats[seat.Name]
		if seat.PaneID == "" || !slices.ContainsFunc(needs, func(need slp.Need) bool { return need.Seat == seat.Name }) {
			seen.Lines = nil
		} else if due || seen.Lines == nil {
			screen, _ := l.session.herdr.Screen(seat.PaneID, false)
			seen.Lines = slp.LastLines(screen, shownLines)
		}
		l.observed.Seats[seat.Name] = seen
	}
}
