package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

var (
	claudeQueued = regexp.MustCompile(`(?s)The user sent a new message while you were working:\n(.*?)\n\n(?:IMPORTANT|This is how)`)
	claudePasted = regexp.MustCompile(`</?pasted_content[^>]*>\n?`)
	claudeAside  = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>`)
	claudeLocal  = regexp.MustCompile(`^<(local-command|command-name|command-message|bash-|task-notification)`)
)

// EndedByLink is what Claude's mod says in the model's place, when it ends a turn with no request.
const EndedByLink = "Waiting for a notice."

func readClaude(r *Request, header http.Header) error {
	var body struct {
		Model    string
		System   content
		Tools    []struct{ Name string }
		Config   struct{ Effort string } `json:"output_config"`
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	r.Harness, r.Session = "claude", header.Get("X-Claude-Code-Session-Id")
	if agent := header.Get("X-Claude-Code-Agent-Id"); agent != "" {
		r.Session += "/" + agent
	}
	r.Model, r.Effort, r.Instructions = body.Model, body.Config.Effort, body.System.text()
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	for _, message := range body.Messages {
		for _, b := range message.Content {
			r.readClaudeBlock(message.Role, b)
			r.Fresh += b.Text + b.Content.text() + "\n"
		}
		if message.Role == "assistant" && message.Content.text() != EndedByLink {
			r.Fresh = ""
		}
	}
	r.Compaction = strings.Contains(r.Prompt(), "create a detailed summary of")
	r.Side = len(r.Tools) == 0 || r.Compaction
	return nil
}

func (r *Request) readClaudeBlock(role string, b block) {
	text := strings.TrimSpace(claudeAside.ReplaceAllString(b.Text, ""))
	switch {
	case b.Type == "tool_use":
		r.Steps = append(r.Steps, Step{Command: b.Input.Command})
	case b.Type == "tool_result":
		b.Text = b.Content.text()
		output, exit := claudeAside.ReplaceAllString(b.Text, ""), 0
		if b.IsError {
			exit = 1
			if _, err := fmt.Sscanf(output, "Exit code %d", &exit); err == nil {
				_, output, _ = strings.Cut(output, "\n")
			}
		}
		r.finish(output, exit)
	case role == "assistant" && text == EndedByLink: // the model has not ended this turn
	case role == "system" || text == "":
		r.Instructions += "\n" + b.Text
	case role == "assistant" || strings.HasPrefix(text, "This session is being continued"):
		r.Steps = append(r.Steps, Step{Said: text})
	case !claudeLocal.MatchString(text) && !claudeQueued.MatchString(text):
		r.claudePrompt(text)
	}
	for _, queued := range claudeQueued.FindAllStringSubmatch(b.Text, -1) {
		r.claudePrompt(queued[1])
	}
}

func (r *Request) claudePrompt(text string) {
	r.Steps = append(r.Steps, Step{Prompt: strings.TrimSpace(claudePasted.ReplaceAllString(text, ""))})
}

func writeClaude(w http.ResponseWriter, id int, r *Request, reply Reply) {
	calls := reply.Calls
	if reply.Command != "" {
		input := object{"command": reply.Command}
		if reply.Background {
			input["run_in_background"] = true
		}
		calls = []Call{{"Bash", input}}
	}
	event(w, "message_start", object{"message": object{
		"id": fmt.Sprint("msg_", id), "type": "message", "role": "assistant", "model": r.Model, "content": []any{},
		"usage": reply.Usage.Claude(),
	}})
	stop := "tool_use"
	for i, call := range calls {
		start := object{"type": "tool_use", "id": fmt.Sprint("toolu_", id, "_", i), "name": call.Tool, "input": object{}}
		writeClaudeBlock(w, i, start, object{"type": "input_json_delta", "partial_json": encode(call.Input)})
	}
	if len(calls) == 0 {
		stop = "end_turn"
		writeClaudeBlock(w, 0, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	event(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": reply.Usage.Claude()})
	event(w, "message_stop", object{})
}

func writeClaudeBlock(w http.ResponseWriter, index int, start, delta object) {
	event(w, "content_block_start", object{"index": index, "content_block": start})
	event(w, "content_block_delta", object{"index": index, "delta": delta})
	event(w, "content_block_stop", object{"index": index})
}

// Claude returns the usage as Claude's wire and transcripts have it.
func (u Usage) Claude() map[string]int {
	return map[string]int{
		"input_tokens": u.Input, "cache_creation_input_tokens": u.CacheWrite,
		"cache_read_input_tokens": u.CacheRead, "output_tokens": u.Output,
	}
}
