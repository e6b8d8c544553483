// Package worktree gives a Peer a git worktree of its own and brings its work back to the project.
//
// Start with Tree. All that it remembers is in git: for each beginning there is one ref, whose
// first parents lead from the latest snapshot back to a base, the project as it then stood.
// Git touches files only through a scratch repository, which has no program to run.
package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/runtime/slp"
)

// gitTimeout ends a git that hangs, as it does on a .gitignore that is a named pipe.
const gitTimeout = 5 * time.Minute

// A git is a way to run the git command: where, and with which environment and options.
type git struct {
	dir     string
	env     []string
	options []string
}

// gitIn runs git with the user's settings. It serves for refs and look-ups, which read no working tree.
func gitIn(dir string, options ...string) git {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		kept := []string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"}
		return strings.HasPrefix(name, "GIT_") && !slices.Contains(kept, name)
	})
	return git{
		dir: dir,
		// With no protocol allowed, a partial clone starts no transport for a missing object.
		env: append(env, "LC_ALL=C", "GIT_ALLOW_PROTOCOL=", "GIT_AUTHOR_NAME=Maestro", "GIT_COMMITTER_NAME=Maestro",
			"GIT_AUTHOR_EMAIL=maestro@localhost", "GIT_COMMITTER_EMAIL=maestro@localhost"),
		options: append(options, "-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor="),
	}
}

func repository(commonDir string) git { return gitIn(commonDir, "--git-dir="+commonDir) }

// pipe returns git's output as it is, also when git fails.
func (g git) pipe(input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = g.dir, g.env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("git %s: %.400s (%w)", args[0], strings.Join(strings.Fields(stderr.String()), " "), err)
	}
	return stdout.String(), nil
}

// run returns git's output without the last newline.
func (g git) run(args ...string) (string, error) {
	out, err := g.pipe("", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// feed gives git the records on its input. With none there is nothing to do.
func (g git) feed(records []string, args ...string) error {
	if len(records) == 0 {
		return nil
	}
	_, err := g.pipe(strings.Join(records, "\x00")+"\x00", args...)
	return err
}

// list returns the records that git prints under -z.
func (g git) list(args ...string) ([]string, error) {
	out, err := g.run(args...)
	records := strings.Split(out, "\x00")
	return records[:len(records)-1], err
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// CommonDir returns the absolute git directory that all worktrees of the project's repository share.
// Without a git command, no project is in git.
func CommonDir(project string) (dir string, inGit bool, err error) {
	out, err := gitIn(project).run("rev-parse", "--is-inside-work-tree", "--git-common-dir")
	if err != nil && !errors.Is(err, exec.ErrNotFound) && !strings.Contains(err.Error(), "not a git repository") {
		return "", false, slp.Errorf(slp.WorktreeFailed, "cannot tell whether %s is in git: %v", project, err).
			Hintf("git -C %s status", slp.ShellQuote(project))
	}
	if dir, inGit = strings.CutPrefix(out, "true\n"); !inGit {
		return "", false, nil
	}
	if !filepath.IsAbs(dir) {
		// Not Join, which would drop ".." before a link in the project's path is followed.
		if project, err = filepath.Abs(project); err != nil {
			return "", false, err
		}
		dir = project + "/" + dir
	}
	dir, err = filepath.EvalSymlinks(dir)
	return dir, err == nil, err
}

// A checkout is the working tree that holds a project.
type checkout struct {
	top    string // its root
	prefix string // the project's path below the root
	gitDir string // where its index and HEAD are
}

// locate finds the project's checkout, and refuses one that a planted .git leads away from commonDir.
func locate(project, commonDir string) (checkout, error) {
	project, err := filepath.EvalSymlinks(project)
	if err != nil {
		return checkout{}, err
	}
	out, err := gitIn(project).run("rev-parse", "--show-cdup", "--absolute-git-dir")
	if err != nil {
		return checkout{}, err
	}
	up, gitDir, _ := strings.Cut(out, "\n")
	if gitDir != commonDir && filepath.Dir(gitDir) != filepath.Join(commonDir, "worktrees") {
		return checkout{}, fmt.Errorf("%s no longer belongs to the repository %s", project, commonDir)
	}
	top := filepath.Join(project, up)
	prefix, err := filepath.Rel(top, project)
	return checkout{top, prefix, gitDir}, err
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
