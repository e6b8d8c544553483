package harness

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"maestro/scripts/rig/model"
)

// A conversation is kept where the real harness keeps it, with usage in the real shape. The
// steps, which only the fake reads back, are in a shape of its own.
type conversation struct {
	harness, id, path string
	steps             []model.Step
}

type entry struct {
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Message   object      `json:"message,omitempty"`
	Payload   object      `json:"payload,omitempty"`
	Step      *model.Step `json:"fakeStep,omitempty"`
}

func newConversation(harness, cwd string) *conversation {
	b := make([]byte, 16)
	_, _ = rand.Read(b)
	id := fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	return &conversation{harness: harness, id: id, path: transcriptPath(harness, cwd, time.Now().Format("2006/01/02/rollout-2006-01-02T15-04-05"), id)}
}

func transcriptPath(harness, cwd, date, id string) string {
	if harness == "codex" {
		return filepath.Join(configDir(harness), "sessions", date+"-"+id+".jsonl")
	}
	return filepath.Join(configDir(harness), "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(cwd, "-"), id+".jsonl")
}

func resumeConversation(harness, cwd, id string) (*conversation, error) {
	paths, _ := filepath.Glob(transcriptPath(harness, cwd, "*/*/*/rollout-*", id))
	if len(paths) == 0 {
		return nil, fmt.Errorf("no conversation found with session ID %s", id)
	}
	c := &conversation{harness: harness, id: id, path: paths[0]}
	for line := range strings.Lines(read(c.path)) {
		var e entry
		if json.Unmarshal([]byte(line), &e) == nil {
			c.apply(e)
		}
	}
	return c, nil
}

func (c *conversation) apply(e entry) {
	if e.Type == "compacted" {
		c.steps = nil
	}
	if e.Step != nil {
		c.steps = append(c.steps, *e.Step)
	}
}

func (c *conversation) write(e entry) error {
	e.Timestamp = time.Now().UTC()
	c.apply(e)
	line, _ := json.Marshal(e)
	return appendTo(c.path, string(line))
}

func (c *conversation) add(step model.Step) error { return c.write(entry{Type: "step", Step: &step}) }

func (c *conversation) compact() error {
	return c.write(entry{Type: "compacted", Step: &model.Step{Said: "A summary."}})
}

func (c *conversation) count(u model.Usage) error {
	if c.harness == "claude" {
		return c.write(entry{Type: "assistant", Message: object{"id": "msg_" + rand.Text(), "role": "assistant", "model": "fake", "usage": u.Claude()}})
	}
	return c.write(entry{Type: "token_usage_record", Payload: object{
		"session_id": c.id, "thread_id": c.id, "response_id": "resp_" + rand.Text(), "usage": object{
			"input_tokens": u.Total() - u.Output, "cached_input_tokens": u.CacheRead, "output_tokens": u.Output, "total_tokens": u.Total(),
		},
	}})
}
