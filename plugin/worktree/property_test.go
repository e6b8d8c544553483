package worktree

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	oddNames = []string{"a", "src", "b", "-n", "two words", "line\nbreak", `q"'\`, "*", ":(top)x", "日本", "tab\t"}
	anyPath  = rapid.Map(rapid.SliceOfN(rapid.SampledFrom(oddNames), 1, 3), func(names []string) string { return filepath.Join(names...) })
	anyText  = rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"x\n", "y\n", "z\r\n", "end", "\x00\xff"})),
		func(parts []string) string { return strings.Join(parts, "") })
)

// editAtRandom makes files, folders and links take each other's place, and sometimes stages or commits.
func editAtRandom(t *rapid.T, f *fixture, dir string) {
	vacate := func() string {
		path := filepath.Join(dir, anyPath.Draw(t, "path"))
		for parent := filepath.Dir(path); parent != dir; parent = filepath.Dir(parent) {
			if name, _ := filepath.Rel(dir, parent); isFile(dir, name) {
				f.ok(os.Remove(parent))
			}
		}
		f.ok(os.RemoveAll(path))
		f.ok(os.MkdirAll(filepath.Dir(path), 0o700))
		return path
	}
	kinds := rapid.SampledFrom([]string{"write", "executable", "link", "delete", "rename", "chmod", "stage", "commit"})
	for _, kind := range rapid.SliceOfN(kinds, 1, 8).Draw(t, "edits") {
		old := filepath.Join(dir, rapid.SampledFrom(oddNames[:3]).Draw(t, "old"))
		switch kind {
		case "write":
			f.ok(os.WriteFile(vacate(), []byte(anyText.Draw(t, "text")), 0o600))
		case "executable":
			f.ok(os.WriteFile(vacate(), []byte(anyText.Draw(t, "text")), 0o700))
		case "link":
			f.ok(os.Symlink(anyPath.Draw(t, "target"), vacate()))
		case "delete":
			vacate()
		case "rename":
			_ = os.Rename(old, vacate()) // it may be gone
		case "chmod":
			_ = os.Chmod(old, 0o700)
		case "stage":
			f.sh(dir, "git add -A")
		case "commit":
			f.sh(dir, "git add -A; git commit -q --allow-empty -m work")
		}
	}
}

func TestApplyingAReturnGivesTheSameTree(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		f := setUpIn(r, t.TempDir())
		editAtRandom(r, f, f.project)
		tree := f.peer("api")
		f.holds(tree.Dir, f.files(f.project))
		for reworks := rapid.IntRange(0, 2).Draw(r, "reworks"); reworks >= 0; reworks-- {
			editAtRandom(r, f, tree.Dir)
			snapshot, err := tree.Snapshot(Return{})
			f.ok(err)
			if reworks > 0 && rapid.Bool().Draw(r, "left unapplied") {
				continue
			}
			f.apply(snapshot.Commit)
			f.holds(f.project, f.files(tree.Dir))
			if again := f.apply(snapshot.Commit); len(again) > 0 {
				r.Fatalf("applying again changed %q", again)
			}
		}
		editAtRandom(r, f, tree.Dir)
		f.begin(tree, false)
		f.holds(tree.Dir, f.files(f.project))
	})
}

func TestApplyingSeveralItemsInOrderGivesTheSameTree(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		f := setUpIn(r, t.TempDir())
		tree := f.peer("api")
		for _, item := range rapid.SliceOfN(rapid.SampledFrom([]string{"w2", "w3"}), 3, 5).Draw(r, "returns") {
			editAtRandom(r, f, tree.Dir)
			f.apply(f.workOn(item, tree, ":").Commit)
			f.holds(f.project, f.files(tree.Dir))
		}
	})
}
