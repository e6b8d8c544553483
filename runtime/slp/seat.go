package slp

import "slices"

// MaxFailures is how many launches may fail in a row before only the human reopens a seat.
const MaxFailures = 3

// A Seat is a wanted pane, and the binding of its current launch.
type Seat struct {
	Name      Actor     `json:"name"`
	Profile   string    `json:"profile,omitempty"`
	Harness   string    `json:"harness,omitempty"`
	AgentName string    `json:"agentName,omitempty"`
	Worktree  string    `json:"worktree,omitempty"`
	State     SeatState `json:"state"`
	Since     Time      `json:"since"`
	// Transitions counts the changes of state, so that a notice can tell whether one came after it.
	Transitions int     `json:"transitions,omitempty"`
	Trouble     Trouble `json:"cause,omitzero"`
	// OldTrouble is the sentence that 0.1.0 stored. Loading turns it into Trouble.
	OldTrouble string `json:"trouble,omitempty"`
	// Failures counts the launches in a row that have failed, and Quits those whose harness ran and quit.
	Quits    int `json:"quits,omitempty"`
	Failures int `json:"failures,omitempty"`
	Launches int `json:"launches"`
	Launch   `json:"launch"`
	// LastTerminal is the terminal that the seat had when it was last gone. A person may be using its shell.
	LastTerminal string `json:"deserted,omitempty"`
	// Interrupted is set from when a pause cuts the seat's turn short until the seat is woken.
	Interrupted bool `json:"interrupted,omitempty"`
	// LastRun is the harness that ran there.
	LastRun Run `json:"lastRun,omitzero"`
	// Renamed is a pane of the seat's that had lost its label when Herdr restarted.
	Renamed RenamedPane `json:"renamed,omitzero"`
	// Hindrances name the person's settings that keep the latest launch from its work, a line each.
	Hindrances string `json:"hindrances,omitempty"`
	// Untrusted has, for the Lead, the config folder of each harness that would have asked a Peer for trust at that launch.
	// It is emptied once they all have their answer.
	Untrusted map[string]string `json:"untrusted,omitempty"`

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
	PID       int  `json:"pid"`
	ClaimedAt Time `json:"claimedAt,omitzero"`
	// SettingUp is set while the launcher runs the project's setup.
	SettingUp bool `json:"settingUp,omitempty"`
	// Overdue is set once ready_timeout has passed.
	Overdue bool `json:"overdue,omitempty"`
	// Unprompted is set for a launch with no first prompt, which is ready once its link is up.
	Unprompted bool `json:"unprompted,omitempty"`
	// WasReady is set while a launch that has answered its challenge needs the human.
	WasReady bool `json:"wasReady,omitempty"`
	// SeenNotice is the last notice from the time when a seat that is now gone was known to live.
	// 0.1.0 stored that time instead, as SeenAt.
	SeenNotice int  `json:"seenNotice,omitempty"`
	SeenAt     Time `json:"seenAt,omitzero"`
}

// A Run is a harness's process. What else has begun in its pane since is a person's.
type Run struct {
	PID   int  `json:"pid"`
	Began Time `json:"began"`
	Ended Time `json:"ended,omitzero"`
}

// Run returns the current launch's harness. If its beginning is unknown, that is the seat's last change.
func (s *Seat) Run() Run {
	run := Run{PID: s.PID, Began: s.ClaimedAt}
	if s.ClaimedAt.IsZero() {
		run.Began = s.Since
	}
	if s.State == Gone {
		run.Ended = s.Since
	}
	return run
}

// A RenamedPane is the terminal of one of a seat's launches, by that launch's number.
type RenamedPane struct {
	TerminalID string `json:"terminalId"`
	Launch     int    `json:"launch"`
}

// Forget gives up a terminal that an earlier launch had.
func (s *Seat) Forget(terminal string) {
	if s.LastTerminal == terminal {
		s.LastTerminal = ""
	}
	if s.Renamed.TerminalID == terminal {
		s.Renamed = RenamedPane{}
	}
}

// Relaunch wants the seat in a new pane, under a new instance.
func (s *Seat) Relaunch(random func() string, now Time) {
	if s.State == Gone && s.TerminalID != "" {
		s.LastTerminal = s.TerminalID
		s.LastRun = s.Run()
	}
	s.Launches++
	s.Apply(SeatLaunched, Trouble{}, now)
	s.Launch = Launch{Instance: random(), Challenge: random()[:8]}
}

// Asking reports whether the seat waits for the human's answer in its pane.
func (s *Seat) Asking() bool {
	kind := s.Trouble.Kind
	return kind == TroubleDialog || kind == TroubleLogin || kind == TroubleShell || kind == TroubleLimited
}

// CalledBy reports whether the notice reopens the seat: a teammate has sent it since the seat went.
func (s *Seat) CalledBy(n *Notice) bool {
	if s.State != Gone || s.Failures >= MaxFailures {
		return false
	}
	sinceItWent := n.ID > s.SeenNotice && n.At.After(s.SeenAt.Time)
	return n.To == s.Name && n.FromTeammate() && n.Sent == 0 && sinceItWent
}

// Conversation returns the seat's latest conversation, or "".
func (s *Seat) Conversation() string {
	if len(s.Conversations) == 0 {
		return ""
	}
	return s.Conversations[len(s.Conversations)-1]
}

// NoteConversation makes id the latest conversation of a clone's seat, and reports whether that is news.
func (s *Seat) NoteConversation(id string) bool {
	if id == "" || id == s.Conversation() {
		return false
	}
	others := slices.DeleteFunc(slices.Clone(s.Conversations), func(other string) bool { return other == id })
	s.Conversations = append(others, id)
	return true
}
