package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"maestro/plugin/git"
	"maestro/runtime/slp"
)

// TestMain leaves git with no settings and no identity.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err == nil {
		err = errors.Join(os.Setenv("HOME", home), os.Setenv("XDG_CONFIG_HOME", home), os.Setenv("GIT_CONFIG_NOSYSTEM", "1"))
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	m.Run()
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

// A fixture is a repository whose path needs quoting, with one commit.
type fixture struct {
	failer
	root, project, common string
	items                 slp.WorkID
}

// tenLines prints 1 to 10, one a line.
const tenLines = `printf '%s\n' 1 2 3 4 5 6 7 8 9 10`

func setUp(t *testing.T) *fixture {
	t.Parallel()
	return setUpIn(t, t.TempDir())
}

func setUpIn(t failer, dir string) *fixture {
	root, err := filepath.EvalSymlinks(dir)
	f := &fixture{failer: t, root: root, project: filepath.Join(root, `the "shop's": $x`)}
	f.ok(errors.Join(err, os.Mkdir(f.project, 0o700)))
	f.sh(f.project, `git init -q; mkdir src; `+tenLines+` >a; echo b >src/b; echo '*.log' >.gitignore; commit`)
	return f
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatalf("%v", err)
	}
}

// sh runs a script, in which commit commits everything and edit FILE OLD NEW replaces a line.
func (f *fixture) sh(dir, script string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", `git() { command git -c user.name=t -c user.email=t@localhost -c protocol.file.allow=always "$@"; }
		commit() { git add -A; git commit -qm work; }
		edit() { sed "s/^$2\$/$3/" "$1" >"$1~"; cat "$1~" >"$1"; rm "$1~"; }
		`+script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "ROOT="+f.root, "PROJECT="+f.project)
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

// want runs a script and compares the words that it prints.
func (f *fixture) want(dir, script, want string) {
	f.Helper()
	if got := f.sh(dir, script); got != want {
		f.Fatalf("%s:\n got %s\nwant %s", script, got, want)
	}
}

func (f *fixture) refused(err error, code slp.Code, words string) {
	f.Helper()
	if !slp.Is(err, code) || !strings.Contains(err.Error(), words) {
		f.Fatalf("got %v, want %s with %q", err, code, words)
	}
}

func (f *fixture) folder() Folder {
	f.Helper()
	if f.common == "" {
		var err error
		f.common, err = git.CommonDir(f.project, nil)
		f.ok(err)
	}
	return Folder{Path: f.project, CommonDir: f.common, Home: filepath.Join(f.root, "trees", "shop"), OldRefs: "refs/maestro/shop/g1/"}
}

// A job is one item in one Peer's worktree.
type job struct {
	*fixture
	Tree
	id       slp.WorkID
	cwd      string
	requests int
}

func (f *fixture) add(peer string) *job {
	f.Helper()
	f.items++
	j := &job{fixture: f, Tree: f.folder().Tree(slp.Actor("peer-" + peer)), id: f.items}
	var err error
	j.cwd, err = j.Begin(j.id)
	f.ok(err)
	return j
}

// try runs a script in the worktree, and returns the item.
func (j *job) try(script string) (slp.Snapshot, error) {
	j.Helper()
	if script != "" {
		j.sh(j.dir, script)
	}
	j.requests++
	return j.Return(j.id, fmt.Sprint(j.id, j.requests))
}

func (j *job) work(script string) slp.Snapshot {
	j.Helper()
	snapshot, err := j.try(script)
	j.ok(err)
	return snapshot
}

func (j *job) rework() slp.Briefing {
	j.Helper()
	briefing, err := j.Take(&slp.Item{ID: j.id, State: slp.Returned, Granted: true}, false)
	j.ok(err)
	return briefing
}

func (j *job) accept(snapshot slp.Snapshot) slp.Merge {
	j.Helper()
	merge, err := j.fixture.folder().Accept(j.id, snapshot.Commit)
	j.ok(err)
	return merge
}

// conflicts checks that an accept is refused, and changes nothing.
func (j *job) conflicts(snapshot slp.Snapshot, words string) {
	j.Helper()
	before := j.files(j.project)
	_, err := j.fixture.folder().Accept(j.id, snapshot.Commit)
	j.refused(err, slp.ApplyConflict, words)
	j.holds(j.project, before)
}

func (f *fixture) apply(commit string) slp.Merge {
	f.Helper()
	merge, err := f.folder().Apply(commit)
	f.ok(err)
	return merge
}

func (f *fixture) lists(got []string, want string) {
	f.Helper()
	if strings.Join(got, " ") != want {
		f.Fatalf("got %q, want %s", got, want)
	}
}

func lastWord(line string) string { return line[strings.LastIndex(line, " ")+1:] }

// files describes each file below dir, apart from those in its .git.
func (f *fixture) files(dir string) map[string]string {
	f.Helper()
	files := map[string]string{}
	f.ok(filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, dir+"/")
		if err != nil || d.IsDir() || name == ".git" || strings.HasPrefix(name, ".git/") {
			return err
		}
		if d.Type() == fs.ModeSymlink {
			target, err := os.Readlink(path)
			files[name] = "link " + target
			return err
		}
		info, err := d.Info()
		f.ok(err)
		data, err := os.ReadFile(path)
		files[name] = (info.Mode() & 0o100).String() + string(data)
		return err
	}))
	return files
}

func (f *fixture) holds(dir string, want map[string]string) {
	f.Helper()
	if got := f.files(dir); !maps.Equal(got, want) {
		f.Fatalf("%s:\n got %q\nwant %q", dir, got, want)
	}
}
