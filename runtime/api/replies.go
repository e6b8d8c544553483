package api

import (
	"encoding/json"

	"maestro/runtime/slp"
)

// The states of a team.
const (
	Running = "RUNNING"
	Stopped = "STOPPED"
)

// TeamView shows a generation.
type TeamView struct {
	TeamID             string       `json:"teamId"`
	Generation         int          `json:"generation"`
	State              string       `json:"state"`
	Outcome            slp.Optional `json:"outcome"`
	Result             *ResultView  `json:"result"`
	Stopping           bool         `json:"stopping"`
	Paused             bool         `json:"paused"`
	PauseReason        string       `json:"pauseReason,omitempty"`
	Unattended         bool         `json:"unattended"`
	Budget             slp.Budget   `json:"budget"`
	Spent              int64        `json:"spent"`
	ProjectPath        string       `json:"projectPath"`
	Branch             slp.Optional `json:"branch"`
	Folder             string       `json:"folder"`
	Objective          string       `json:"objective"`
	Check              slp.Optional `json:"check"`
	WorkspaceID        slp.Optional `json:"workspaceId"`
	PackVersion        string       `json:"packVersion"`
	PackDigest         string       `json:"packDigest"`
	RuntimePane        string       `json:"runtimePane"`
	RuntimePaneID      slp.Optional `json:"runtimePaneId"`
	WorkCounts         slp.Counts   `json:"workCounts"`
	AbandonedWorkCount int          `json:"abandonedWorkCount"`
	Roles              []RoleView   `json:"roles"`
	NeedsHuman         []slp.Need   `json:"needsHuman"`
	Warnings           []string     `json:"warnings,omitempty"` // only in the Hub's status and on the board
	StartedAt          slp.Time     `json:"startedAt"`
	StoppedAt          slp.Time     `json:"stoppedAt"`
	StoppedBy          slp.Optional `json:"stoppedBy"`
	StopReason         slp.Optional `json:"stopReason"`
	Emergency          bool         `json:"emergency"`
	KeptWork           []string     `json:"keptWork,omitempty"`
	UnreadNotes        []string     `json:"unreadNotes,omitempty"`
}

// ResultView shows the return that a finished team's outcome rests on, with its texts shortened.
type ResultView struct {
	WorkID  string       `json:"workId"`
	Summary string       `json:"summary"`
	Blocker slp.Optional `json:"blocker"`
}

// RoleView shows a seat.
type RoleView struct {
	Name      slp.Actor     `json:"name"`
	Role      slp.Role      `json:"role"`
	Profile   string        `json:"profile"`
	Harness   string        `json:"harness"`
	AgentName string        `json:"agentName"`
	PaneID    slp.Optional  `json:"paneId"`
	State     slp.SeatState `json:"state"`
	// Activity is what a ready seat is doing. Since is when that, or else the state, began.
	Activity slp.Activity `json:"activity,omitempty"`
	Since    slp.Time     `json:"since"`
	Holds    slp.Optional `json:"holds"`
	Worktree string       `json:"worktree,omitempty"`
	// SettingUp is set while the project's setup runs in the seat's pane.
	SettingUp bool `json:"settingUp,omitempty"`
	// Delivery is how a seat that has answered its challenge gets its notices.
	Delivery Delivery `json:"delivery,omitempty"`
	WhyTyped string   `json:"whyTyped,omitempty"`
	// LimitLifts is set while a seat is rate-limited, if its harness knows the time.
	LimitLifts slp.Time `json:"limitLifts,omitzero"`
	// Tokens is only filled for the board and the report. Nil is unknown.
	Tokens *slp.Tokens `json:"tokens,omitempty"`
}

// A Delivery is how a seat gets its notices.
type Delivery string

// The deliveries.
const (
	Linked Delivery = "link"
	Typed  Delivery = "typed"
)

// ItemView shows an item.
type ItemView struct {
	ID                string       `json:"id"`
	TeamID            string       `json:"teamId"`
	Generation        int          `json:"generation"`
	State             slp.State    `json:"state"`
	Objective         string       `json:"objective"`
	CreatedBy         slp.Actor    `json:"createdBy"`
	CreatedAt         slp.Time     `json:"createdAt"`
	AssignedTo        slp.Actor    `json:"assignedTo"`
	Owner             slp.Optional `json:"owner"`
	ReturnRevision    int          `json:"returnRevision"`
	ReworkGranted     bool         `json:"reworkGranted"`
	Waiting           bool         `json:"waiting,omitempty"`
	Worktree          string       `json:"worktree,omitempty"`
	Blocked           bool         `json:"blocked"`
	AskedBy           slp.Optional `json:"askedBy"`
	AcceptanceOutcome slp.Optional `json:"acceptanceOutcome"`
	AbandonedAt       slp.Time     `json:"abandonedAt"`
	AbandonedBy       slp.Optional `json:"abandonedBy"`
	AbandonmentReason slp.Optional `json:"abandonmentReason"`
}

// NoteView shows a note.
type NoteView struct {
	Actor     slp.Actor    `json:"actor"`
	Body      string       `json:"body"`
	Flag      slp.Optional `json:"flag"`
	CreatedAt slp.Time     `json:"createdAt"`
	// Question is the id of a --blocked note.
	Question int `json:"question,omitempty"`
	// Answers is the one question that a note was for, or slp.NoQuestion. Zero stands for all that were open.
	Answers int `json:"answers,omitempty"`
}

// ReturnView shows a return.
type ReturnView struct {
	Revision  int          `json:"revision"`
	Actor     slp.Actor    `json:"actor"`
	Body      string       `json:"body"`
	Proof     slp.Optional `json:"proof"`
	Blocker   slp.Optional `json:"blocker"`
	Risk      slp.Optional `json:"risk"`
	Check     *CheckView   `json:"check"`
	CreatedAt slp.Time     `json:"createdAt"`
	Worktree  string       `json:"-"`
	*slp.Snapshot
}

// AcceptanceView shows an acceptance.
type AcceptanceView struct {
	Actor     slp.Actor    `json:"actor"`
	Outcome   slp.Flag     `json:"outcome"`
	Reason    slp.Optional `json:"reason"`
	CreatedAt slp.Time     `json:"createdAt"`
	Merge     *slp.Merge   `json:"merge,omitempty"`
}

// Guide ends the reply to an operation.
type Guide struct {
	// Repeated says that the action had already happened, and nothing changed.
	Repeated bool   `json:"repeated,omitempty"`
	Next     string `json:"next,omitempty"`
}

// WorkResult answers work add, note, return and accept.
type WorkResult struct {
	Work ItemView `json:"work"`
	// Answered holds the questions to the human that a note has closed.
	Answered []string `json:"answered,omitempty"`
	// A return from a worktree has a Snapshot, and its acceptance a Merge.
	Snapshot *slp.Snapshot `json:"snapshot,omitempty"`
	Merge    *slp.Merge    `json:"merge,omitempty"`
	// Check is that of a return.
	Check *CheckView `json:"check,omitempty"`
	Guide
}

// ItemRecord is an item in full. It answers work take and status <work-id>.
type ItemRecord struct {
	Work       ItemView        `json:"work"`
	Notes      []NoteView      `json:"notes"`
	Returns    []ReturnView    `json:"returns"`
	Acceptance *AcceptanceView `json:"acceptance"`
	Decisions  []slp.Decision  `json:"decisions"`
	// Worktree is set by the take of an item that has one.
	Worktree *slp.Briefing `json:"worktree,omitempty"`
	// SharedWith is set by the take of a Peer without one, to the Peers with unfinished work in the same folder.
	SharedWith []string `json:"sharedWith,omitempty"`
	// History holds the same four, in the order in which they were written.
	History []Event `json:"-"`
	// Excerpt, if set, is printed in place of the objective and the history.
	Excerpt *string `json:"-"`
	Guide
}

// An Event is one step of an item's history. Besides Entry, exactly one field is set.
type Event struct {
	Entry      int
	Note       *NoteView
	Return     *ReturnView
	Decision   *slp.Decision
	Acceptance *AcceptanceView
}

// StatusResult answers status. Exactly one field is set, and its JSON is that field's.
type StatusResult struct {
	Overview *Status
	Item     *ItemRecord
	Decision *DecisionResult
}

// MarshalJSON writes the field that is set.
func (r StatusResult) MarshalJSON() ([]byte, error) {
	switch {
	case r.Item != nil:
		return json.Marshal(r.Item)
	case r.Decision != nil:
		return json.Marshal(r.Decision)
	}
	return json.Marshal(r.Overview)
}

// DecisionResult answers decide and status <decision-id>.
type DecisionResult struct {
	Decision slp.Decision `json:"decision"`
	Guide
}

// Status answers plain status: at the Hub with Teams, in a seat with the rest.
type Status struct {
	Teams []TeamView `json:"teams,omitzero"`

	Team      *TeamView      `json:"team,omitzero"`
	Role      *RoleView      `json:"role,omitzero"`
	Work      []ItemView     `json:"work,omitzero"`
	Decisions []slp.Decision `json:"decisions,omitzero"`
	// Earlier is what the last generation's Lead was given, and what came of it.
	Earlier []EarlierWork `json:"earlier,omitempty"`
	// More is how many items a brief reply has left out.
	More int `json:"-"`
	Guide
}

// EarlierWork is an item of a generation that has stopped, with the start of its last return.
type EarlierWork struct {
	Work   ItemView     `json:"work"`
	Result slp.Optional `json:"result"`
}

// TeamResult answers team start and team stop, and the waits that follow them.
type TeamResult struct {
	Team TeamView  `json:"team"`
	Work *ItemView `json:"work,omitempty"`
	// Resumed says that a start has ended a pause.
	Resumed bool `json:"resumed,omitempty"`
	// Warnings name what a start has found wrong, and gone on with.
	Warnings []string `json:"warnings,omitempty"`
	// ProgressKey changes with the seats while a wait goes on. The next request sends it back as Seen.
	ProgressKey string `json:"pending,omitempty"`
	Guide
}

// WaitIsOver reports whether the start or stop that was waited for has finished.
func (r TeamResult) WaitIsOver() bool { return r.ProgressKey == "" }

// A Queued notice has not reached its target.
type Queued struct {
	TeamID string    `json:"teamId"`
	Target slp.Actor `json:"target"`
	Line   string    `json:"line"`
	Reason string    `json:"reason"`
}

// Process names a process of Maestro's.
type Process struct {
	State string `json:"state,omitempty"`
	PID   int    `json:"pid"`
}

// Queues answers slp status.
type Queues struct {
	Runtime     *Process `json:"runtime,omitempty"`
	Service     Process  `json:"service"`
	Pending     []Queued `json:"pending"`
	Unreachable []Queued `json:"unreachable"`
}

// Restored answers slp restore with the names of the server's teams.
type Restored struct {
	Teams []string `json:"teams"`
}

// Board answers a watch: one team for the runtime pane, all running teams for maestro board.
type Board struct {
	Teams []BoardTeam `json:"teams"`
	// Stopped holds the teams that have stopped in the last day.
	Stopped []BoardTeam `json:"stopped,omitempty"`
	// Version goes back as the next request's Seen.
	Version string `json:"version"`
}

// BoardTeam is a team with its unfinished and latest DONE items, their objectives shortened.
type BoardTeam struct {
	TeamView
	// Socket is that of the team's Herdr session.
	Socket    string     `json:"socket"`
	Work      []ItemView `json:"work"`
	Held      []Queued   `json:"held"`
	Approvals []Approval `json:"approvals,omitempty"`
}

// Report is a generation's whole record.
type Report struct {
	Team      TeamView       `json:"team"`
	Work      []ItemRecord   `json:"work"`
	Decisions []slp.Decision `json:"decisions"`
	// Diffstat is set for a team with a branch, while the repository has that.
	Diffstat *slp.Diffstat `json:"diffstat,omitempty"`
}

// A LaunchPlan tells a launcher what to become.
type LaunchPlan struct {
	Argv []string          `json:"argv"`
	Env  map[string]string `json:"env"`
	Dir  string            `json:"dir"`
	// Setup, if set, must run in Dir first. The launcher then asks again, with the result.
	Setup string `json:"setup,omitempty"`
	// Retyped says that spare copies of the launcher's line may still be on their way.
	Retyped bool `json:"retyped"`
}

// Health answers doctor.
type Health struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
	// Running names the running teams, and Faults holds what is wrong with the stores.
	Running []string     `json:"running"`
	Faults  []*slp.Error `json:"faults"`
	// Typed says, of each running seat that is typed to, why.
	Typed []string `json:"typed,omitempty"`
	// Gauges are for the benchmarks.
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heapBytes"`
}
