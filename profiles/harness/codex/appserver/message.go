// Package appserver links Codex through its app-server, which speaks JSON-RPC.
//
// In a seat's pane, one process owns everything (wrapper.go):
//
//	TUI ── WebSocket ── relay ── standard input and output ── app-server
//	                      │
//	               guard, session ── link ── plugin process
//
// The relay passes messages on. The guard keeps each thread in the sandbox of an unlinked launch.
// The session turns what passes into the link's events, and the link's orders into requests.
// A Hub Codex has only a session, on a connection to the daemon that it shares (join.go).
package appserver

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"maestro/runtime/link"
)

type object = map[string]any

// A message is a request, a notification or a reply.
type message struct {
	ID     json.RawMessage `json:"id,omitempty"`
	Method string          `json:"method,omitempty"`
	Params json.RawMessage `json:"params,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Message string `json:"message"`
}

func parseMessage(data []byte) (message, error) {
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		return message{}, err
	}
	if m.Method == "" && m.ID == nil {
		return message{}, errors.New("a message with neither a method nor an id")
	}
	return m, nil
}

func (m message) isReply() bool { return m.Method == "" }

func (m message) isRequest() bool { return m.Method != "" && m.ID != nil }

// decodeResult reads a reply's result, or returns its error.
func (m message) decodeResult(result any) error {
	if m.Error != nil {
		return fmt.Errorf("the app-server says: %s", m.Error.Message)
	}
	return json.Unmarshal(m.Result, result)
}

// encode is for values that always have a JSON form.
func encode(v any) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

// A threadInfo describes one conversation, or one subagent's part of it.
type threadInfo struct {
	ID        string
	Parent    string `json:"parentThreadId"`
	Ephemeral bool
	Cwd       string
	Status    threadStatus
}

// isConversation is false for a subagent, and for a side job such as making a title.
func (t threadInfo) isConversation() bool { return t.Parent == "" && !t.Ephemeral }

type threadStatus struct {
	Type string
	// Flags say what an active thread waits for in the pane.
	Flags []string `json:"activeFlags"`
}

// A notification holds the parameters of every notification that a session reads.
type notification struct {
	ThreadID   string
	Status     threadStatus
	Turn       turn
	Item       item
	RequestID  json.RawMessage
	TokenUsage struct{ Total, Last tokenCount }
	RateLimits struct{ Primary, Secondary limitWindow }
	AuthMode   string
}

type turn struct {
	ID     string
	Status string
	Error  struct {
		Info json.RawMessage `json:"codexErrorInfo"`
	}
}

// An item is one step of a turn.
type item struct {
	ID   string
	Type string
	// ClientID is the id that the sender gave a user's message.
	ClientID string
	// ProcessID is set once a command runs.
	ProcessID string
	Changes   []fileChange
	// Codex has two kinds of subagent, each named in its own way.
	AgentThreadID     string
	ReceiverThreadIDs []string
}

type fileChange struct {
	Path string
	Diff string
	Kind struct {
		Type     string
		MovePath string `json:"move_path"`
	}
}

type tokenCount struct {
	Input      int64 `json:"inputTokens"` // the cached ones too
	Output     int64 `json:"outputTokens"`
	CacheRead  int64 `json:"cachedInputTokens"`
	CacheWrite int64 `json:"cacheWriteInputTokens"`
}

type limitWindow struct {
	UsedPercent float64
	ResetsAt    int64
}

// activityOf reads a turn's error, which is a name, or a name with an HTTP status. It returns ""
// for one that leaves the seat able to work.
func activityOf(info json.RawMessage) link.Activity {
	var name string
	_ = json.Unmarshal(info, &name)
	switch name {
	case "usageLimitExceeded", "rateLimitExceeded",
		"apiKeySpendLimitExceeded", "projectSpendLimitExceeded", "organizationSpendLimitExceeded":
		return link.Limited
	case "unauthorized":
		return link.LoggedOut
	}
	var failures map[string]struct{ HTTPStatusCode int }
	_ = json.Unmarshal(info, &failures)
	for _, failure := range failures {
		switch failure.HTTPStatusCode {
		case http.StatusTooManyRequests:
			return link.Limited
		case http.StatusUnauthorized:
			return link.LoggedOut
		}
	}
	return ""
}
