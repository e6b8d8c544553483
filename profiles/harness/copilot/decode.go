package copilot

import (
	"encoding/json"
	"net/http"

	"maestro/profiles/harness/script"
	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// data has the fields of all the events that the extension passes on.
type data struct {
	Aborted    bool   `json:"aborted"`
	StatusCode int    `json:"statusCode"`
	ErrorType  string `json:"errorType"`
	RequestID  string `json:"requestId"`
	// Permission is set if a dialog asks for one.
	Permission json.RawMessage `json:"permissionRequest"`
	usage
	Compaction usage `json:"compactionTokensUsed"`
}

type usage struct {
	// Input includes what was read from the cache, and written to it.
	Input      int64 `json:"inputTokens"`
	Output     int64 `json:"outputTokens"`
	CacheRead  int64 `json:"cacheReadTokens"`
	CacheWrite int64 `json:"cacheWriteTokens"`
}

func (u usage) tokens() slp.Tokens {
	u.Input = max(u.Input-u.CacheRead-u.CacheWrite, 0)
	return slp.Tokens(u)
}

// Decode implements harness.LinkDecoder.
func (Harness) Decode(raw, memory json.RawMessage) ([]link.Event, json.RawMessage, error) {
	return script.Decode(raw, memory, apply)
}

func apply(s *script.Session, kind string, d data) (known bool) {
	switch kind {
	case "assistant.turn_start":
		s.Begin()
	case "assistant.idle":
		s.End(d.Aborted)
		s.Background = true // until the session is idle too
	case "session.idle":
		s.Background = false
	case "model.call_failure", "session.error":
		s.Fail(d.status())
	case "assistant.usage":
		s.Count(d.tokens())
		if s.Running { // a request that was tried again has succeeded
			s.Begin()
		}
	case "session.compaction_start":
		s.Compacting = true
	case "session.compaction_complete":
		s.Compacting = false
		s.Count(d.Compaction.tokens())
	case "dialog.requested":
		s.Open(d.RequestID)
		if d.Permission != nil {
			s.Post(link.Event{Approval: d.approval()})
		}
	case "dialog.completed":
		s.Close(d.RequestID)
	default:
		return false
	}
	return true
}

func (d data) status() int {
	switch d.ErrorType {
	case "authentication":
		return http.StatusUnauthorized
	case "rate_limit", "quota":
		return http.StatusTooManyRequests
	}
	return d.StatusCode
}

func (d data) approval() *link.Approval {
	var asked struct{ Kind, Intention, FullCommandText, ResolvedWorkingDirectory, FileName, Diff string }
	_ = json.Unmarshal(d.Permission, &asked) // any other kind is shown as it is
	approval := &link.Approval{ID: d.RequestID, Kind: link.ToolCall, Subject: asked.Kind, Request: string(d.Permission), Reason: asked.Intention}
	approval.RefuseOnly = true
	switch {
	case asked.FullCommandText != "": // a command that names an address is of the kind "url"
		approval.Kind = link.Command
		approval.Subject = asked.ResolvedWorkingDirectory
		approval.Request = asked.FullCommandText
	case asked.Kind == "write":
		approval.Kind = link.Edit
		approval.Subject = asked.FileName
		approval.Request = asked.Diff
	}
	return approval
}
