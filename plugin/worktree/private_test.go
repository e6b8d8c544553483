package worktree

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// stopAndSweep returns what the stop said, once the time of what it left is up.
func (f *fixture) stopAndSweep(team Folder) string {
	f.Helper()
	now := time.Now()
	lines := team.Stop(nil, now)
	f.ok(Sweep(filepath.Dir(team.Home), now.Add(KeptFor)))
	return strings.Join(lines, "\n")
}

func TestCommitsInASubmoduleThatIsNotCheckedOutOutliveTheSweep(t *testing.T) {
	const mine = `(cd lib; echo mine >a; commit); `
	for name, c := range map[string]struct{ script, module string }{
		"nothing of its own": {`git submodule -q deinit -f lib`, ""},
		"deinitialised":      {mine + `git submodule -q deinit -f lib`, "lib"},
		"deleted":            {mine + `rm -rf lib`, "lib"},
		"further down":       {`(cd lib/deep; echo mine >a; commit); git submodule -q deinit -f lib`, "lib/modules/deep"},
		"only the inner one": {`cd lib; (cd deep; echo mine >a; commit); git submodule -q deinit -f deep`, "lib/modules/deep"},
		"under a tag":        {mine + `git -C lib tag mine; git submodule -q update`, "lib"},
		"added and removed":  {`git submodule -q add "$ROOT/deep" x/y; (cd x/y; echo mine >a; commit); git rm -qf x/y`, "x/y"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			// No branch of their remotes holds the commits that the project names.
			f.sh(f.project, addSubmodule+`; for dir in lib deep; do (cd ../$dir; git tag v1; git commit -q --amend -m again); done`)
			j := f.add("api")
			f.sh(j.dir, `git submodule -q update --init --recursive; `+c.script)
			said := f.stopAndSweep(f.folder())
			if c.module == "" {
				f.want(f.root, "ls trees", "")
				return
			}
			if !strings.Contains(said, "repositories in it: ") {
				t.Errorf("the stop said %q", said)
			}
			f.want(j.admin("modules", c.module), `git --git-dir=. --work-tree=. log --reflog -p | grep mine$ | tail -n 1`, "+mine")
		})
	}
}

func TestCommitsThatOnlyAPeersWorktreeReachesOutliveTheSweep(t *testing.T) {
	for name, c := range map[string]struct {
		before, after string
		kept          bool
	}{
		"returned":            {`echo 1 >new; commit; git commit -q --amend -m again; git checkout -q HEAD~; git checkout -q -`, `:`, false},
		"on a branch":         {`git switch -qc try; echo 1 >new; commit; git checkout -q HEAD~`, `:`, false},
		"left by a checkout":  {`echo 1 >new; commit; git checkout -q HEAD~`, `:`, true},
		"under a private ref": {`echo 1 >new; commit; git update-ref refs/worktree/try HEAD; git reset -q --hard HEAD~`, `:`, true},
		"after the return":    {`:`, `echo 1 >new; commit`, true},
		"stashed by a rebase": {`:`, `echo mine >a; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi --autostash HEAD`, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			j := f.add("api")
			j.accept(j.work(c.before))
			f.sh(f.add("api").dir, c.after)
			said := f.stopAndSweep(f.folder())
			if files.Exists(j.admin()) != c.kept || strings.Contains(said, "commits that no branch holds") != c.kept {
				t.Errorf("its record exists: %v; the stop said %q", files.Exists(j.admin()), said)
			}
		})
	}
}

func TestTheLeadsCommitsOffTheBranchOutliveTheSweep(t *testing.T) {
	b := setUp(t).onBranch("cart")
	b.sh(b.dir, `git checkout -q --detach; echo mine >a; commit`)
	if said := b.stopAndSweep(b.team); !strings.Contains(said, "commits that no branch holds") {
		t.Errorf("the stop said %q", said)
	}
	b.want(b.dir, `git show HEAD:a`, "mine")
}

func TestACommitInASubmoduleAfterTheStopOutlivesTheSweep(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, addSubmodule)
	j := f.add("api")
	f.folder().Stop(nil, time.Now())
	f.sh(j.dir, `git submodule -q update --init; (cd lib; echo mine >a; commit); git submodule -q deinit -f lib`)
	f.sh(j.admin("modules", "lib"), `touch -t 210001010000 HEAD`)
	f.stopAndSweep(f.folder())
	f.want(j.admin("modules", "lib"), `git --git-dir=. show HEAD:a`, "mine")
}

func TestADeletedWorktreeThatCannotComeBackKeepsItsSubmodulesCommits(t *testing.T) {
	const work = `git submodule -q update --init; (cd lib; echo mine >a; commit); rm -rf "$PWD"`
	f := setUp(t)
	f.sh(f.project, addSubmodule+`; echo 'a filter=x' >.gitattributes; commit`)
	b := f.onBranch("cart")
	peer := b.team.Tree("peer-api")
	_, err := peer.Begin(1)
	f.ok(err)
	f.sh(peer.dir, work)
	f.sh(f.project, `git config filter.x.clean cat; git config filter.x.smudge false; git config filter.x.required true`)
	_, err = peer.Begin(2)
	f.refused(err, slp.WorktreeFailed, "smudge")
	f.sh(f.project, `git config --remove-section filter.x`)
	f.sh(b.dir, work)
	f.sh(f.project, `git config filter.x.clean ./refused`)
	b.team.Stop(nil, time.Now())
	for _, tree := range []Tree{peer, b.tree} {
		f.want(tree.admin("modules", "lib"), `git --git-dir=. --work-tree=. show HEAD:a`, "mine")
	}
	f.sh(f.project, `git config --remove-section filter.x; git switch -q cart`)
}
