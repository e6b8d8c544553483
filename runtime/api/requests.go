// Package api holds what passes between the command and the plugin process: requests, replies,
// and the views in them. The JSON of the replies is public.
//
// A request is one flat JSON object: a Header, and beside it the fields of its operation. Two
// versions meet during an upgrade, since a runtime pane or a board outlives the plugin process.
// So a key keeps its name and its type for good, and a new field takes a new key.
package api

import "maestro/runtime/slp"

// A Request is a command line, read. It is safe to send twice.
type Request interface {
	// Operation names the route that answers the request.
	Operation() Op
	// Validate refuses a request that is wrong whoever sends it.
	Validate() error
	Head() *Header
}

// An Op names a kind of request.
type Op string

// A Header is what every request carries.
type Header struct {
	// ID makes a write happen once, however often it is sent.
	ID     string `json:"id"`
	Op     Op     `json:"op"`
	Caller Caller `json:"caller"`
	// Form is how the reply will be printed, and Print has the plugin process do that.
	Form  Form `json:"form,omitempty"`
	Print bool `json:"print,omitempty"`
	// AwayFromHub says that the caller gave --hub, which the commands in the reply then need too.
	AwayFromHub bool `json:"awayFromHub,omitempty"`
	// EndTurn asks that the seat's turn end if the request succeeds.
	EndTurn bool `json:"endTurn,omitempty"`
}

// Head returns the header of the request that embeds h.
func (h *Header) Head() *Header { return h }

// Validate accepts a request that has no rules of its own.
func (*Header) Validate() error { return nil }

// WantsShortReply reports whether the reply is for reading, so that lists may be cut and texts in them shortened.
func (h *Header) WantsShortReply() bool { return h.Form != AsJSON }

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
	// GitEnv holds the variables that configure git. A start and an apply send it.
	GitEnv []string `json:"gitEnv,omitempty"`
	// NotifyEnv holds those that the notify command needs. A start sends it.
	NotifyEnv []string `json:"notifyEnv,omitempty"`
}

// A Form is a way to print a reply.
type Form int

// The forms.
const (
	AsJSON Form = iota
	AsText
	AsColour
)

// Printed begins a reply that is a command's output. Any other is a Reply, in JSON.
const Printed = ">"

// A Reply carries data or a coded error, since net/rpc flattens errors to strings.
type Reply[T any] struct {
	Data  T          `json:"data,omitempty"`
	Error *slp.Error `json:"error,omitempty"`
	// Waiting holds the notices that wait for the caller's seat.
	Waiting []string `json:"waiting,omitempty"`
}
