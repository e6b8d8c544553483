package worktree

import (
	"errors"
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"maestro/runtime/slp"
)

// TestMain leaves git with no settings and no identity, and makes the property tests seeded and quick.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err == nil {
		err = errors.Join(os.Setenv("HOME", home), os.Setenv("XDG_CONFIG_HOME", home), os.Setenv("GIT_CONFIG_NOSYSTEM", "1"),
			flag.Set("rapid.seed", "7"), flag.Set("rapid.checks", "8"), flag.Set("rapid.shrinktime", "5s"), flag.Set("rapid.nofailfile", "true"))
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
	root, project string
}

// tenLines prints 1 to 10, one a line.
const tenLines = `printf '%s\n' 1 2 3 4 5 6 7 8 9 10`

func setUp(t *testing.T) *fixture {
	t.Parallel()
	return setUpIn(t, t.TempDir())
}

func setUpIn(t failer, dir string) *fixture {
	root, err := filepath.EvalSymlinks(dir)
	f := &fixture{t, root, filepath.Join(root, `the "shop's" $x`)}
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

func (f *fixture) tree(name string) Tree {
	f.Helper()
	common, _, err := CommonDir(f.project)
	f.ok(err)
	return Tree{f.project, common, filepath.Join(f.root, "trees", name), "refs/maestro/shop/g1/" + name}
}

func (f *fixture) begin(tree Tree, keep bool) string {
	f.Helper()
	cwd, err := tree.Begin(keep)
	f.ok(err)
	return cwd
}

func (f *fixture) peer(name string) Tree {
	f.Helper()
	tree := f.tree(name)
	f.begin(tree, false)
	return tree
}

// work runs a script in the worktree and returns w2.
func (f *fixture) work(tree Tree, script string) slp.Snapshot {
	f.Helper()
	return f.workOn("w2", tree, script)
}

func (f *fixture) workOn(item string, tree Tree, script string, cancelled ...string) slp.Snapshot {
	f.Helper()
	f.sh(tree.Dir, script)
	snapshot, err := tree.Snapshot(Return{item, []string{item}, func(other string) bool { return slices.Contains(cancelled, other) }})
	f.ok(err)
	return snapshot
}

func (f *fixture) apply(commit string) []string {
	f.Helper()
	changed, err := Apply(f.project, commit)
	f.ok(err)
	return changed
}

func (f *fixture) remove(tree Tree) string {
	f.Helper()
	line, err := tree.Remove()
	f.ok(err)
	return line
}

func lastWord(line string) string { return last(strings.Fields(line)) }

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
