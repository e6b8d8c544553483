package api

import "maestro/runtime/slp"

// The requests below the nine operations.
const (
	OpAwaitReady Op = "await ready"
	OpAwaitStop  Op = "await stop"
	OpTalk       Op = "talk"
	OpLaunch     Op = "launch"
	OpLook       Op = "look"
	OpRestore    Op = "restore"
	OpWatch      Op = "watch"
	OpPeek       Op = "peek"
	OpQueues     Op = "queues"
	OpReport     Op = "report"
	OpHealth     Op = "health"
	OpQuit       Op = "quit"
)

// A Wait names a generation. It is answered once the reply would differ from the one that Seen names.
type Wait struct {
	Team       string `json:"subject,omitempty"`
	Generation int    `json:"generation,omitempty"`
	Seen       string `json:"seen,omitempty"`
}

// AwaitReadyRequest follows a start until its seats are ready. A TeamResult answers it.
type AwaitReadyRequest struct {
	Header
	Wait
	// Patient keeps the wait going while a dialog waits for the human.
	Patient bool `json:"patient,omitempty"`
}

func (*AwaitReadyRequest) Operation() Op { return OpAwaitReady }

// AwaitStopRequest follows a stop to its end. A TeamResult answers it.
type AwaitStopRequest struct {
	Header
	Wait
}

func (*AwaitStopRequest) Operation() Op { return OpAwaitStop }

// WatchRequest asks for the Board of one team, or of all if it names none.
type WatchRequest struct {
	Header
	Wait
}

func (*WatchRequest) Operation() Op { return OpWatch }

// TalkRequest says something to a teammate. The slp.Actor who was told answers it.
type TalkRequest struct {
	Header
	To   string `json:"subject"`
	Text string `json:"text"`
}

func (*TalkRequest) Operation() Op { return OpTalk }

func (r *TalkRequest) Validate() error {
	if err := checkName(r.To); err != nil {
		return err
	}
	if err := slp.CheckText("the text", r.Text); err != nil {
		return err
	}
	if len(r.Text) > slp.MaxTalk {
		return slp.Errorf(slp.InvalidArgument, "a word to a teammate is at most 16 KiB").Hintf("maestro work note <id> - <<'EOF'")
	}
	return nil
}

// LaunchRequest claims a launch for a launcher or a runtime pane. A LaunchPlan answers it.
type LaunchRequest struct {
	Header
	Instance string `json:"subject"`
	// Path is the PATH of the pane's shell.
	Path string `json:"text,omitempty"`
	// Missing says that the pane's shell has no such harness.
	Missing bool `json:"missing,omitempty"`
	// Flags are what the person's alias or function adds. FlagsFixed says that it will add them itself.
	Flags      []string `json:"flags,omitempty"`
	FlagsFixed bool     `json:"flagsFixed,omitempty"`
	// FlagsUnknown says that it may add flags or a config folder that could not be seen.
	FlagsUnknown bool `json:"flagsUnknown,omitempty"`
	// Policy is what the harness has said of its managed settings, in its own form.
	Policy []byte `json:"policy,omitempty"`
	// Startup holds the variables that name the person's start-up files for commands.
	Startup map[string]string `json:"startup,omitempty"`
	// Setup is the result of the setup that the last plan asked for.
	Setup *SetupResult `json:"setupResult,omitempty"`
}

// A SetupResult says how a setup ended. Failure is empty if it ended well.
type SetupResult struct {
	Failure string `json:"failure,omitempty"`
}

func (*LaunchRequest) Operation() Op { return OpLaunch }

func (r *LaunchRequest) Validate() error { return checkOptionalText("PATH", r.Path) }

// LookRequest has a loop look again: at Team, or else at the caller's pane, in which Herdr saw Event.
type LookRequest struct {
	Header
	Team  string `json:"subject,omitempty"`
	Event string `json:"text,omitempty"`
}

func (*LookRequest) Operation() Op { return OpLook }

// RestoreRequest is slp restore, for the caller's Herdr server. Restored answers it.
type RestoreRequest struct{ Header }

func (*RestoreRequest) Operation() Op { return OpRestore }

// PeekRequest reads an item for the board. An ItemRecord answers it.
type PeekRequest struct {
	Header
	Item string `json:"subject"`
}

func (*PeekRequest) Operation() Op { return OpPeek }

func (r *PeekRequest) Validate() error { return checkID(r.Item, slp.AnyItem) }

// QueuesRequest is slp status. Queues answers it.
type QueuesRequest struct{ Header }

func (*QueuesRequest) Operation() Op { return OpQueues }

// ReportRequest is report. A Report answers it.
type ReportRequest struct {
	Header
	Team string `json:"subject"`
	// Generation is zero for the latest.
	Generation int `json:"generation,omitempty"`
}

func (*ReportRequest) Operation() Op { return OpReport }

func (r *ReportRequest) Validate() error { return checkName(r.Team) }

// HealthRequest asks for the plugin process's Health.
type HealthRequest struct {
	Header
	// Thorough has every store read through.
	Thorough bool `json:"all,omitempty"`
}

func (*HealthRequest) Operation() Op { return OpHealth }

// QuitRequest ends the plugin process. A Process answers it.
type QuitRequest struct{ Header }

func (*QuitRequest) Operation() Op { return OpQuit }
