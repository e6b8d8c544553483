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

// MaxFailures is how many launches may fail in a row before only the human reopens a seat.
const MaxFailures = 3

// The troubles of a launch that the human ends by answering in its pane.
const (
	TroubleDialog = "waits in a dialog"
	TroubleLogin  = "is not logged in"
	TroubleShell  = "has not started: its shell waits for an answer, or for Enter"
)

// A Seat is a wanted pane, and the binding of its current launch.
type Seat struct {
	Name      Actor     `json:"name"`
	Profile   string    `json:"profile,omitempty"`
	Harness   string    `json:"harness,omitempty"`
	AgentName string    `json:"agentName,omitempty"`
	Worktree  string    `json:"worktree,omitempty"`
	State     SeatState `json:"state"`
	Since     Time      `json:"since"`
	// Trouble says why the seat is gone or needs the human. It never holds pane output.
	Trouble string `json:"trouble,omitempty"`
	// Failures counts the launches in a row that have failed, and Quits those whose harness ran and quit.
	Quits    int `json:"quits,omitempty"`
	Failures int `json:"failures,omitempty"`
	Launches int `json:"launches"`
	Launch   `json:"launch"`
	// Deserted is the terminal that the seat had when it was last gone. A person may be using its shell.
	Deserted string `json:"deserted,omitempty"`

	// Conversations are the harness's ids, the latest last. HarnessDir holds their transcripts.
	Conversations []string `json:"conversations,omitempty"`
	HarnessDir    string   `json:"harnessDir,omitempty"`
	Tokens        *Tokens  `json:"tokens,omitempty"`
}

// A Launch binds one process in one pane to a seat.
type Launch struct {
	Instance  string `json:"instance"`
	Challenge string `json:"challenge"`
	// FirstPaneID is the id in the pane's environment, which a move leaves stale.
	PaneID      string `json:"paneId"`
	FirstPaneID string `json:"firstPaneId"`
	TerminalID  string `json:"terminalId"`
	Server      string `json:"server"`
	// PID is the launcher's, and so the harness's. It is zero until the launcher has called.
	PID int `json:"pid"`
	// Overdue is set once ready_timeout has passed.
	Overdue bool `json:"overdue,omitempty"`
	// SeenAt is when a seat that is now gone was last known to live.
	SeenAt Time `json:"seenAt,omitzero"`
}

// Relaunch wants the seat in a new pane, under a new instance.
func (s *Seat) Relaunch(random func() string, now Time) {
	if s.State == Gone && s.TerminalID != "" {
		s.Deserted = s.TerminalID
	}
	s.Launches++
	s.Launch = Launch{Instance: random(), Challenge: random()[:8]}
	s.Become(Starting, "", now)
}

// Become moves the seat to a state.
func (s *Seat) Become(state SeatState, trouble string, now Time) {
	s.State, s.Trouble, s.Since = state, trouble, now
}

// Launching reports whether the seat is wanted and has not yet answered its challenge.
func (s *Seat) Launching() bool { return s.State == Starting || s.State == NeedsHuman }

// Asking reports whether the launch waits for the human's answer in its pane.
func (s *Seat) Asking() bool {
	return s.Trouble == TroubleDialog || s.Trouble == TroubleLogin || s.Trouble == TroubleShell
}

// CalledBy reports whether the notice reopens the seat: a teammate has sent it since the seat went.
func (s *Seat) CalledBy(n *Notice) bool {
	return s.State == Gone && s.Failures < MaxFailures && n.To == s.Name && n.FromTeammate() && n.Typed == 0 && n.At.After(s.SeenAt.Time)
}
