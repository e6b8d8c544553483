package opencode

import (
	"encoding/json"
	"net/http"
	"strings"

	"maestro/profiles/harness/script"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// data has the fields of all the events that tui.js passes on.
type data struct {
	SessionID string `json:"sessionID"`
	Error     struct {
		Type   string `json:"type"`
		Status int    `json:"status"`
	} `json:"error"`
	Tokens struct {
		Input, Output, Reasoning int64
		Cache                    struct{ Read, Write int64 }
	} `json:"tokens"`
	// Running says that a session other than the seat's is in a turn.
	Running bool `json:"running"`

	// Of a dialog.
	ID        string `json:"id"`
	RequestID string `json:"requestID"`
	Form      struct {
		ID string `json:"id"`
	} `json:"form"`
	Action    string   `json:"action"`
	Resources []string `json:"resources"`
	// Input is that of the tool call that asks, and Directory where it runs.
	Input     json.RawMessage `json:"input"`
	Directory string          `json:"directory"`
}

// Decode implements harness.LinkDecoder.
func (Harness) Decode(raw, memory json.RawMessage) ([]link.Event, json.RawMessage, error) {
	return script.Decode(raw, memory, apply)
}

func apply(s *script.Session, kind string, d data) (known bool) {
	switch kind {
	case "session.execution.started":
		s.Run()
	case "session.step.started":
		s.Begin()
	case "session.execution.succeeded":
		s.End(false)
	case "session.execution.interrupted":
		s.End(true)
	case "session.execution.failed":
		s.Fail(d.status())
		s.End(false)
	case "session.retry.scheduled":
		s.Fail(d.status())
	case "background":
		s.Background = d.Running
	case "session.usage.updated":
		t := d.Tokens
		sum := slp.Tokens{Input: t.Input, Output: t.Output + t.Reasoning, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write}
		s.Post(link.Event{Usage: &link.Usage{Conversation: d.SessionID, Tokens: sum, Total: true}})
	case "permission.asked":
		s.Open(d.ID)
		s.Post(link.Event{Approval: d.approval()})
	case "permission.replied":
		s.Close(d.RequestID)
	case "form.created":
		s.Open(d.Form.ID)
	case "form.replied", "form.cancelled":
		s.Close(d.ID)
	default:
		return false
	}
	return true
}

func (d data) status() int {
	if d.Error.Type == "provider.auth" { // also with no key at all, and so no request
		return http.StatusUnauthorized
	}
	return d.Error.Status
}

func (d data) approval() *link.Approval {
	var shell struct{ Command, Workdir string }
	_ = json.Unmarshal(d.Input, &shell) // any other tool's input is shown as it is
	resources := strings.Join(d.Resources, "\n")
	switch {
	case d.Action == "shell" && shell.Command != "":
		folder := d.Directory
		if shell.Workdir != "" {
			folder = shell.Workdir
		}
		return &link.Approval{ID: d.ID, Kind: link.Command, Subject: folder, Request: shell.Command}
	case d.Action == "edit":
		return &link.Approval{ID: d.ID, Kind: link.Edit, Subject: resources, Request: string(d.Input)}
	}
	return &link.Approval{ID: d.ID, Kind: link.ToolCall, Subject: d.Action, Request: strings.TrimSpace(resources + "\n" + string(d.Input))}
}
