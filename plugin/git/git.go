// Package git runs the git command as the person configured it, but with no hook, no file monitor and
// no network, and reads what it prints. Start with New. It knows nothing of teams or snapshots.
package git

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

	"maestro/store/files"
)

// timeout ends a git that hangs, as it does on a .gitignore that is a named pipe.
const timeout = 10 * time.Minute

// A Runner is a way to run the git command: where, and with which environment and options.
type Runner struct {
	Dir     string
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

// New runs git with the person's settings, less hooks and file monitors.
func New(dir string, env []string) Runner {
	if len(env) == 0 {
		env = os.Environ()
	}
	return Runner{Dir: dir, env: Environment(env)}.
		WithEnv("LC_ALL=C", "GIT_TERMINAL_PROMPT=0",
			"GIT_ALLOW_PROTOCOL=", // a partial clone fetches nothing
			"PYTHONSAFEPATH=1",    // "python -m filter" loads nothing from a folder that a seat writes
			"GIT_AUTHOR_NAME=Maestro", "GIT_AUTHOR_EMAIL="+Author, "GIT_COMMITTER_NAME=Maestro", "GIT_COMMITTER_EMAIL="+Author).
		WithConfig("core.hooksPath="+os.DevNull, "core.fsmonitor=", "submodule.recurse=false")
}

// Author is the address on the commits that hold snapshots.
const Author = "maestro@localhost"

// AsPerson takes Maestro's name off the commits. env is the one that New was given.
func (g Runner) AsPerson(env []string) Runner {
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

func (g Runner) WithEnv(variables ...string) Runner {
	g.env = slices.Concat(g.env, variables)
	return g
}

func (g Runner) WithConfig(settings ...string) Runner {
	for _, setting := range settings {
		g.options = slices.Concat(g.options, []string{"-c", setting})
	}
	return g
}

// In has git work on the files below dir, with the given index.
func (g Runner) In(dir, index string) Runner {
	g.Dir = dir
	return g.WithEnv("GIT_WORK_TREE="+dir, "GIT_INDEX_FILE="+index)
}

// WithoutPathBelow takes off PATH the folders in which a seat could plant a program.
func (g Runner) WithoutPathBelow(roots ...string) Runner {
	dirs := slices.DeleteFunc(filepath.SplitList(g.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || slices.ContainsFunc(roots, func(root string) bool { return Within(root, dir) || Within(root, files.Real(dir)) })
	})
	return g.WithEnv("PATH=" + strings.Join(dirs, ":"))
}

// Within reports whether path, as it is spelled, is dir or lies below it.
func Within(dir, path string) bool { return path == dir || strings.HasPrefix(path, dir+"/") }

// Borrowing has git read more object folders.
func (g Runner) Borrowing(folders ...string) Runner {
	const name = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
	list := g.Getenv(name)
	for _, dir := range folders {
		list += ":" + alternate(dir)
	}
	return g.WithEnv(name + "=" + strings.TrimPrefix(list, ":"))
}

// alternate writes a path for git's list of object folders, which colons separate.
func alternate(dir string) string {
	if !strings.Contains(dir, ":") {
		return dir
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
}

func (g Runner) Getenv(name string) string {
	for _, variable := range slices.Backward(g.env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// LookPath finds a program on the person's PATH, which may not be this process's.
func (g Runner) LookPath(program string) (string, error) {
	for _, dir := range filepath.SplitList(g.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", &exec.Error{Name: program, Err: exec.ErrNotFound}
}

// Pipe returns git's output as it is, also when git fails.
func (g Runner) Pipe(input string, args ...string) (string, error) {
	return g.Stream(strings.NewReader(input), args...)
}

func (g Runner) Stream(input io.Reader, args ...string) (string, error) {
	program, err := g.LookPath("git")
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, slices.Concat(g.options, args)...)
	cmd.Dir = g.Dir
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

// Run returns git's output without the last newline.
func (g Runner) Run(args ...string) (string, error) { return g.Line("", args...) }

// Line is Run with an input.
func (g Runner) Line(input string, args ...string) (string, error) {
	out, err := g.Pipe(input, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Do runs git for its effect.
func (g Runner) Do(args ...string) error {
	_, err := g.Pipe("", args...)
	return err
}

// Feed gives git the records on its input. With none there is nothing to do.
func (g Runner) Feed(records []string, args ...string) error {
	if len(records) == 0 {
		return nil
	}
	_, err := g.Pipe(strings.Join(records, "\x00")+"\x00", args...)
	return err
}

// List returns the records that git prints under -z.
func (g Runner) List(args ...string) ([]string, error) {
	out, err := g.Pipe("", args...)
	records := strings.Split(out, "\x00")
	return records[:len(records)-1], err
}

// SaidNo reports whether git exited with 1, which is an answer and no failure.
func SaidNo(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// Check returns git's version, and an error if that is too old for worktrees.
func Check(env []string) (version string, err error) {
	out, err := New("/", env).Run("version")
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
