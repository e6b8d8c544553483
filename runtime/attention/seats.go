package attention

import (
	"time"

	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// A Verdict is what the observations mean for one seat's state.
type Verdict struct {
	// Event is what to apply to the seat, with its Trouble. It is empty if the seat stays as it is.
	Event   slp.SeatEvent
	Trouble slp.Trouble
	// Overdue is set once a launch has taken longer than ready_timeout.
	Overdue bool
	// Next is when the seat's timer runs out. It is zero if none runs.
	Next time.Time
}

// Judge says whether a seat has come to need the human, or no longer does.
func Judge(team *slp.Team, seat *slp.Seat, observed Observations, now time.Time) Verdict {
	var v Verdict
	switch {
	case seat.Answered() && observed.Seats[seat.Name].Unsafe == slp.ObstacleNoAgent:
		v = judgeUndetected(seat, observed, now)
	case seat.Answered():
		v = judgeAnswered(team.Config, seat, observed.Seats[seat.Name], now)
	case seat.Launching() && seat.SettingUp:
		v = judgeSetup(team.Config, seat, now)
	case isBackUnprompted(seat, observed.Seats[seat.Name]):
		return Verdict{Event: slp.SeatAnswered}
	case seat.Launching() && seat.TerminalID != "":
		v = judgeLaunch(team.Config, seat, observed, now)
	default:
		return v
	}
	switch {
	case v.Trouble.Kind == "" && seat.State == slp.NeedsHuman:
		v.Event = slp.SeatFreed
	case v.Trouble.Kind != "" && v.Trouble != seat.Trouble:
		v.Event = slp.SeatStuck
	}
	return v
}

// detectionPatience is how long Herdr may take to detect an agent that is known to be there.
const detectionPatience = 5 * time.Second

// judgeUndetected is for a seat whose harness runs where Herdr does not see it, so that nothing can be typed to it.
func judgeUndetected(seat *slp.Seat, observed Observations, now time.Time) Verdict {
	deadline := latest(seat.Since.Time, observed.Since, observed.Seats[seat.Name].Since).Add(detectionPatience)
	if seat.Trouble.Kind != slp.TroubleUndetected && now.Before(deadline) {
		return Verdict{Next: deadline}
	}
	return Verdict{Trouble: slp.Trouble{Kind: slp.TroubleUndetected}}
}

// judgeSetup gives the project's setup as long as a check.
func judgeSetup(config slp.Config, seat *slp.Seat, now time.Time) Verdict {
	deadline := seat.Since.Add(config.CheckTimeout)
	if seat.State == slp.Starting && now.Before(deadline) {
		return Verdict{Next: deadline}
	}
	return Verdict{Trouble: slp.Trouble{Kind: slp.TroubleSetup, Detail: "it still runs after " + show.Duration(config.CheckTimeout)}}
}

func isBackUnprompted(seat *slp.Seat, seen Observation) bool {
	return seat.Launching() && seat.Unprompted && seat.PID != 0 && seen.Linked && question(seat, seen) == ""
}

func judgeAnswered(config slp.Config, seat *slp.Seat, seen Observation, now time.Time) Verdict {
	// A logged-out seat works for a moment at each repeat of a notice.
	retrying := seat.Trouble.Kind == slp.TroubleLogin && seen.Activity == slp.ActivityWorking && !seen.HeardAt.After(seat.Since.Time)
	var trouble slp.Trouble
	switch {
	case seen.Linked && seen.LoggedOut, retrying:
		return Verdict{Trouble: slp.Trouble{Kind: slp.TroubleLogin}}
	case seen.Unsafe == slp.ObstacleNoLink:
		return Verdict{Trouble: slp.Trouble{Kind: slp.TroubleNoLink, Detail: seen.WhyTyped}}
	case seen.Activity == slp.ActivityDialog:
		trouble.Kind = slp.TroubleDialog
	case seen.Activity == slp.ActivityStopped:
		trouble.Kind = slp.TroubleEsc
	default:
		return Verdict{}
	}
	// The person may be at the pane already.
	deadline := seen.dialogDeadline(config)
	if seat.State == slp.Ready && now.Before(deadline) {
		return Verdict{Next: deadline}
	}
	return Verdict{Trouble: trouble}
}

func judgeLaunch(config slp.Config, seat *slp.Seat, observed Observations, now time.Time) Verdict {
	if program := observed.Seats[seat.Name].TakenBy; program != "" && seat.PID == 0 {
		return Verdict{Trouble: slp.Trouble{Kind: slp.TroubleTaken, Detail: program}}
	}
	asking := question(seat, observed.Seats[seat.Name])
	if asking == "" && (seat.Asking() || seat.Trouble.Kind == slp.TroubleTaken) {
		// The human has answered, and the launch gets its whole time again.
		return Verdict{Next: now.Add(config.ReadyTimeout)}
	}
	v := Verdict{Trouble: slp.Trouble{Kind: asking}}
	if asking == slp.TroubleDialog && observed.Seats[seat.Name].AsksTrust {
		v.Trouble.Detail = "trusting its folder"
	}
	// Not every look reads the screen, and a changed trouble would call the human again.
	if asking == slp.TroubleDialog && seat.Trouble.Kind == slp.TroubleDialog && v.Trouble.Detail == "" {
		v.Trouble = seat.Trouble
	}
	if asking == slp.TroubleLimited {
		v.Trouble.Detail = observed.Seats[seat.Name].LimitLifts.Format(time.RFC3339)
	}
	deadline := latest(seat.Since.Time, observed.Since).Add(launchPatience(config, observed.Seats[seat.Name]))
	v.Overdue = seat.Overdue || !now.Before(deadline)
	if !v.Overdue {
		v.Next = deadline
	} else if asking == "" {
		v.Trouble = slp.Trouble{Kind: slp.TroubleOverdue, Detail: show.Duration(config.ReadyTimeout)}
	}
	return v
}

// launchPatience is longer for a seat that is known to be in its first turn: a model may think for minutes.
func launchPatience(config slp.Config, seen Observation) time.Duration {
	if seen.Linked && seen.Activity == slp.ActivityWorking {
		return 5 * config.ReadyTimeout
	}
	return config.ReadyTimeout
}

// question says what a launch waits for the human to answer in its pane, if anything.
func question(seat *slp.Seat, seen Observation) slp.TroubleKind {
	switch {
	case seat.PID == 0 && seen.ShellAsks:
		return slp.TroubleShell
	case seat.PID != 0 && seen.Activity == slp.ActivityDialog:
		return slp.TroubleDialog
	case seat.PID != 0 && seen.LoggedOut:
		return slp.TroubleLogin
	case seen.Unsafe == slp.ObstacleLimited:
		return slp.TroubleLimited
	}
	return ""
}
