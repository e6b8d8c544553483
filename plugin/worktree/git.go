package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// gitTimeout ends a git that hangs, as it does on a .gitignore that is a named pipe.
const gitTimeout = 10 * time.Minute

// A git is a way to run the git command: where, and with which environment and options.
type git struct {
	dir     string
	env     []string
	options []string
}

// Environment picks the variables that decide how git and its filters behave for a person.
func Environment(environ []string) []string {
	names := []string{"HOME", "PATH", "USER", "TMPDIR", "XDG_CONFIG_HOME", "GNUPGHOME", "GIT_EXEC_PATH", "GIT_ATTR_NOSYSTEM", "GIT_CEILING_DIRECTORIES"}
	names = append(names, "EMAIL", "TZ", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")
	var picked []string
	for _, variable := range environ {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains(names, name) || strings.HasPrefix(name, "GIT_CONFIG_") {
			picked = append(picked, variable)
		}
	}
	return picked
}

// newGit runs git with the person's settings, less hooks and file monitors.
func newGit(dir string, env []string) git {
	if len(env) == 0 {
		env = os.Environ()
	}
	return git{dir: dir, env: Environment(env)}.
		withEnv("LC_ALL=C", "GIT_TERMINAL_PROMPT=0",
			"GIT_ALLOW_PROTOCOL=", // a partial clone fetches nothing
			"PYTHONSAFEPATH=1",    // "python -m filter" loads nothing from a folder that a seat writes
			"GIT_AUTHOR_NAME=Maestro", "GIT_AUTHOR_EMAIL="+author, "GIT_COMMITTER_NAME=Maestro", "GIT_COMMITTER_EMAIL="+author).
		withConfig("core.hooksPath="+os.DevNull, "core.fsmonitor=", "submodule.recurse=false")
}

const author = "maestro@localhost"

// asPerson takes Maestro's name off the commits. env is the one that newGit was given.
func (g git) asPerson(env []string) git {
	isIdentity := func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_AUTHOR_") || strings.HasPrefix(variable, "GIT_COMMITTER_")
	}
	g.env = slices.DeleteFunc(slices.Clone(g.env), isIdentity)
	for _, variable := range env {
		if isIdentity(variable) {
			g.env = append(g.env, variable)
		}
	}
	return g
}

func (g git) withEnv(variables ...string) git {
	g.env = slices.Concat(g.env, variables)
	return g
}

func (g git) withConfig(settings ...string) git {
	for _, setting := range settings {
		g.options = slices.Concat(g.options, []string{"-c", setting})
	}
	return g
}

// in has git work on the files below dir, with the given index.
func (g git) in(dir, index string) git {
	g.dir = dir
	return g.withEnv("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index)
}

func (g git) getenv(name string) string {
	for _, variable := range slices.Backward(g.env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// lookPath finds a program on the person's PATH, which may not be this process's.
func (g git) lookPath(program string) (string, error) {
	for _, dir := range filepath.SplitList(g.getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", &exec.Error{Name: program, Err: exec.ErrNotFound}
}

// pipe returns git's output as it is, also when git fails.
func (g git) pipe(input string, args ...string) (string, error) {
	return g.stream(strings.NewReader(input), args...)
}

func (g git) stream(input io.Reader, args ...string) (string, error) {
	program, err := g.lookPath("git")
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, slices.Concat(g.options, args)...)
	cmd.Dir = g.dir
	cmd.Env = g.env
	cmd.WaitDelay = time.Second
	cmd.Stdin = input
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("git %s: %.400s (%w)", args[0], strings.Join(strings.Fields(stderr.String()), " "), err)
	}
	return stdout.String(), nil
}

// run returns git's output without the last newline.
func (g git) run(args ...string) (string, error) { return g.line("", args...) }

// line is run with an input.
func (g git) line(input string, args ...string) (string, error) {
	out, err := g.pipe(input, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// do runs git for its effect.
func (g git) do(args ...string) error {
	_, err := g.pipe("", args...)
	return err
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
	out, err := g.pipe("", args...)
	records := strings.Split(out, "\x00")
	return records[:len(records)-1], err
}

// head returns the commit that is checked out, or "" before the first.
func (g git) head() (string, error) {
	commit, err := g.run("rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if saidNo(err) {
		return "", nil
	}
	return commit, err
}

// saidNo reports whether git exited with 1, which is an answer and no failure.
func saidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// CheckGit returns git's version, and an error if that is too old for worktrees.
func CheckGit(env []string) (version string, err error) {
	out, err := newGit("/", env).run("version")
	if err != nil {
		return "", err
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil {
		return "", fmt.Errorf("cannot read git's version in %q", out)
	}
	version = strings.Fields(out)[2]
	if major < 2 || major == 2 && minor < 38 {
		return version, fmt.Errorf("worktrees need git 2.38 or later, and this is %s", version)
	}
	return version, nil
}
