package slp

// A NeedKind is what sort of thing the human is needed for.
type NeedKind string

// The kinds of need.
const (
	// NeedQuestion is a question from the Team Supervisor.
	NeedQuestion NeedKind = "question"
	// NeedStuck is a seat in a dialog, or one that has not become ready.
	NeedStuck NeedKind = "stuck"
	// NeedGone is a gone seat that the team cannot do without.
	NeedGone NeedKind = "gone"
	// NeedUnreachable is a seat to which a notice cannot be sent.
	NeedUnreachable NeedKind = "unreachable"
	// NeedUnanswered is a seat that has had a notice, and has not acted on it.
	NeedUnanswered NeedKind = "unanswered"
	// NeedBudget is a team that has paused at its budget.
	NeedBudget NeedKind = "budget"
	// NeedSpending is a typed seat that works on past the budget.
	NeedSpending NeedKind = "spending"
	// NeedLoop is an item that has reached max_reworks or max_stalls.
	NeedLoop NeedKind = "loop"
	// NeedBusy is a holder that has worked for twice busy_after with no write.
	NeedBusy NeedKind = "busy"
	// NeedTyped is a seat of an unattended team whose approvals cannot be refused.
	NeedTyped NeedKind = "typed"
	// NeedNotify is a notify command that fails. It stops nothing else.
	NeedNotify NeedKind = "notify"
	// NeedFault is a fault in Herdr, a store or Maestro.
	NeedFault NeedKind = "fault"
)

// An Action is what the human does about a need.
type Action string

// The actions. All but ActionVisit come with a command.
const (
	ActionAnswer Action = "answer"
	ActionRepair Action = "repair"
	ActionResume Action = "resume"
	ActionVisit  Action = "visit"
	ActionRun    Action = "run"
)

// A Need is something that only the human can resolve.
type Need struct {
	Kind NeedKind `json:"kind"`
	// Key names the need within its generation. It stays the same while the need lasts, even
	// if Reason changes, and across restarts.
	Key    string   `json:"key"`
	Action Action   `json:"action"`
	Seat   Actor    `json:"seat"`
	WorkID Optional `json:"workId"`
	// Reason is for people to read.
	Reason string   `json:"reason"`
	PaneID Optional `json:"paneId"`
	// Command resolves it, if one does. Otherwise the pane is the place to go.
	Command Optional `json:"command"`
	// Question is the id of a question, by which an answer closes no other.
	Question int `json:"question,omitempty"`
	// Budget is the one with which Command resumes the team.
	Budget Budget `json:"budget,omitempty"`
	// LastLines is what the pane shows now. It is never stored.
	LastLines []string `json:"lastLines,omitempty"`
}
