package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"maestro/runtime/slp"
)

func TestTwoPeersChangeOneFileApart(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "chmod 600 a")
	first, second := f.work(f.peer("api"), "edit a 2 two"), f.work(f.peer("web"), "edit a 9 nine; chmod +x a")
	repository := f.files(filepath.Join(f.project, ".git"))
	var group sync.WaitGroup
	for _, snapshot := range []slp.Snapshot{first, second} {
		group.Go(func() {
			if changed, err := Apply(f.project, snapshot.Commit); err != nil || !slices.Equal(changed, []string{"a"}) {
				t.Errorf("changed %q, %v", changed, err)
			}
		})
	}
	group.Wait()
	f.holds(filepath.Join(f.project, ".git"), repository)
	f.want(f.project, "cat a; ls -l a | cut -c1-10; ls -A | wc -l", "1 two 3 4 5 6 7 8 nine 10 -rwx------ 4")
	f.want("/", first.DiffCommand+" | grep '^[-+]'", "--- a/a +++ b/a -2 +two")
}

func TestRework(t *testing.T) {
	const first, second = "edit a 1 one; edit a 4 four; edit a 7 seven; echo x >extra; rm src/b; " + tenLines + " >new",
		"edit a one 1; edit a four FOUR; rm extra; echo b >src/b; edit new 1 one"
	for name, c := range map[string]struct {
		applied   bool
		then, new string
	}{
		"the first was not applied": {false, ":", ""},
		"the first was applied":     {true, ":", ""},
		"applied and reverted":      {true, "git checkout -q .; git clean -fdq", ""},
		"applied and committed":     {true, "commit", ""},
		"applied and added to":      {true, "echo more >>new", " more"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			tree := f.peer("api")
			if snapshot := f.work(tree, first); c.applied {
				f.apply(snapshot.Commit)
			}
			f.sh(f.project, c.then+"; edit a 10 ten")
			snapshot := f.work(tree, second)
			for range 2 {
				f.apply(snapshot.Commit)
				f.want(f.project, "cat a src/b new; test ! -e extra", "1 2 3 FOUR 5 6 seven 8 9 ten b one 2 3 4 5 6 7 8 9 10"+c.new)
			}
		})
	}
}

func TestReworkThatOnlyUndoes(t *testing.T) {
	f := setUp(t)
	tree := f.peer("api")
	f.apply(f.work(tree, "edit a 1 one; edit a 5 five").Commit)
	f.sh(f.project, "edit a 10 ten")
	f.apply(f.work(tree, "edit a five 5").Commit)
	f.want(f.project, "cat a", "one 2 3 4 5 6 7 8 9 ten")
	f.apply(f.work(tree, "edit a one 1").Commit)
	f.want(f.project, "cat a", "1 2 3 4 5 6 7 8 9 ten")
}

func TestReworkThatAvoidsAConflict(t *testing.T) {
	f := setUp(t)
	tree := f.peer("api")
	f.sh(f.project, "edit a 2 ours")
	_, err := Apply(f.project, f.work(tree, "edit a 2 theirs; edit a 8 eight").Commit)
	f.refused(err, slp.ApplyConflict, `["a"]`)
	f.apply(f.work(tree, "edit a theirs 2").Commit)
	f.want(f.project, "cat a", "1 ours 3 4 5 6 7 eight 9 10")
}

func TestAConflictChangesNothingAndItsHintWorks(t *testing.T) {
	f := setUp(t)
	snapshot := f.work(f.peer("api"), `edit a 2 theirs; rm src/b; printf 'x\0' >bin; echo theirs >both; echo new >new; echo theirs >x.log; git add -f x.log`)
	f.sh(f.project, `edit a 2 ours; echo ours >src/b; printf 'y\0' >bin; echo ours >both; echo ours >x.log`)
	before := f.files(f.project)
	_, err := Apply(f.project, snapshot.Commit)
	f.refused(err, slp.ApplyConflict, `["a" "bin" "both" "src/b" "x.log"]`)
	f.holds(f.project, before)
	for range 2 {
		f.apply(lastWord(slp.AsError(err).Hint))
		f.want(f.project, "head -n 7 a | cut -c1-7; cat new src/b; cat bin bin.returned | tr -d '\\0'", "1 <<<<<<< ours ======= theirs >>>>>>> 3 new ours yx")
		f.want(f.project, "ls *.returned", "bin.returned")
	}
}

func TestApplyTakesEverythingBackWhenAPathIsInTheWay(t *testing.T) {
	for name, c := range map[string]struct{ peer, project string }{
		"a file":   {"mkdir z; echo x >z/x", "echo mine >z"},
		"a link":   {"mkdir z; echo x >z/x", `ln -s "$ROOT" z`},
		"a folder": {"echo x >z", "mkdir z; echo mine >z/my.log"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			snapshot := f.work(f.peer("api"), "edit a 1 one; rm -r src; mkdir new; echo x >new/x; "+c.peer)
			f.sh(f.project, c.project)
			before := f.files(f.project)
			_, err := Apply(f.project, snapshot.Commit)
			f.refused(err, slp.ApplyConflict, `"z"`)
			f.holds(f.project, before)
			f.sh(f.project, `test ! -e new; test ! -e "$ROOT/x"; mv z y`)
			f.apply(snapshot.Commit)
			f.want(f.project, "head -n 1 a; cat new/x", "one x")
		})
	}
}

func TestEmptyFoldersAreNotInTheWay(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "mkdir -p z/y/x")
	f.apply(f.work(f.peer("api"), "echo file >z").Commit)
	f.want(f.project, "cat z", "file")
}

func TestApplyKeepsLineEndings(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "git config core.autocrlf true; rm a; git checkout -q a")
	snapshot := f.work(f.peer("api"), `printf '11\r\n' >>a`)
	f.sh(f.project, `printf '0\r\n' | cat - a >b; mv b a`)
	f.apply(snapshot.Commit)
	f.want(f.project, `tr '\r' r <a`, "0r 1r 2r 3r 4r 5r 6r 7r 8r 9r 10r 11r")
}

func TestApplyRefusesWhatIsNoSnapshot(t *testing.T) {
	f := setUp(t)
	for _, commit := range []string{"", "+", "--all", "HEAD", "abcdef12", f.sh(f.project, "git rev-parse HEAD")} {
		_, err := Apply(f.project, commit)
		f.refused(err, slp.WorktreeFailed, "not a snapshot")
	}
	f.ok(os.RemoveAll(filepath.Join(f.project, ".git")))
	_, err := Apply(f.project, "abcdef12")
	f.refused(err, slp.WorktreeFailed, "not in a git repository")
}

// What an onlooker can see is what a kill can leave.
func TestNoFileIsEverMissingDuringAnApply(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "for n in $(seq 100 199); do echo old >file$n; done")
	snapshot := f.work(f.peer("api"), "for name in file*; do echo newer >$name; done")
	var applied atomic.Bool
	var onlooker sync.WaitGroup
	onlooker.Go(func() {
		for next := 100; next < 200 && !applied.Load(); {
			if info, err := os.Stat(filepath.Join(f.project, fmt.Sprint("file", next))); err != nil {
				t.Error(err)
				return
			} else if info.Size() > int64(len("old\n")) {
				next++
			}
		}
	})
	_, err := Apply(f.project, snapshot.Commit)
	applied.Store(true)
	onlooker.Wait()
	f.ok(err)
	f.want(f.project, "cat file* | sort -u", "newer")
}
