package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"maestro/runtime/slp"
)

// CommonDir returns the git directory that all worktrees of the project's repository share, or ""
// outside git. A folder of which its repository tracks nothing is outside git, unless it is the root.
func CommonDir(project string, env []string) (string, error) {
	g := New(project, env).WithoutPathBelow(project)
	out, err := g.Run("rev-parse", "--is-inside-work-tree", "--show-cdup", "--path-format=absolute", "--git-common-dir")
	// Git has one exit code for a folder outside any repository and for a repository that it cannot read.
	if err != nil && !errors.Is(err, exec.ErrNotFound) && !strings.Contains(err.Error(), "not a git repository") {
		return "", slp.Errorf(slp.WorktreeFailed, "cannot tell whether %s is in git: %v", project, err).Hintf("git -C %s status", slp.ShellQuote(project))
	}
	out, inGit := strings.CutPrefix(out, "true\n")
	if !inGit {
		return "", nil
	}
	up, dir, _ := strings.Cut(out, "\n")
	if up != "" {
		tracked, err := g.Run("ls-files")
		if err != nil || tracked == "" {
			return "", err
		}
	}
	return filepath.EvalSymlinks(dir)
}

// Exclude adds a line to the repository's info/exclude, unless it is there.
func Exclude(commonDir, pattern string) error {
	name := filepath.Join(commonDir, "info", "exclude")
	old, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for line := range strings.Lines(strings.TrimPrefix(string(old), "\ufeff")) {
		if strings.TrimRight(line, "\r\n") == pattern {
			return nil
		}
	}
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		pattern = "\n" + pattern
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(pattern + "\n")
	return errors.Join(err, file.Close())
}
