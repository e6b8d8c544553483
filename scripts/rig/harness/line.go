package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A line is what the fake understands of a harness's command line.
type line struct {
	profile, resume, prompt     string
	instructions, model, effort string
	mod                         string      // the folder of --plugin-dir
	overrides                   codexConfig // the -c flags
	query                       bool        // asks for the version or help
}

// valued lists the flags that take the next argument. Any other flag is ignored.
var valued = strings.Fields(`--agent --agents --append-system-prompt --append-system-prompt-file --settings --plugin-dir
	--model --effort --permission-mode --resume --session-id --add-dir --allowedTools --disallowedTools
	--profile -p --config -c -m --sandbox -s --ask-for-approval -a --enable --disable resume`)

func parseLine(name string, args []string) line {
	var l line
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if (flag == "--" || !joined && slices.Contains(valued, flag)) && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch flag {
		case "--agent", "--profile", "-p":
			l.profile = value
		case "--resume", "resume":
			l.resume = value
		case "--model", "-m":
			l.model = value
		case "--plugin-dir":
			l.mod = value
		case "--effort":
			l.effort = value
		case "--append-system-prompt":
			l.instructions = value
		case "--append-system-prompt-file":
			l.instructions = read(value)
		case "-c", "--config":
			_ = toml.Unmarshal([]byte(value), &l.overrides)
		case "--version", "--help":
			l.query = true
		case "--":
			l.prompt = value
		default:
			if !strings.HasPrefix(flag, "-") && value == "" || strings.Contains(flag, " ") {
				l.prompt = args[i]
			}
		}
	}
	if name == "claude" {
		l.instructions += "\n" + read("CLAUDE.md")
		return l
	}
	config := readCodexConfig(codexFile(""), codexFile(l.profile))
	l.instructions = cmp.Or(l.overrides.Instructions, config.Instructions) + "\n" + read("AGENTS.md")
	l.model, l.effort = cmp.Or(l.model, l.overrides.Model, config.Model), cmp.Or(l.overrides.Effort, config.Effort)
	return l
}

type codexConfig struct {
	Instructions string `toml:"developer_instructions"`
	Model        string `toml:"model"`
	Effort       string `toml:"model_reasoning_effort"`
	Projects     map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
}

func readCodexConfig(layers ...string) (config codexConfig) {
	for _, file := range layers {
		_ = toml.Unmarshal([]byte(read(file)), &config)
	}
	return config
}

func codexFile(profile string) string {
	return filepath.Join(configDir("codex"), strings.TrimPrefix(profile+".config.toml", "."))
}

func configDir(name string) string {
	variable := map[string]string{"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}[name]
	return cmp.Or(os.Getenv(variable), filepath.Join(os.Getenv("HOME"), "."+name))
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
