package claude

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"time"

	"maestro/profiles/harness/linkclient"
	"maestro/runtime/link"
)

// postPatience is how long a hook waits for a plugin process that is restarting.
const postPatience = 30 * time.Second

// hookInput is what Claude gives a settings hook.
type hookInput struct {
	Event      string            `json:"hook_event_name"`
	Cwd        string            `json:"cwd"`
	Agent      string            `json:"agent_id"`
	Error      string            `json:"error"`
	Background []json.RawMessage `json:"background_tasks"`
	Tool       string            `json:"tool_name"`
	ToolInput  json.RawMessage   `json:"tool_input"`
}

// Hook implements harness.Hooker.
func (Harness) Hook(ctx context.Context, client *linkclient.Client, stdin io.Reader, stdout io.Writer) error {
	var input hookInput
	if err := json.NewDecoder(stdin).Decode(&input); err != nil {
		return err
	}
	if input.Event == "PermissionRequest" {
		return ask(ctx, client, input.approval(), stdout)
	}
	if input.Agent != "" {
		return nil // a subagent's turn has ended, and not the seat's
	}
	raw, err := json.Marshal(rawEvent{Event: input.Event, Error: input.Error, Background: len(input.Background) > 0})
	if err != nil {
		return err
	}
	return post(ctx, client, link.Event{Raw: raw})
}

func post(ctx context.Context, client *linkclient.Client, event link.Event) error {
	ctx, cancel := context.WithTimeout(ctx, postPatience)
	defer cancel()
	return client.Post(ctx, event)
}

// ask waits while Claude's own dialog is up. Whichever is answered first counts, and a hook that
// prints nothing leaves it to the dialog.
func ask(ctx context.Context, client *linkclient.Client, approval link.Approval, stdout io.Writer) error {
	if err := post(ctx, client, link.Event{Approval: &approval}); err != nil {
		return err
	}
	answer, err := client.Await(ctx, approval.ID)
	if answer == nil {
		return err
	}
	decision := object{"behavior": "deny", "message": answer.Message}
	if answer.Allow {
		decision = object{"behavior": "allow"}
	}
	output := object{"hookSpecificOutput": object{"hookEventName": "PermissionRequest", "decision": decision}}
	if err := json.NewEncoder(stdout).Encode(output); err != nil {
		return err
	}
	return post(ctx, client, link.Event{Closed: approval.ID})
}

// approval shows a plain command as it is, and anything else with all of its arguments.
func (input hookInput) approval() link.Approval {
	var arguments struct {
		Command     string `json:"command"`
		Description string `json:"description"`
		Unsandboxed bool   `json:"dangerouslyDisableSandbox"`
		File        string `json:"file_path"`
	}
	_ = json.Unmarshal(input.ToolInput, &arguments) // another tool may use these names for anything
	var whole bytes.Buffer
	_ = json.Indent(&whole, input.ToolInput, "", "  ")
	approval := link.Approval{ID: rand.Text(), Kind: link.ToolCall, Subject: input.Tool, Request: whole.String()}
	switch input.Tool {
	case "Bash":
		approval.Kind = link.Command
		approval.Subject = input.Cwd
		approval.Request = arguments.Command
		approval.Reason = arguments.Description
		if arguments.Unsandboxed {
			approval.Reason = "To run outside the sandbox. " + approval.Reason
		}
	case "Edit", "Write":
		approval.Kind = link.Edit
		approval.Subject = arguments.File
	}
	return approval
}
