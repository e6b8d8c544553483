// Package api holds what passes between the command and the plugin process: requests, replies,
// and the views in them. Their JSON is public.
package api

import (
	"cmp"
	"unicode/utf8"

	"maestro/runtime/slp"
)

// An Op names a request to the plugin process.
type Op string

// The nine operations.
const (
	OpStart  Op = "team start"
	OpStop   Op = "team stop"
	OpStatus Op = "status"
	OpAdd    Op = "work add"
	OpTake   Op = "work take"
	OpNote   Op = "work note"
	OpReturn Op = "work return"
	OpAccept Op = "work accept"
	OpDecide Op = "decide"
)

// The machinery below them.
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

// A Caller is what a process claims about itself.
type Caller struct {
	Instance string `json:"instance,omitempty"`
	Cwd      string `json:"cwd,omitempty"`
	PaneID   string `json:"paneId,omitempty"`
	Socket   string `json:"socket,omitempty"`
	// Conversations maps a harness to the conversation in which the command runs.
	Conversations map[string]string `json:"conversations,omitempty"`
	// Only a start and a launch send these: the harnesses on PATH, and their folders.
	Harnesses []string          `json:"harnesses,omitempty"`
	Dirs      map[string]string `json:"dirs,omitempty"`
	PID       int               `json:"pid,omitempty"`
}

// A Request is a command line, read. It is safe to send twice.
type Request struct {
	ID     string `json:"id"`
	Op     Op     `json:"op"`
	Caller Caller `json:"caller"`
	// Subject is the project, team, id or teammate that the command names.
	Subject string `json:"subject,omitempty"`
	Text    string `json:"text,omitempty"`
	// Form is how the reply will be printed, and Print has the plugin process do that.
	Form  Form `json:"form,omitempty"`
	Print bool `json:"print,omitempty"`

	To         string    `json:"to,omitempty"`
	Profile    string    `json:"profile,omitempty"`
	Worktree   bool      `json:"worktree,omitempty"`
	Flag       slp.Flag  `json:"flag,omitempty"`
	Proof      string    `json:"proof,omitempty"`
	Blocker    string    `json:"blocker,omitempty"`
	Risk       string    `json:"risk,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	Work       string    `json:"work,omitempty"`
	Replaces   string    `json:"replaces,omitempty"`
	Scope      slp.Scope `json:"scope,omitempty"`
	Emergency  bool      `json:"emergency,omitempty"`
	All        bool      `json:"all,omitempty"`
	Ready      string    `json:"ready,omitempty"`
	Generation int       `json:"generation,omitempty"`

	// A waiting request is answered once its result differs from the one that Seen names.
	// A patient one goes on waiting while a dialog waits for the human.
	Seen    string `json:"seen,omitempty"`
	Patient bool   `json:"patient,omitempty"`
}

// A Form is a way to print a reply.
type Form int

// The forms.
const (
	AsJSON Form = iota
	AsText
	AsColour
)

// Brief reports whether the reply is for reading, so that lists may be cut and texts in them shortened.
func (r *Request) Brief() bool { return r.Form != AsJSON }

// Printed begins a reply that is a command's output. Any other is a Reply, in JSON.
const Printed = ">"

// A Reply carries data or a coded error, since net/rpc flattens errors to strings.
type Reply[T any] struct {
	Data  T          `json:"data,omitempty"`
	Error *slp.Error `json:"error,omitempty"`
	// Waiting holds the notices that wait for the caller's seat.
	Waiting []string `json:"waiting,omitempty"`
}

// Validate refuses a request that is wrong whoever sends it.
func (r *Request) Validate() error {
	if !utf8.ValidString(r.Subject) {
		return slp.Errorf(slp.InvalidArgument, "%q is not valid UTF-8", r.Subject).Hintf("rename it")
	}
	for _, text := range []struct {
		what, text string
		needed     bool
	}{
		{"the text", r.Text, r.Op == OpAdd || r.Op == OpNote || r.Op == OpReturn || r.Op == OpDecide || r.Op == OpTalk},
		{"the reason", r.Reason, r.Op == OpDecide || r.Emergency},
		{"--proof", r.Proof, false}, {"--blocker", r.Blocker, false}, {"--risk", r.Risk, false},
	} {
		if text.needed || text.text != "" {
			if err := slp.CheckText(text.what, text.text); err != nil {
				return err
			}
		}
	}
	return cmp.Or(r.validateFlags(), r.validateNames())
}

func (r *Request) validateFlags() error {
	invalid := func(message string) error {
		return slp.Errorf(slp.InvalidArgument, "%s", message).Hintf("maestro %s --help", r.Op)
	}
	switch {
	case r.Op == OpAccept && r.Flag != slp.Accepted && r.Flag != slp.Cancelled:
		return invalid("--outcome is accepted or cancelled")
	case r.Op != OpAccept && r.Flag != "" && (r.Op != OpNote || r.Flag != slp.Blocked && r.Flag != slp.Rework):
		return invalid("only a note takes a flag, which is --blocked or --rework")
	case r.Scope != "" && r.Scope != slp.ScopeTechnical && r.Scope != slp.ScopeTeam && r.Scope != slp.ScopeOwner && r.Scope != slp.ScopeCrossTeam:
		return invalid("--scope is owner or cross-team")
	case r.Op == OpStatus && r.Subject != "" && (r.All || r.Ready != ""):
		return invalid("--all and --ready do not go with an id")
	case r.Op == OpTalk && len(r.Text) > slp.MaxTalk:
		return slp.Errorf(slp.InvalidArgument, "a word to a teammate is at most 16 KiB").Hintf("maestro work note <id> - <<'EOF'")
	}
	return nil
}

func (r *Request) validateNames() error {
	check := func(id, kinds string, needed bool) (err error) {
		if needed || id != "" {
			_, err = slp.ParseRef(id, kinds)
		}
		return err
	}
	switch r.Op {
	case OpTake, OpNote, OpReturn, OpAccept, OpPeek:
		return check(r.Subject, "w", true)
	case OpStatus:
		return check(r.Subject, "wdh", false)
	case OpDecide:
		return cmp.Or(check(r.Work, "w", false), check(r.Replaces, "dh", false))
	case OpAdd:
		if r.To != "" {
			_, err := slp.ParseAssignee(r.To)
			return err
		}
	}
	return nil
}
