package profiles

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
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
		efforts:     []string{"low", "medium", "high", "xhigh", "max"},
		permissions: []string{"manual", "acceptEdits", "auto", "dontAsk", "plan", "bypassPermissions"},
		sandboxes:   []string{"workspace-write", "danger-full-access"},
		canDisallow: claudeCanDisallow,
	}
}

// claudeCanDisallow takes one rule that Claude would not skip, and that leaves a seat its shell.
func claudeCanDisallow(rule string) bool {
	tool, _, hasPattern := strings.Cut(rule, "(")
	named := tool != "" && 'A' <= tool[0] && tool[0] <= 'Z' || strings.HasPrefix(tool, "mcp__")
	return named && !strings.ContainsAny(tool, ", ") && hasPattern == strings.HasSuffix(rule, ")") &&
		!strings.Contains(rule, "), ") && rule != "Bash" && rule != "Bash(*)"
}

func (claude) renderPath(dir, name string) string { return filepath.Join(dir, "agents", name+".md") }

func (claude) render(p Profile, instructions string, _ []byte, _ bool) ([]byte, error) {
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
	settings["promptSuggestionEnabled"] = false // with NO_COLOR, a suggestion looks like a draft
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
		"CLAUDECODE", "AI_AGENT", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_CODE_AGENT", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH",
		"CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_CHILD_NOTES_DIR",
		"CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS", "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
	}
}

func (claude) conversation(getenv func(string) string) string {
	return getenv("CLAUDE_CODE_SESSION_ID")
}

func (claude) transcripts(dir, conversation string) (paths []string) {
	// A home may hold hundreds of projects, so none of their folders is listed.
	for _, project := range glob(dir, "projects/*") {
		own := filepath.Join(project, conversation+".jsonl")
		if _, err := os.Stat(own); err != nil {
			continue
		}
		paths = append(paths, own)
		_ = filepath.WalkDir(filepath.Join(strings.TrimSuffix(own, ".jsonl"), "subagents"), func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, ".jsonl") {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

func (claude) usage(line []byte) reply {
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
	if !bytes.Contains(line, []byte(`"usage"`)) || json.Unmarshal(line, &entry) != nil ||
		entry.Type != "assistant" || entry.Message.Model == "<synthetic>" { // Claude's own error messages
		return reply{}
	}
	return reply{id: entry.Message.ID, tokens: slp.Tokens(entry.Message.Usage)}
}

// readBox looks for the box between the two lowest rules, with only the footer below it.
func (claude) readBox(s screen) Box {
	bottom := s.flush(len(s))
	input := s.flush(bottom)
	// The upper rule holds the agent's name, which in a narrow pane leaves only its end.
	if input < 1 || !s[bottom].isRule() || !s[input-1].isRule() && !strings.HasSuffix(s[input-1].text(), " ─") || s[input].isRule() {
		return claudeQuestion(s)
	}
	typed, isPrompt := strings.CutPrefix(s[input].solid(), "❯")
	if !isPrompt || slices.ContainsFunc(s[bottom+1:], claudeTakesKeys) {
		return BoxOther
	}
	// The cursor is a reversed cell, and rests on the first letter of a placeholder.
	cursor := s[input].where(func(st style) bool { return st.reverse })
	hasPlaceholder := s[input].solid() != s[input].text()
	if typed = strings.TrimSpace(typed); bottom == input+1 && (typed == "" || typed == cursor && hasPlaceholder || claudeInvites(typed)) {
		if strings.Contains(s[max(input-3, 0):input].words(), "not logged in ·") {
			return BoxLoggedOut
		}
		return BoxEmpty
	}
	return BoxDraft
}

// claudeInvites knows by their words the placeholders that follow a prompt. With NO_COLOR they
// are not dim, and the one after an API error would hold a seat's notices for good.
func claudeInvites(text string) bool {
	return text == "Send a message to try again" || text == "Once fixed, send a message" || strings.HasPrefix(text, "Press up to edit queued messages")
}

// claudeTakesKeys reports whether a row of the footer shows that keys would not reach the
// seat's own box. The user's status line is in the footer too, and may say anything.
func claudeTakesKeys(r row) bool {
	text := r.text()
	for _, start := range []string{"search prompts", "no matching prompt", "enter to ", "↑/↓ to ", "◯ main"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	selected := r.where(func(st style) bool { return st.reverse }) != ""
	return selected && containsAny(text, "⏸", "⏵⏵")
}

// claudeQuestion tells a dialog from a menu, by what stands below the rule that opens it.
func claudeQuestion(s screen) Box {
	top := s.flush(len(s) - 1) // the last row may be a rule with the agent's name
	asked := s[max(top, 0):].words()
	if containsAny(asked, "enter to confirm", "enter to stay", "do you want to", "would you like to", "tab to amend", "type something",
		"trust this folder", "login method", "paste code here", "press enter to continue", "choose the text style") {
		return BoxDialog
	}
	return BoxOther
}
