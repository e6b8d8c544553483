package codex

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// Transcripts are named by time and thread, so any from the conversation's day on may be a subagent's.
func (Harness) Transcripts(configDir, conversation string) []string {
	isOwn := func(path string) bool { return strings.HasSuffix(path, "-"+conversation+".jsonl") }
	var paths []string
	for _, day := range slices.Backward(harness.Glob(configDir, "sessions/*/*/*")) {
		found := harness.Glob(day, "rollout-*.jsonl")
		paths = append(paths, found...)
		if slices.ContainsFunc(found, isOwn) {
			return paths
		}
	}
	return nil
}

// Usage implements harness.Transcriber.
func (Harness) Usage(line []byte) harness.Reply {
	if !bytes.Contains(line, []byte(`"token_usage_record"`)) { // far cheaper than decoding
		return harness.Reply{}
	}
	var entry struct {
		Type    string
		Payload struct {
			Session  string `json:"session_id"`
			Response string `json:"response_id"`
			Usage    struct {
				Input      int64 `json:"input_tokens"` // the cached ones too
				Output     int64 `json:"output_tokens"`
				CacheRead  int64 `json:"cached_input_tokens"`
				CacheWrite int64 `json:"cache_write_input_tokens"`
			}
		}
	}
	if err := json.Unmarshal(line, &entry); err != nil {
		return harness.Reply{}
	}
	if entry.Type != "token_usage_record" || entry.Payload.Session == "" {
		return harness.Reply{}
	}
	tokens := slp.Tokens(entry.Payload.Usage)
	tokens.Input -= tokens.CacheRead + tokens.CacheWrite
	return harness.Reply{ID: entry.Payload.Response, Conversation: entry.Payload.Session, Tokens: tokens}
}
