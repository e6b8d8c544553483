package profiles

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"maestro/runtime/slp"
)

// claude is Claude Code.
type claude struct{}

func (claude) name() string { return "claude" }

func (claude) configDir(getenv func(string) string) string {
	return cmp.Or(getenv("CLAUDE_CONFIG_DIR"), inHome(getenv, ".claude"))
}

func (claude) takes() settings {
	return settings{
		efforts:         []string{"low", "medium", "high", "xhigh", "max"},
		permissions:     []string{"manual", "acceptEdits", "auto", "dontAsk", "plan", "bypassPermissions"},
		sandboxes:       []string{"workspace-write", "danger-full-access"},
		disallowedTools: true,
	}
}

func (claude) renderPath(dir, name string) string { return filepath.Join(dir, "agents", name+".md") }

func (claude) render(p Profile, instructions string, _ []byte) ([]byte, error) {
	front, err := yaml.Marshal(struct {
		Name            string   `yaml:"name"`
		Description     string   `yaml:"description"`
		Model           string   `yaml:"model,omitempty"`
		DisallowedTools []string `yaml:"disallowedTools,omitempty"`
	}{prefix + p.Name, claudeDescription(p), p.Model, p.DisallowedTools})
	return []byte("---\n" + mark + string(front) + "---\n" + instructions), err
}

// claudeDescription is shown to the user's ordinary sessions, which are offered every agent file as a subagent.
func claudeDescription(p Profile) string {
	return strings.TrimSpace("A Maestro seat, never a subagent. " + p.Description)
}

type object = map[string]any

// launch defines the agent on the command line, which outranks every agent file, so no
// render can be stale. Its prompt is empty because any other would replace Claude's own.
func (claude) launch(s seat) ([]string, error) {
	p, name := s.profile, prefix+s.profile.Name
	agent, _ := json.Marshal(object{name: object{"description": claudeDescription(p), "prompt": ""}})

	deny := slices.Clone(p.DisallowedTools)
	for _, other := range s.pin.names() {
		deny = append(deny, "Agent("+prefix+other+")")
	}
	sandbox := claudeSandbox(s.Channel)
	if p.Sandbox != "" {
		on := p.Sandbox == "workspace-write"
		sandbox["enabled"], sandbox["failIfUnavailable"] = on, on
	}
	settings := object{"permissions": object{"allow": claudeRules(seatCommands), "deny": deny}, "sandbox": sandbox}
	if len(s.Env) > 0 {
		settings["env"] = s.Env
	}
	role, settingsPath := filepath.Join(s.Folder, "role.md"), filepath.Join(s.Folder, "settings.json")
	err := cmp.Or(writeFile(role, []byte(s.instructions)), writeFile(settingsPath, indented(settings)))
	return slices.Concat(
		[]string{"--agent", name, "--agents", string(agent), "--append-system-prompt-file", role, "--settings", settingsPath},
		option("--model", p.Model), option("--effort", p.Effort), option("--permission-mode", p.Permission), option("--resume", s.Resume),
	), err
}

func (claude) hubFiles(channel string) map[string][]byte {
	var commands []string
	for _, command := range append([]string{"maestro team start"}, seatCommands...) {
		commands = append(commands, command, "./bin/"+command)
	}
	settings := object{"permissions": object{"allow": claudeRules(commands)}, "sandbox": claudeSandbox(channel)}
	return map[string][]byte{".claude/settings.json": indented(settings)}
}

func claudeRules(commands []string) (rules []string) {
	for _, command := range commands {
		rules = append(rules, "Bash("+command+" *)")
	}
	return rules
}

// claudeSandbox adds to the user's writable folders, and turns the sandbox neither on nor off.
func claudeSandbox(channel string) object {
	return object{"filesystem": object{"allowWrite": []string{channel}}}
}

func indented(o object) []byte {
	b, _ := json.MarshalIndent(o, "", "  ")
	return append(b, '\n')
}

func (claude) sessionVariables() []string {
	return []string{
		"CLAUDECODE", "CLAUDE_CODE_AGENT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_CODE_CHILD_SESSION",
		"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "AI_AGENT",
	}
}

func (claude) conversation(getenv func(string) string) string {
	return getenv("CLAUDE_CODE_SESSION_ID")
}

func (claude) transcripts(dir, conversation string) []string {
	return append(glob(dir, "projects/*/"+conversation+".jsonl"), glob(dir, "projects/*/"+conversation+"/subagents/*.jsonl")...)
}

func (claude) usage(line []byte) (reply string, tokens slp.Tokens) {
	var entry struct {
		Type    string
		Message struct {
			ID, Model string
			Usage     struct {
				Input      int64 `json:"input_tokens"`
				Output     int64 `json:"output_tokens"`
				CacheRead  int64 `json:"cache_read_input_tokens"`
				CacheWrite int64 `json:"cache_creation_input_tokens"`
			}
		}
	}
	if !bytes.Contains(line, []byte(`"usage"`)) || json.Unmarshal(line, &entry) != nil || entry.Type != "assistant" || entry.Message.Model == "<synthetic>" {
		return "", tokens
	}
	return entry.Message.ID, slp.Tokens(entry.Message.Usage)
}

func (claude) readBox(s screen) Box {
	for i := len(s) - 2; i > 0; i-- {
		if strings.HasPrefix(s[i-1], "──") && strings.HasPrefix(s[i+1], "──") && strings.TrimSpace(s[i]) == "❯" {
			return BoxEmpty
		}
	}
	return BoxOther
}
