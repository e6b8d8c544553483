package slp

import "encoding/json"

// This file holds the reasons on which code branches. Package show words them.

// A TroubleKind is why a seat is gone or needs the human.
type TroubleKind string

// The kinds of trouble, with what each has as its detail.
const (
	TroubleDialog     TroubleKind = "dialog" // what it is about, if known
	TroubleLogin      TroubleKind = "login"
	TroubleEsc        TroubleKind = "esc"
	TroubleNoLink     TroubleKind = "no-link" // why
	TroubleLimited    TroubleKind = "limited" // when the limit lifts
	TroubleShell      TroubleKind = "shell"
	TroubleTaken      TroubleKind = "taken" // the program's name
	TroubleUndetected TroubleKind = "undetected"
	TroubleOverdue    TroubleKind = "overdue" // ready_timeout
	TroublePaneClosed TroubleKind = "pane-closed"
	TroublePaneExited TroubleKind = "pane-exited"
	TroubleQuit       TroubleKind = "quit"       // the pane's id
	TroubleNoHarness  TroubleKind = "no-harness" // the harness's name
	TroubleSetup      TroubleKind = "setup"      // the command, and how it ended
	TroubleNoReport   TroubleKind = "no-report"
	TroubleStopping   TroubleKind = "stopping"
	TroubleOther      TroubleKind = "other" // an error's message
)

// A Trouble says why a seat is gone or needs the human. It never holds pane output.
type Trouble struct {
	Kind   TroubleKind `json:"kind"`
	Detail string      `json:"detail,omitempty"`
}

// UnmarshalJSON also reads a seat that 0.1.0 stored, with a sentence for its trouble.
func (s *Seat) UnmarshalJSON(data []byte) error {
	type fields Seat
	if err := json.Unmarshal(data, (*fields)(s)); err != nil {
		return err
	}
	switch s.OldTrouble {
	case "":
	case "waits in a dialog":
		s.Trouble = Trouble{Kind: TroubleDialog}
	case "is not logged in":
		s.Trouble = Trouble{Kind: TroubleLogin}
	case "has not started: its shell waits for an answer, or for Enter":
		s.Trouble = Trouble{Kind: TroubleShell}
	default:
		s.Trouble = Trouble{Kind: TroubleOther, Detail: s.OldTrouble}
	}
	s.OldTrouble = ""
	return nil
}

// An Obstacle is why text cannot be sent to a seat now. The zero value is none.
type Obstacle string

// The obstacles.
const (
	ObstacleWorking   Obstacle = "working"
	ObstacleUnknown   Obstacle = "unknown"
	ObstacleDialog    Obstacle = "dialog"
	ObstacleDraft     Obstacle = "draft"
	ObstacleUnsent    Obstacle = "unsent"
	ObstacleNoBox     Obstacle = "no-box"
	ObstacleUnread    Obstacle = "unread"
	ObstacleStopped   Obstacle = "stopped"
	ObstacleLimited   Obstacle = "limited"
	ObstacleLinking   Obstacle = "linking"
	ObstacleNoLink    Obstacle = "no-link"
	ObstacleSending   Obstacle = "sending"
	ObstacleNoAgent   Obstacle = "no-agent"
	ObstacleSuspended Obstacle = "suspended"
	ObstacleNoHerdr   Obstacle = "no-herdr"
	ObstacleRefused   Obstacle = "refused"
	ObstacleCancelled Obstacle = "cancelled"
	ObstacleDormant   Obstacle = "dormant"
	ObstaclePaused    Obstacle = "paused"
	ObstacleLoop      Obstacle = "loop"
	ObstacleStarting  Obstacle = "starting"
	ObstacleStuck     Obstacle = "stuck"
	ObstacleGone      Obstacle = "gone"
)
