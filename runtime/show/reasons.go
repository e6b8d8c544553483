package show

import (
	"fmt"

	"maestro/runtime/slp"
)

// Trouble words why a seat is gone or needs the human.
func Trouble(t slp.Trouble) string {
	switch t.Kind {
	case slp.TroubleDialog:
		if t.Detail != "" {
			return "waits in a dialog about " + t.Detail
		}
		return "waits in a dialog"
	case slp.TroubleLogin:
		return "is not logged in"
	case slp.TroubleEsc:
		return "was stopped with Esc, and waits for a message from you"
	case slp.TroubleNoLink:
		return "cannot be typed to, and " + t.Detail
	case slp.TroubleLimited:
		return "is rate-limited until " + t.Detail
	case slp.TroubleShell:
		return "has not started: its shell waits for an answer, or for Enter"
	case slp.TroubleTaken:
		return "has not started: its shell's rc file has handed the pane to " + t.Detail + ", so nothing was typed there"
	case slp.TroubleUndetected:
		return "cannot be woken: it has no link, and Herdr detects no agent in its pane, as when a shell's rc file starts script"
	case slp.TroubleOverdue:
		return "has not reported ready within " + t.Detail
	case slp.TroublePaneClosed:
		return "its pane was closed"
	case slp.TroublePaneExited:
		return "its pane exited"
	case slp.TroubleQuit:
		return "its harness quit in pane " + t.Detail
	case slp.TroubleNoHarness:
		return t.Detail + " is not on the PATH of its pane's shell"
	case slp.TroubleSetup:
		return "has a worktree whose setup did not succeed (" + t.Detail + ")"
	case slp.TroubleNoReport:
		return "its process did not report"
	case slp.TroubleStopping:
		return "the team is stopping"
	}
	return t.Detail
}

// Obstacle words why text cannot be sent to a seat now.
func Obstacle(o slp.Obstacle) string {
	switch o {
	case "":
		return "it is on its way"
	case slp.ObstacleWorking:
		return "it is working"
	case slp.ObstacleUnknown:
		return "its state is not known"
	case slp.ObstacleDialog:
		return "it shows a dialog"
	case slp.ObstacleDraft:
		return "its input box holds an unsent draft"
	case slp.ObstacleUnsent:
		return "Enter has not sent the notice in its input box: send it by hand, and bind Enter to send again or let the seat have its link"
	case slp.ObstacleNoBox:
		return "it shows a menu, a search or shell mode, and no empty input box"
	case slp.ObstacleUnread:
		return "it has no link, and Maestro cannot see a draft in its input box: link it, or set check_input_box: false for the next team"
	case slp.ObstacleStopped:
		return "it was stopped with Esc"
	case slp.ObstacleLimited:
		return "it is rate-limited"
	case slp.ObstacleLinking:
		return "its link is not yet open"
	case slp.ObstacleNoLink:
		return "its link is down"
	case slp.ObstacleSending:
		return "its harness has yet to give a receipt"
	case slp.ObstacleNoAgent:
		return "its agent is not in its pane"
	case slp.ObstacleSuspended:
		return "its harness is suspended, until fg is run in its pane"
	case slp.ObstacleNoHerdr:
		return "Herdr does not answer"
	case slp.ObstacleRefused:
		return "Herdr refuses the prompt"
	case slp.ObstacleCancelled:
		return "the caller has gone"
	case slp.ObstacleDormant:
		return "it waits for another seat"
	case slp.ObstaclePaused:
		return "its team is paused"
	case slp.ObstacleLoop:
		return "its item waits for the Hub's word"
	case slp.ObstacleStarting:
		return "its seat is starting"
	case slp.ObstacleStuck:
		return "its seat is needs-human"
	case slp.ObstacleGone:
		return "its seat is gone"
	}
	return string(o)
}

// A Cause is what lies behind a need. Each kind of need uses the fields that apply to it.
type Cause struct {
	Item     slp.WorkID
	Trouble  slp.Trouble
	Obstacle slp.Obstacle
	Rounds   slp.Rounds
	// Text is the question, the fault's message, the limit that was reached, or why a seat is typed to.
	Text string
}

// NeedReason words a need, to follow its seat's name.
func NeedReason(kind slp.NeedKind, cause Cause) string {
	switch kind {
	case slp.NeedQuestion:
		return "asks: " + cause.Text
	case slp.NeedBudget:
		return "has used up its budget of " + cause.Text + " tokens, and is paused"
	case slp.NeedSpending:
		return "is still spending past the budget: it is typed to, so it works until its next maestro command. Esc in its pane stops it now"
	case slp.NeedLoop:
		return loopReason(cause)
	case slp.NeedBusy:
		return fmt.Sprintf("has worked on %s for %s with no write (twice busy_after), and is still at it", cause.Item, cause.Text)
	case slp.NeedTyped:
		return "could ask for an approval that cannot be refused, since it is typed to: " + cause.Text
	case slp.NeedStuck:
		return Trouble(cause.Trouble)
	case slp.NeedGone:
		return "is gone: " + Trouble(cause.Trouble)
	case slp.NeedUnreachable:
		return fmt.Sprintf("cannot be told about %s: %s", cause.Item, Obstacle(cause.Obstacle))
	case slp.NeedUnanswered:
		return "has not answered on " + cause.Item.String()
	}
	return cause.Text
}
