package slp

// The types here are the data of replies. Their JSON is public.

// The states of a team.
const (
	Running = "RUNNING"
	Stopped = "STOPPED"
)

// TeamView shows a generation.
type TeamView struct {
	TeamID             string     `json:"teamId"`
	Generation         int        `json:"generation"`
	State              string     `json:"state"`
	Stopping           bool       `json:"stopping"`
	ProjectPath        string     `json:"projectPath"`
	Objective          string     `json:"objective"`
	WorkspaceID        Optional   `json:"workspaceId"`
	PackVersion        string     `json:"packVersion"`
	PackDigest         string     `json:"packDigest"`
	RuntimePane        string     `json:"runtimePane"`
	RuntimePaneID      Optional   `json:"runtimePaneId"`
	WorkCounts         Counts     `json:"workCounts"`
	AbandonedWorkCount int        `json:"abandonedWorkCount"`
	Roles              []RoleView `json:"roles"`
	NeedsHuman         []Need     `json:"needsHuman"`
	StartedAt          Time       `json:"startedAt"`
	StoppedAt          Time       `json:"stoppedAt"`
	StoppedBy          Optional   `json:"stoppedBy"`
	StopReason         Optional   `json:"stopReason"`
	Emergency          bool       `json:"emergency"`
	KeptWork           []string   `json:"keptWork,omitempty"`
	UnreadNotes        []string   `json:"unreadNotes,omitempty"`
}

// RoleView shows a seat.
type RoleView struct {
	Name      Actor     `json:"name"`
	Role      Role      `json:"role"`
	Profile   string    `json:"profile"`
	Harness   string    `json:"harness"`
	AgentName string    `json:"agentName"`
	PaneID    Optional  `json:"paneId"`
	State     SeatState `json:"state"`
	// Activity is what a ready seat is doing. Since is when that, or else the state, began.
	Activity Activity `json:"activity,omitempty"`
	Since    Time     `json:"since"`
	Holds    Optional `json:"holds"`
	Worktree string   `json:"worktree,omitempty"`
	// Tokens is only filled for the board and the report. Nil is unknown.
	Tokens *Tokens `json:"tokens,omitempty"`
}

// An Activity is what Herdr and the screen say that an agent is doing.
type Activity string

// The activities. Background is an agent whose turn has ended with a command still running.
const (
	Unknown    Activity = "unknown"
	Resting    Activity = "idle"
	Working    Activity = "working"
	Background Activity = "background"
	InDialog   Activity = "dialog"
)

// A Need is something that only the human can resolve.
type Need struct {
	Seat   Actor    `json:"seat"`
	WorkID Optional `json:"workId"`
	Reason string   `json:"reason"`
	PaneID Optional `json:"paneId"`
	// Command resolves it, if one does. Otherwise the pane is the place to go.
	Command Optional `json:"command"`
	// LastLines is what the pane shows now. It is never stored.
	LastLines []string `json:"lastLines,omitempty"`
}

// ItemView shows an item.
type ItemView struct {
	ID                string   `json:"id"`
	TeamID            string   `json:"teamId"`
	Generation        int      `json:"generation"`
	State             State    `json:"state"`
	Objective         string   `json:"objective"`
	CreatedBy         Actor    `json:"createdBy"`
	CreatedAt         Time     `json:"createdAt"`
	AssignedTo        Actor    `json:"assignedTo"`
	Owner             Optional `json:"owner"`
	ReturnRevision    int      `json:"returnRevision"`
	ReworkGranted     bool     `json:"reworkGranted"`
	Blocked           bool     `json:"blocked"`
	AskedBy           Optional `json:"askedBy"`
	AcceptanceOutcome Optional `json:"acceptanceOutcome"`
	AbandonedAt       Time     `json:"abandonedAt"`
	AbandonedBy       Optional `json:"abandonedBy"`
	AbandonmentReason Optional `json:"abandonmentReason"`
}

// NoteView shows a note.
type NoteView struct {
	Actor     Actor    `json:"actor"`
	Body      string   `json:"body"`
	Flag      Optional `json:"flag"`
	CreatedAt Time     `json:"createdAt"`
}

// ReturnView shows a return.
type ReturnView struct {
	Revision  int      `json:"revision"`
	Actor     Actor    `json:"actor"`
	Body      string   `json:"body"`
	Proof     Optional `json:"proof"`
	Blocker   Optional `json:"blocker"`
	Risk      Optional `json:"risk"`
	CreatedAt Time     `json:"createdAt"`
	*Snapshot
}

// AcceptanceView shows an acceptance.
type AcceptanceView struct {
	Actor     Actor    `json:"actor"`
	Outcome   Flag     `json:"outcome"`
	Reason    Optional `json:"reason"`
	CreatedAt Time     `json:"createdAt"`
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
	Guide
}

// ItemRecord is an item in full. It answers work take and status <work-id>.
type ItemRecord struct {
	Work       ItemView        `json:"work"`
	Notes      []NoteView      `json:"notes"`
	Returns    []ReturnView    `json:"returns"`
	Acceptance *AcceptanceView `json:"acceptance"`
	Decisions  []Decision      `json:"decisions"`
	Guide
}

// DecisionResult answers decide and status <decision-id>.
type DecisionResult struct {
	Decision Decision `json:"decision"`
	Guide
}

// Status answers plain status: at the Hub with Teams, in a seat with the rest.
type Status struct {
	Teams []TeamView `json:"teams,omitzero"`

	Team      *TeamView  `json:"team,omitzero"`
	Role      *RoleView  `json:"role,omitzero"`
	Work      []ItemView `json:"work,omitzero"`
	Decisions []Decision `json:"decisions,omitzero"`
	// More is how many items a brief reply has left out.
	More int `json:"-"`
	Guide
}

// TeamResult answers team start and team stop, and the waits that follow them.
type TeamResult struct {
	Team TeamView  `json:"team"`
	Work *ItemView `json:"work,omitempty"`
	// Pending is set while a wait goes on. The next request sends it back as Seen.
	Pending string `json:"pending,omitempty"`
	Guide
}

// A Queued notice has not reached its target.
type Queued struct {
	TeamID string `json:"teamId"`
	Target Actor  `json:"target"`
	Line   string `json:"line"`
	Reason string `json:"reason"`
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
	// Version goes back as the next request's Seen.
	Version string `json:"version"`
}

// BoardTeam is a team with its unfinished and latest DONE items, their objectives shortened.
type BoardTeam struct {
	TeamView
	// Socket is that of the team's Herdr session.
	Socket string     `json:"socket"`
	Work   []ItemView `json:"work"`
	Held   []Queued   `json:"held"`
}

// Report is a generation's whole record.
type Report struct {
	Team      TeamView     `json:"team"`
	Work      []ItemRecord `json:"work"`
	Decisions []Decision   `json:"decisions"`
}

// A LaunchPlan tells a launcher what to become.
type LaunchPlan struct {
	Argv []string          `json:"argv"`
	Env  map[string]string `json:"env"`
	Dir  string            `json:"dir"`
	// Retyped says that spare copies of the launcher's line may still be on their way.
	Retyped bool `json:"retyped"`
}

// Health answers doctor.
type Health struct {
	PID     int    `json:"pid"`
	Version string `json:"version"`
	// Running names the running teams, and Faults holds what is wrong with the stores.
	Running []string `json:"running"`
	Faults  []*Error `json:"faults"`
	// Gauges are for the benchmarks.
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heapBytes"`
}
