package slp

// A SeatState is how far a seat's current launch has come.
type SeatState string

// The states of a seat.
const (
	Starting   SeatState = "starting"
	NeedsHuman SeatState = "needs-human"
	Ready      SeatState = "ready"
	Gone       SeatState = "gone"
)

// A SeatEvent is something that can change a seat's state.
type SeatEvent string

// What can happen to a seat.
const (
	// SeatLaunched begins a new launch.
	SeatLaunched SeatEvent = "launched"
	// SeatAnswered is the launch's answer to its ready challenge.
	SeatAnswered SeatEvent = "answered"
	// SeatStuck says that only the human can get the seat further, and SeatFreed that this is over.
	SeatStuck SeatEvent = "stuck"
	SeatFreed SeatEvent = "freed"
	// SeatRetried is the human's team start, which gives a stuck launch its time again.
	SeatRetried SeatEvent = "retried"
	// SeatEnded is the end of the launch, by failure, loss or the team's stop.
	SeatEnded SeatEvent = "ended"
)

// A seatPhase is a row of the table. NeedsHuman has two, before and after the launch has
// answered, because they lead back to different states.
type seatPhase struct {
	state    SeatState
	answered bool
}

// nextPhase is the transition table. An event that it does not list is refused.
func nextPhase(from seatPhase, event SeatEvent) (seatPhase, bool) {
	starting := seatPhase{Starting, false}
	stuckStarting := seatPhase{NeedsHuman, false}
	ready := seatPhase{Ready, true}
	stuckReady := seatPhase{NeedsHuman, true}
	gone := seatPhase{Gone, false}
	table := map[seatPhase]map[SeatEvent]seatPhase{
		{}:            {SeatLaunched: starting},
		starting:      {SeatLaunched: starting, SeatEnded: gone, SeatStuck: stuckStarting, SeatAnswered: ready},
		stuckStarting: {SeatLaunched: starting, SeatEnded: gone, SeatStuck: stuckStarting, SeatAnswered: ready, SeatFreed: starting, SeatRetried: starting},
		ready:         {SeatLaunched: starting, SeatEnded: gone, SeatStuck: stuckReady},
		stuckReady:    {SeatLaunched: starting, SeatEnded: gone, SeatStuck: stuckReady, SeatFreed: ready},
		gone:          {SeatLaunched: starting},
	}
	to, allowed := table[from][event]
	return to, allowed
}

// Apply moves the seat as the table says, and reports whether the table allows the event.
// Nothing else sets a seat's state. trouble is the cause of a SeatStuck or SeatEnded.
func (s *Seat) Apply(event SeatEvent, trouble Trouble, now Time) bool {
	to, allowed := nextPhase(seatPhase{s.State, s.Answered()}, event)
	if !allowed {
		return false
	}
	s.State = to.state
	s.WasReady = to.answered && to.state == NeedsHuman
	s.Trouble = trouble
	s.Since = now
	s.Transitions++
	if to.state == Starting {
		s.Overdue = false
	}
	if event == SeatAnswered {
		s.Failures = 0
		s.Quits = 0
	}
	return true
}

// Answered reports whether the seat lives, and has answered its ready challenge.
func (s *Seat) Answered() bool { return s.State == Ready || s.State == NeedsHuman && s.WasReady }

// Launching reports whether the seat is wanted, and has yet to answer its ready challenge.
func (s *Seat) Launching() bool { return s.State == Starting || s.State == NeedsHuman && !s.WasReady }
