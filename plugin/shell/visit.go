package shell

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"maestro/store/files"
)

// A shell's hooks, such as direnv's, may choose an account by the folder, and know nothing of a
// worktree. So a worktree's pane opens in the project, where the account is noted, and then moves.

// A visit is what a harness would have had in the project.
type visit struct {
	Variables map[string]string
	Program   string
}

func (s Start) visitFile() string { return filepath.Join(s.Folder, s.Instance+".visit") }

// Visited reports whether the account has been noted.
func (s Start) Visited() bool { return files.Exists(s.visitFile()) }

// VisitLine notes the account, and then goes to the folder. It needs the files of Write.
func (s Start) VisitLine(dialect Dialect, folder string) string {
	return linePrefix + "/bin/sh " + dialect.quote(s.seat()) + " --visit; cd " + dialect.quote(folder)
}

// NoteVisit saves this process's variables whose names begin with one of the prefixes.
func (s Start) NoteVisit(prefixes []string) error {
	if s.Visited() { // a spare copy of the line runs in the worktree
		return nil
	}
	noted := visit{Variables: map[string]string{}}
	noted.Program, _ = exec.LookPath(s.Program)
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			noted.Variables[name] = value
		}
	}
	content, _ := json.Marshal(noted)
	return files.Write(s.visitFile(), content, 0o600)
}

// ApplyVisit gives this process what was noted, and the harness if only the project's PATH has it.
// byFunction says that the person's alias or function has run, whose own choice of account stays.
func (s Start) ApplyVisit(byFunction bool) {
	var noted visit
	content, _ := os.ReadFile(s.visitFile())
	if json.Unmarshal(content, &noted) != nil {
		return
	}
	_ = files.Write(s.visitFile(), nil, 0o600) // it may hold a key
	for name, value := range noted.Variables {
		if !byFunction || os.Getenv(name) == "" {
			os.Setenv(name, value)
		}
	}
	if _, err := exec.LookPath(s.Program); err != nil && noted.Program != "" {
		os.Setenv("PATH", os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(noted.Program))
	}
}
