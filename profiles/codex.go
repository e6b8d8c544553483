package profiles

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/runtime/slp"
)

// codex is the Codex CLI. codex_config.go works out what a seat must be granted.
type codex struct{}

func (codex) name() string { return "codex" }

func (codex) configDir(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_HOME"), inHome(getenv, ".codex"))
}

func (codex) takes() settings {
	return settings{
		efforts:     []string{"low", "medium", "high", "xhigh", "max", "ultra"},
		permissions: []string{"on-request", "never"},
		sandboxes:   []string{"read-only", "workspace-write", "danger-full-access"},
		fits: func(instructions string) bool {
			return len(override("developer_instructions", instructions)[1]) <= maxArgument
		},
	}
}

func (codex) renderPath(dir, name string) string { return filepath.Join(dir, name+".config.toml") }

// render sets only Maestro's keys, since Codex writes trust and counters into the same file.
// It reads the file again at /clear, and a flag can set a key but cannot unset one. So a file
// that is in use gains no key, and only flags set approvals and the sandbox.
func (codex) render(p Profile, instructions string, old []byte, inUse bool) ([]byte, error) {
	config, changed := object{}, false
	if err := toml.Unmarshal(old, &config); err != nil {
		return nil, err
	}
	for key, value := range map[string]string{
		"developer_instructions": instructions,
		"model":                  p.Model,
		"model_reasoning_effort": p.Effort,
		"approval_policy":        "",
		"sandbox_mode":           "",
	} {
		was, _ := config[key].(string)
		if inUse && old != nil && was == "" {
			continue
		}
		changed = changed || was != value
		if delete(config, key); value != "" {
			config[key] = value
		}
	}
	if !changed {
		return old, nil
	}
	return markedTOML(config)
}

func markedTOML(config object) ([]byte, error) {
	b, err := toml.Marshal(config)
	return append([]byte(mark), b...), err
}

// maxArgument is a little under what Linux allows in one argument.
const maxArgument = 127 << 10

// launch repeats the profile on the command line, because a project's own config outranks the file.
func (c codex) launch(s seat) (args []string, err error) {
	name, err := c.startFile(s)
	if err != nil {
		return nil, err
	}
	role := override("developer_instructions", s.instructions)
	if s.Resume != "" {
		args = []string{"resume", s.Resume}
	}
	if s.profile.Effort != "" {
		role = append(role, override("model_reasoning_effort", s.profile.Effort)...)
	}
	user := readCodexConfig(s.dir, c.renderPath(s.dir, name), s.Cwd)
	return slices.Concat(args, []string{"--profile", name}, role,
		option("--cd", s.Cwd), option("--model", s.profile.Model), option("--ask-for-approval", s.profile.Permission),
		user.grantChannel(s.profile.Sandbox, s.Channel), user.passEnvironment(s.Env),
	), nil
}

// startFile returns the name of the render, or of the pinned copy if the render is not as pinned.
// The copy is written in any case, since it tells an install that the profile is in use.
func (c codex) startFile(s seat) (name string, err error) {
	name = prefix + s.profile.Name
	names := []string{name + pinned + s.Tag}
	if _, same, _ := s.pin.rendering(c, s.profile.Name, c.renderPath(s.dir, name), false); same {
		names = append(names, name)
	}
	for _, name = range names {
		content, same, err := s.pin.rendering(c, s.profile.Name, c.renderPath(s.dir, name), false)
		if err != nil {
			return "", err
		}
		if trusting := shareTrust(content, renders(c, s.dir)); trusting != nil {
			content, same = trusting, false
		}
		if !same {
			if err := writeFile(c.renderPath(s.dir, name), content); err != nil {
				return "", err
			}
		}
	}
	return name, nil
}

// hubFiles are none. Codex may write in the folder it starts in, which holds the channel, and
// a .codex folder there would only raise a trust dialog.
func (codex) hubFiles(string) map[string][]byte { return nil }

func (codex) sessionVariables() []string {
	return []string{
		"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_TOOL_CALL_ID", "CODEX_PERMISSION_PROFILE", "CODEX_VERSION", "CODEX_CI",
		"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED",
	}
}

// conversation is the session, which a subagent shares. Its thread is its own.
func (codex) conversation(getenv func(string) string) string {
	return cmp.Or(getenv("CODEX_SESSION_ID"), getenv("CODEX_THREAD_ID"))
}

// transcripts are named by time and thread, so any from the conversation's day on may be a subagent's.
func (codex) transcripts(dir, conversation string) (paths []string) {
	for _, day := range slices.Backward(glob(dir, "sessions/*/*/*")) {
		found := glob(day, "rollout-*.jsonl")
		paths = append(paths, found...)
		if slices.ContainsFunc(found, func(path string) bool { return strings.HasSuffix(path, "-"+conversation+".jsonl") }) {
			return paths
		}
	}
	return nil
}

func (codex) usage(line []byte) reply {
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
	if !bytes.Contains(line, []byte(`"token_usage_record"`)) || json.Unmarshal(line, &entry) != nil ||
		entry.Type != "token_usage_record" || entry.Payload.Session == "" {
		return reply{}
	}
	tokens := slp.Tokens(entry.Payload.Usage)
	tokens.Input -= tokens.CacheRead + tokens.CacheWrite
	return reply{id: entry.Payload.Response, conversation: entry.Payload.Session, tokens: tokens}
}

// readBox looks for the lowest marker. Codex draws rules around its box only where it does not
// know the terminal's colours, and an empty box always holds a placeholder.
func (codex) readBox(s screen) Box {
	for i := max(len(s)-boxRows, 0); i < len(s); i++ {
		s[i] = withoutSparkles(s[i])
	}
	input := s.flush(len(s))
	if input >= 0 && s[input].isRule() {
		input = s.flush(input)
	}
	typed, isPrompt := "", false
	if input >= 0 && input < len(s)-2 {
		typed, isPrompt = strings.CutPrefix(s[input].solid(), "›")
		typed = strings.TrimSpace(typed)
	}
	if isChoice := strings.HasPrefix(strings.TrimLeft(typed, "0123456789"), ". "); isChoice || !isPrompt {
		if containsAny(s[max(len(s)-2, 0):].words(), "press enter to", "enter continue", " confirm", "to submit", "press esc to cancel") {
			return BoxDialog
		}
		return BoxOther
	}
	shown, hints := s[input].text(), s[len(s)-1].text()
	starting := hints == "? for shortcuts" && input == len(s)-3
	switch {
	case containsAny(hints, "to submit"):
		return BoxDialog
	case starting || containsAny(hints, "reverse-i-search", "Browsing", "esc close", "enter ") || containsAny(shown, "Viewing sub", "disabled") && typed == "":
		return BoxOther
	case typed != "" || shown == "›":
		return BoxDraft
	}
	return BoxEmpty
}

// boxRows is more than the empty box and its footer take.
const boxRows = 6

// withoutSparkles blanks the Braille dots that Codex lets drift through an empty box.
func withoutSparkles(r row) row {
	if !containsAny(string(r), "\xe2\xa0", "\xe2\xa1", "\xe2\xa2", "\xe2\xa3") { // how they start in UTF-8
		return r
	}
	return row(strings.Map(func(c rune) rune {
		if '\u2800' <= c && c <= '\u28ff' {
			return ' '
		}
		return c
	}, string(r)))
}
