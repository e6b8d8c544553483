package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

var (
	codexExit    = regexp.MustCompile(`(?m)^Process exited with code (\d+)`)
	codexContext = regexp.MustCompile(`^(<[a-z_]+>|# AGENTS\.md instructions)`)
)

type codexTool struct {
	Name  string
	Tools []codexTool
}

func readCodex(r *Request, header http.Header) error {
	var body struct {
		Model, Instructions string
		Reasoning           struct{ Effort string }
		Text                struct{ Format json.RawMessage }
		Tools               []codexTool
		Input               []struct {
			Type, Role, Arguments string
			Content, Output       content
			Tools                 []codexTool
		}
	}
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	r.Harness, r.Session = "codex", header.Get("Thread-Id")
	r.Model, r.Effort, r.Instructions = body.Model, body.Reasoning.Effort, body.Instructions
	r.Compaction = strings.Contains(header.Get("X-Codex-Turn-Metadata"), `"request_kind":"compaction"`)
	r.Side = body.Text.Format != nil || r.Compaction
	r.addCodexTools(body.Tools)
	for _, item := range body.Input {
		r.addCodexTools(item.Tools)
		r.Fresh += item.Content.text() + item.Output.text() + "\n"
		if item.Type == "function_call" || item.Role == "assistant" {
			r.Fresh = ""
		}
		switch item.Type {
		case "function_call":
			var arguments struct{ Cmd string }
			if err := json.Unmarshal([]byte(item.Arguments), &arguments); err != nil {
				return err
			}
			r.Steps = append(r.Steps, Step{Command: arguments.Cmd})
		case "function_call_output":
			r.finish(codexResult(item.Output.text()))
		case "message":
			for _, b := range item.Content {
				r.readCodexText(item.Role, strings.TrimSpace(b.Text))
			}
		}
	}
	return nil
}

func (r *Request) addCodexTools(tools []codexTool) {
	for _, tool := range tools {
		r.Tools = append(r.Tools, tool.Name)
		r.addCodexTools(tool.Tools)
	}
}

func (r *Request) readCodexText(role, text string) {
	switch {
	case role == "assistant" || strings.HasPrefix(text, "Another language model started"):
		r.Steps = append(r.Steps, Step{Said: text})
	case role == "user" && !codexContext.MatchString(text):
		r.Steps = append(r.Steps, Step{Prompt: text})
	default:
		r.Instructions += "\n" + text
	}
}

func codexResult(text string) (output string, exit int) {
	head, output, ran := strings.Cut(text, "\nOutput:\n")
	if !ran {
		return text, 1
	}
	if m := codexExit.FindStringSubmatch(head); m != nil {
		exit, _ = strconv.Atoi(m[1])
	}
	return output, exit
}

func writeCodex(w http.ResponseWriter, id int, _ *Request, reply Reply) {
	item := object{
		"type": "message", "role": "assistant", "id": fmt.Sprint("msg_", id),
		"content": []object{{"type": "output_text", "text": reply.Text}},
	}
	if reply.Command != "" {
		// Codex returns from a command that outlasts yield_time_ms and leaves it running.
		arguments := object{"cmd": reply.Command, "yield_time_ms": 30_000}
		if reply.Background {
			arguments["yield_time_ms"] = 250
		}
		if reply.Approval {
			arguments["sandbox_permissions"], arguments["justification"] = "require_escalated", "The script asks."
		}
		item = object{"type": "function_call", "call_id": fmt.Sprint("call_", id), "name": "exec_command", "arguments": encode(arguments)}
	}
	if reply.Subagent != "" {
		arguments := object{"task_name": fmt.Sprint("task_", id), "message": reply.Subagent, "fork_turns": "none"}
		item = object{"type": "function_call", "call_id": fmt.Sprint("call_", id), "namespace": "collaboration", "name": "spawn_agent", "arguments": encode(arguments)}
	}
	response, u := fmt.Sprint("resp_", id), reply.Usage
	event(w, "response.created", object{"response": object{"id": response}})
	event(w, "response.output_item.done", object{"item": item})
	event(w, "response.completed", object{"response": object{"id": response, "usage": object{
		"input_tokens": u.Total() - u.Output, "input_tokens_details": object{"cached_tokens": u.CacheRead},
		"output_tokens": u.Output, "total_tokens": u.Total(),
	}}})
}
