package claude

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// Transcripts implements harness.Transcriber.
func (Harness) Transcripts(configDir, conversation string) []string {
	var paths []string
	// A home may hold hundreds of projects, so none of their folders is listed.
	for _, project := range harness.Glob(configDir, "projects/*") {
		own := filepath.Join(project, conversation+".jsonl")
		if _, err := os.Stat(own); err != nil {
			continue
		}
		paths = append(paths, own)
		subagents := filepath.Join(project, conversation, "subagents")
		_ = filepath.WalkDir(subagents, func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, ".jsonl") {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

// usage is what one request cost, in the model API's words.
type usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

// Usage implements harness.Transcriber.
func (Harness) Usage(line []byte) harness.Reply {
	if bytes.Contains(line, []byte(`"compact_boundary"`)) {
		if reply := compaction(line); reply.ID != "" {
			return reply
		}
	}
	if !bytes.Contains(line, []byte(`"usage"`)) { // far cheaper than decoding
		return harness.Reply{}
	}
	var entry struct {
		Type    string
		Message struct {
			ID, Model string
			Usage     usage
		}
	}
	if err := json.Unmarshal(line, &entry); err != nil {
		return harness.Reply{}
	}
	// Claude's own error messages have the model <synthetic>.
	if entry.Type != "assistant" || entry.Message.Model == "<synthetic>" {
		return harness.Reply{}
	}
	return harness.Reply{ID: entry.Message.ID, Tokens: slp.Tokens(entry.Message.Usage)}
}

// compaction counts the least that one can have cost, since a transcript has only the size of
// the conversation that it read.
func compaction(line []byte) harness.Reply {
	var entry struct {
		Subtype, UUID   string
		CompactMetadata struct{ PreTokens int64 }
	}
	if err := json.Unmarshal(line, &entry); err != nil || entry.Subtype != "compact_boundary" {
		return harness.Reply{}
	}
	return harness.Reply{ID: entry.UUID, Tokens: slp.Tokens{CacheRead: entry.CompactMetadata.PreTokens}}
}
