package harness

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type object = map[string]any

// TrustClaude marks a folder as trusted in a .claude.json.
func TrustClaude(file, folder string) error {
	state := object{}
	_ = json.Unmarshal([]byte(read(file)), &state)
	projects, _ := state["projects"].(object)
	if projects == nil {
		projects = object{}
	}
	projects[folder], state["projects"] = object{"hasTrustDialogAccepted": true}, projects
	data, _ := json.Marshal(state)
	fresh := fmt.Sprint(file, ".", os.Getpid())
	return cmp.Or(os.WriteFile(fresh, data, 0o600), os.Rename(fresh, file))
}

// TrustCodex marks a folder as trusted in a config or profile file.
func TrustCodex(file, folder string) error {
	if readCodexConfig(file).Projects[folder].Trust == "trusted" {
		return nil
	}
	key, _ := json.Marshal(folder)
	return appendTo(file, fmt.Sprintf("\n[projects.%s]\ntrust_level = \"trusted\"", key))
}

func claudeState() string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("HOME")), ".claude.json")
}

// trustRoot is the folder that trust is given for: a repository's main worktree, else cwd.
func trustRoot(cwd string) (root string, git bool) {
	out, err := exec.Command("git", "rev-parse", "--path-format=absolute", "--git-common-dir").Output()
	if err != nil {
		return cwd, false
	}
	return filepath.Dir(strings.TrimSuffix(string(out), "\n")), true
}

func (f *fake) trusted() bool {
	root, git := trustRoot(f.cwd)
	if f.name == "codex" {
		trusts := func(profile string) bool {
			return readCodexConfig(codexFile(profile)).Projects[root].Trust == "trusted"
		}
		return !git || trusts("") || trusts(f.line.profile) || f.line.overrides.Projects[root].Trust == "trusted"
	}
	var state struct {
		Projects map[string]struct{ HasTrustDialogAccepted bool }
	}
	_ = json.Unmarshal([]byte(read(claudeState())), &state)
	for !git && root != "/" && !state.Projects[root].HasTrustDialogAccepted {
		root = filepath.Dir(root)
	}
	return state.Projects[root].HasTrustDialogAccepted
}

func (f *fake) trust() error {
	root, _ := trustRoot(f.cwd)
	if f.name == "codex" {
		return TrustCodex(codexFile(f.line.profile), root)
	}
	return TrustClaude(claudeState(), root)
}

func appendTo(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return cmp.Or(err, file.Close())
}
