package profiles

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/runtime/slp"
)

// codex is the Codex CLI.
type codex struct{}

func (codex) name() string { return "codex" }

func (codex) configDir(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_HOME"), inHome(getenv, ".codex"))
}

func (codex) takes() settings {
	return settings{
		efforts:     []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"},
		permissions: []string{"on-request", "never"},
		sandboxes:   []string{"read-only", "workspace-write", "danger-full-access"},
	}
}

func (codex) renderPath(dir, name string) string { return filepath.Join(dir, name+".config.toml") }

func (codex) render(p Profile, instructions string, old []byte) ([]byte, error) {
	config := object{}
	if err := toml.Unmarshal(old, &config); err != nil {
		return nil, err
	}
	for key, value := range map[string]string{"developer_instructions": instructions, "model": p.Model, "model_reasoning_effort": p.Effort, "approval_policy": p.Permission, "sandbox_mode": p.Sandbox} {
		if delete(config, key); value != "" {
			config[key] = value
		}
	}
	b, err := toml.Marshal(config)
	return append([]byte(mark), b...), err
}

func (c codex) launch(s seat) (args []string, err error) {
	name := prefix + s.profile.Name
	if _, same, _ := s.pin.rendering(c, s.profile.Name, c.renderPath(s.dir, name)); !same {
		name += pinned + s.Tag
		content, _, err := s.pin.rendering(c, s.profile.Name, c.renderPath(s.dir, name))
		if err = cmp.Or(err, writeFile(c.renderPath(s.dir, name), content)); err != nil {
			return nil, err
		}
	}
	if s.Resume != "" {
		args = []string{"resume", s.Resume}
	}
	quote := func(s string) string { b, _ := json.Marshal(s); return string(b) }
	args = append(args, "--profile", name, "--add-dir", s.Channel, "-c", "developer_instructions="+quote(s.instructions), "-c", "allow_login_shell=false")
	for _, key := range slices.Sorted(maps.Keys(s.Env)) {
		args = append(args, "-c", "shell_environment_policy.set."+key+"="+quote(s.Env[key]))
	}
	return args, nil
}

func (codex) hubFiles(string) map[string][]byte { return nil }

func (codex) sessionVariables() []string {
	return []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_PERMISSION_PROFILE", "CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"}
}

func (codex) conversation(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID"))
}

func (codex) transcripts(dir, conversation string) []string {
	return glob(dir, "sessions/*/*/*/rollout-*-"+conversation+".jsonl")
}

func (codex) usage(line []byte) (reply string, tokens slp.Tokens) {
	var entry struct {
		Payload struct {
			Info struct {
				Total json.RawMessage `json:"total_token_usage"`
				Last  struct {
					Input  int64 `json:"input_tokens"`
					Cached int64 `json:"cached_input_tokens"`
					Output int64 `json:"output_tokens"`
				} `json:"last_token_usage"`
			}
		}
	}
	if !bytes.Contains(line, []byte(`"token_count"`)) || json.Unmarshal(line, &entry) != nil {
		return "", tokens
	}
	last := entry.Payload.Info.Last
	return string(entry.Payload.Info.Total), slp.Tokens{Input: last.Input - last.Cached, CacheRead: last.Cached, Output: last.Output}
}

func (codex) readBox(s screen) Box {
	if slices.ContainsFunc(s, func(line string) bool { return strings.TrimSpace(line) == "› Ask Codex to do anything" }) {
		return BoxEmpty
	}
	return BoxOther
}
