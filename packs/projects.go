package packs

import (
	"os"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// projectAt returns a reader of projects that keeps one folder's entry. A fault in any entry is reported.
func projectAt(project string) func(Value) (slp.ProjectConfig, error) {
	return func(projects Value) (slp.ProjectConfig, error) {
		var kept slp.ProjectConfig
		keptLine := 0
		err := projects.Entries(func(entry Value) error {
			folder, err := entry.folder()
			if err != nil {
				return err
			}
			config, err := entry.project()
			if err != nil {
				return err
			}
			if !files.Same(folder, project) {
				return nil
			}
			if keptLine != 0 {
				return entry.Errorf("is the same folder as the one on line %d; keep one entry", keptLine)
			}
			kept = config
			keptLine = entry.Line
			return nil
		})
		return kept, err
	}
}

// folder returns the path that an entry's key names.
func (v Value) folder() (string, error) {
	path := strings.TrimSpace(v.Key)
	first, rest, _ := strings.Cut(path, "/")
	if first == "~" || first == "$HOME" || first == "${HOME}" {
		path = os.Getenv("HOME") + "/" + rest
	}
	if !filepath.IsAbs(path) {
		return "", v.Errorf("is not a project's folder, which begins with / or ~/").
			Hintf("in %s, write `~/code/shop:` under `projects:`, and indent setup, check and allow below that", v.file.Path)
	}
	return path, nil
}

func (v Value) project() (slp.ProjectConfig, error) {
	var config slp.ProjectConfig
	err := v.Mapping(Fields{
		"setup": Set(&config.Setup, Value.Command),
		"check": Set(&config.Check, Value.Command),
		"allow": Set(&config.Allow, Value.firstWords),
	})
	return config, err
}

// Command returns a command for the shell.
func (v Value) Command() (string, error) {
	if v.node.Kind == yaml.SequenceNode {
		return "", v.Errorf("must be one command: join several with &&, and quote one that starts with a bracket")
	}
	command, err := v.Prose()
	if strings.ContainsAny(command, "\u00a0“”‘’") {
		return "", v.Errorf("holds a no-break space or a curly quote, as copied text may; type a plain one")
	}
	if len(command) > slp.MaxCommand {
		return "", v.Errorf("is longer than %d KiB; put it in a script", slp.MaxCommand>>10)
	}
	return command, err
}

// firstWords returns a list of the plain words with which commands begin.
func (v Value) firstWords() ([]string, error) {
	commands, err := v.List()
	if err != nil {
		return nil, err
	}
	for i, command := range commands {
		if v.node.Kind == yaml.SequenceNode && len(commands) == len(v.node.Content) {
			v.Line = v.node.Content[i].Line
		}
		if strings.Contains(command, ",") {
			return nil, v.Errorf("has a comma in %q; write a list as [npm test, npm run lint]", command)
		}
		if !slp.IsPlainCommand(command) {
			return nil, v.Errorf("takes the first words of a command, such as npm test, with no quotes, *, brackets or shell signs, not %q", command)
		}
		commands[i] = strings.Join(strings.Fields(command), " ")
	}
	return commands, nil
}
