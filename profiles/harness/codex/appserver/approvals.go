package appserver

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"maestro/runtime/link"
	"maestro/runtime/slp"
)

// An approval is a request of the server's that the pane shows too. The first answer wins.
type approval struct {
	requestID     json.RawMessage
	thread        *thread
	allow, refuse object
}

// approvalParams holds the parameters of every kind of approval.
type approvalParams struct {
	ThreadID, ItemID, Reason string

	Command, Cwd           string
	NetworkApprovalContext *struct{ Host, Protocol string }
	AdditionalPermissions  object

	GrantRoot string

	Permissions object

	ServerName, Message string
	Meta                struct {
		Kind      string          `json:"codex_approval_kind"`
		Arguments json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
}

// openApproval posts a request that can be shown whole. Any other is left to the pane.
func (s *session) openApproval(m message) {
	var p approvalParams
	if err := json.Unmarshal(m.Params, &p); err != nil {
		return
	}
	t := s.own(p.ThreadID)
	if t == nil {
		return
	}
	const longestLabel = 1000
	shown := link.Approval{ID: rand.Text(), Reason: slp.Shorten(p.Reason, longestLabel)}
	open := approval{requestID: m.ID, thread: t, allow: object{"decision": "accept"}, refuse: object{"decision": "decline"}}
	switch m.Method {
	case "item/commandExecution/requestApproval":
		shown.Kind = link.Command
		shown.Subject = p.Cwd
		shown.Request = p.describeCommand()
	case "item/fileChange/requestApproval":
		shown.Kind = link.Edit
		shown.Subject, shown.Request = p.describeEdit(t.edits[p.ItemID])
	case "item/permissions/requestApproval":
		shown.Kind = link.ToolCall
		shown.Subject = "request_permissions"
		shown.Request = string(encode(p.Permissions))
		open.allow = object{"permissions": p.Permissions, "scope": "turn"}
		open.refuse = object{"permissions": object{}, "scope": "turn"}
	case "mcpServer/elicitation/request":
		if p.Meta.Kind != "mcp_tool_call" { // a form, which needs more than a yes
			return
		}
		shown.Kind = link.ToolCall
		shown.Subject = p.ServerName
		shown.Request = p.Message + "\n" + string(p.Meta.Arguments)
		open.allow = object{"action": "accept"}
		open.refuse = object{"action": "decline"}
	}
	if shown.Request == "" {
		return
	}
	shown.Subject = slp.Shorten(shown.Subject, longestLabel)
	s.approvals[shown.ID] = open
	s.post(link.Event{Approval: &shown})
}

func (p approvalParams) describeCommand() string {
	text := p.Command
	if network := p.NetworkApprovalContext; network != nil {
		text += fmt.Sprintf("\nwith %s access to %s", network.Protocol, network.Host)
	}
	if p.AdditionalPermissions != nil {
		text += fmt.Sprintf("\nwith the permissions %s", encode(p.AdditionalPermissions))
	}
	return strings.TrimPrefix(text, "\n")
}

// describeEdit puts together an edit, whose changes came before its request.
func (p approvalParams) describeEdit(changes []fileChange) (files, edit string) {
	var paths []string
	var text strings.Builder
	for _, change := range changes {
		paths = append(paths, change.Path)
		text.WriteString(change.Kind.Type + " " + change.Path)
		if change.Kind.MovePath != "" {
			text.WriteString(", and move it to " + change.Kind.MovePath)
		}
		text.WriteString("\n" + strings.TrimSuffix(change.Diff, "\n") + "\n")
	}
	if p.GrantRoot != "" && len(changes) > 0 {
		text.WriteString("and write below " + p.GrantRoot + " from now on\n")
	}
	return strings.Join(paths, ", "), text.String()
}

func (s *session) answerApproval(answer link.Answer) {
	open, found := s.approvals[answer.Approval]
	server := s.server
	switch {
	case !found:
	case answer.Allow:
		server.answer(open.requestID, open.allow)
	case answer.Message == "":
		server.answer(open.requestID, open.refuse)
	default:
		// A refusal has no room for words. They go first, so that the model's next request has both.
		params := object{"threadId": open.thread.id, "expectedTurnId": open.thread.turn, "input": textInput(answer.Message)}
		server.request("turn/steer", params, func(message) { server.answer(open.requestID, open.refuse) })
	}
}

func (s *session) requestResolved(_ *thread, n notification) {
	s.closeApprovals(func(a approval) bool { return bytes.Equal(a.requestID, n.RequestID) })
}

func (s *session) closeApprovals(matches func(approval) bool) {
	for id, open := range s.approvals {
		if matches(open) {
			delete(s.approvals, id)
			s.post(link.Event{Closed: id})
		}
	}
}
