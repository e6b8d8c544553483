package supervisor

import (
	"errors"
	"slices"
	"time"

	"maestro/plugin/deliver"
	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

const (
	// detectionTime covers the 3.3 s for which Herdr calls a new agent unknown.
	detectionTime = 4 * time.Second
	// A pane is looked at this often while it starts, and while a notice or the human is awaited.
	startingPoll = 250 * time.Millisecond
	waitingPoll  = time.Second
	// chasingPoll is for a pane that works, or has had its notice. Its hook usually comes first.
	chasingPoll = 5 * time.Second
	// backgroundPoll is the longest pause between two looks at a holder's screen. See screenDue.
	backgroundPoll = 2 * time.Minute
	shownLines     = 12
	// shownSetupLines reaches above a stack trace, to its cause.
	shownSetupLines = 40
	// ReachPatience is how long a seat that has answered its challenge may take to be reachable.
	ReachPatience = 10 * time.Second
)

// watchState is what a loop remembers of its looks at the panes.
type watchState struct {
	lookedAt    map[slp.Actor]time.Time
	repaintAt   map[slp.Actor]time.Time
	linesReadAt time.Time
	// conversations holds the last that each seat's link has named.
	conversations map[slp.Actor]string
}

// A backlog sums up the notices that stand for one seat.
type backlog struct {
	any, unsent, justSent bool
}

func backlogs(view *slp.Team, now time.Time) map[slp.Actor]backlog {
	all := map[slp.Actor]backlog{}
	for _, n := range view.Notices {
		if view.Dormant(n) {
			continue
		}
		b := all[n.To]
		b.any = true
		b.unsent = b.unsent || n.Sent == 0
		b.justSent = b.justSent || now.Sub(n.SentAt.Time) < chasingPoll
		all[n.To] = b
	}
	return all
}

// observe brings the observations up to date.
func (l *loop) observe(events events) error {
	var errs []error
	view := l.team.View()
	now := l.env.Now()
	waiting := backlogs(view, now)
	for i := range view.Seats {
		seat := &view.Seats[i]
		seen := l.observed.Seats[seat.Name]
		if at, heard := events.heard[seat.Name]; heard {
			seen.HeardAt = at
		}
		seen.ShellAsks = l.keeper.shellAsks(seat)
		seen.TakenBy = l.keeper.takenBy(seat)
		// This is asked first, since the link may be replaced at any moment.
		notRunning := seat.State == slp.Gone || seat.PID == 0 || l.links.outdated(seat)
		switch target := l.target(seat, seen); {
		case notRunning:
			seen = seen.Then(attention.PaneState{Activity: slp.ActivityUnknown, Unsafe: slp.ObstacleNoAgent}, now)
			seen.Reached = false
		case l.env.Carrier.Linked(target):
			seen = seen.Then(l.env.Carrier.Look(target), l.env.Now())
			seen.Reached = true
		default:
			poll := pollInterval(seat, seen, waiting[seat.Name], now)
			if view.Paused() && seat.State == slp.Starting {
				poll = chasingPoll // it gets no prompt before the pause ends
			}
			untried := !seen.Reached && (events.callerWaits || l.watch.lookedAt[seat.Name].IsZero())
			changed := events.changed[seat.Name] || seen.Linked || untried
			seen = l.observeSeat(seat, seen, poll, changed, now)
		}
		errs = append(errs, l.noteConversation(seat))
		l.observed.Seats[seat.Name] = seen
		awaited := waiting[seat.Name].any || !seen.Reached && seat.Answered()
		boxNotEmpty := seen.Unsafe == slp.ObstacleNoBox || seen.Unsafe == slp.ObstacleDraft
		l.repaintIfStuck(seat, awaited && seen.Activity == slp.ActivityIdle && boxNotEmpty)
	}
	return errors.Join(errs...)
}

// observeSeat looks at a typed seat that has changed or whose poll is due. For any other, a glance at
// the shared layout will do.
func (l *loop) observeSeat(seat *slp.Seat, seen attention.Observation, poll time.Duration, changed bool, now time.Time) attention.Observation {
	view := l.team.View()
	layout := l.keeper.layout
	lookedAt := l.watch.lookedAt[seat.Name]
	pollDue := poll != 0 && now.Sub(lookedAt) >= poll
	screenDue := l.screenDue(seat, seen, now)
	pane, found := layout.locate(view.Generation, seat)

	switch {
	case changed || pollDue || screenDue:
		seen = seen.Then(l.env.Carrier.Look(l.target(seat, seen)), now)
		seen.Reached = seen.Reached || seat.Answered() && seen.Reachable()
		l.watch.lookedAt[seat.Name] = now
	case poll == 0 && found && layout.at.After(lookedAt):
		seen = seen.Then(l.env.Carrier.Glance(l.target(seat, seen), pane, seen.PaneState), layout.at)
	}
	if poll != 0 {
		l.comeAt(l.watch.lookedAt[seat.Name].Add(poll))
	}
	return seen
}

// screenDue reports whether a seat may be doing what only its screen tells, and of which Herdr
// sends no event: waiting on a background command, or working with its animations off.
// The screen is read in time for no stall to be recorded on Herdr's word alone.
func (l *loop) screenDue(seat *slp.Seat, seen attention.Observation, now time.Time) bool {
	view := l.team.View()
	lookedAt := l.watch.lookedAt[seat.Name]
	held := view.Held(seat.Name)
	busy := seen.Activity == slp.ActivityWorking || seen.Activity == slp.ActivityBackground
	shouldBeBusy := held != nil && (busy || view.ShouldWork(held))
	ranCommand := !busy && seen.HeardAt.After(lookedAt)
	if !shouldBeBusy && !ranCommand {
		return false
	}
	due := lookedAt.Add(min(backgroundPoll, view.Config.SilenceAfter/2, view.Config.IdleAfter/2))
	if now.Before(due) {
		l.comeAt(due)
		return false
	}
	l.comeAt(now.Add(due.Sub(lookedAt)))
	return true
}

// pollInterval says how often to look at a seat. It is zero if nothing waits for the seat.
func pollInterval(seat *slp.Seat, seen attention.Observation, waiting backlog, now time.Time) time.Duration {
	switch {
	case seat.State == slp.Starting, waiting.unsent && justLaunched(seat, now):
		return startingPoll
	case !seen.Reached && now.Sub(seat.Since.Time) < ReachPatience:
		return startingPoll
	case waiting.justSent && seen.Activity == slp.ActivityBackground:
		return startingPoll // Herdr calls it working throughout, so no hook tells of its turn
	case seat.State == slp.NeedsHuman, seen.Activity == slp.ActivityDialog, seen.Unsafe == slp.ObstacleNoAgent, seen.Leftover:
		return waitingPoll
	case waiting.unsent && seen.Activity != slp.ActivityWorking:
		return waitingPoll
	case waiting.any, !seen.Reached:
		return chasingPoll
	}
	return 0
}

// repaintIfStuck has a seat draw its screen again: a resize can leave stray cells that no harness
// clears, and they hide the box or pass for a draft. It does so after a moment, and then rarely.
func (l *loop) repaintIfStuck(seat *slp.Seat, stuck bool) {
	due, waiting := l.watch.repaintAt[seat.Name]
	switch {
	case !stuck:
		delete(l.watch.repaintAt, seat.Name)
	case !waiting:
		l.watch.repaintAt[seat.Name] = l.env.Now().Add(3 * waitingPoll)
	case l.env.Now().After(due):
		l.watch.repaintAt[seat.Name] = l.env.Now().Add(backgroundPoll)
		l.env.Processes.Repaint(seat.PID)
	}
}

func justLaunched(seat *slp.Seat, now time.Time) bool {
	return now.Sub(seat.Since.Time) < detectionTime
}

func (l *loop) target(seat *slp.Seat, seen attention.Observation) deliver.Target {
	return deliver.Target{
		Instance:   seat.Instance,
		Link:       l.links.of(seat),
		LinkOnly:   harness.NeedsLink(profiles.Named(seat.Harness)),
		Herdr:      l.session.herdr,
		PaneID:     seat.PaneID,
		TerminalID: seat.TerminalID,
		PID:        seat.PID,
		// Whatever the config says, a launch's box is read: Herdr may call a trust dialog idle.
		CheckBox:     l.team.View().Config.CheckInputBox || seat.Launching(),
		JustLaunched: justLaunched(seat, l.env.Now()),
		LastActiveAt: seen.LastActiveAt(),
	}
}

// readLastLines keeps, in memory, the last lines of each pane that needs the human.
func (l *loop) readLastLines(needs []slp.Need) {
	due := l.env.Now().Sub(l.watch.linesReadAt) >= waitingPoll
	if due {
		l.watch.linesReadAt = l.env.Now()
	}
	for _, seat := range l.team.View().Seats {
		seen := l.observed.Seats[seat.Name]
		needed := slices.ContainsFunc(needs, func(need slp.Need) bool { return need.Seat == seat.Name })
		if seat.PaneID == "" || !needed {
			seen.Lines = nil
		} else if due || seen.Lines == nil {
			screen, _ := l.session.herdr.Screen(seat.PaneID, false)
			count := shownLines
			if seat.Trouble.Kind == slp.TroubleSetup {
				count = shownSetupLines
			}
			seen.Lines = slp.LastLines(screen, count)
		}
		l.observed.Seats[seat.Name] = seen
	}
}
