package worktree

import (
	"fmt"
	"strings"
	"testing"

	"maestro/runtime/slp"
)

// oldTree makes a worktree as 0.1.0 did, with no filters. Each of returns is an item's id and a script. It
// gives back the base, and the commit of each return.
func (f *fixture) oldTree(returns ...string) (Tree, []string) {
	return f.oldTreeOf("peer-api", returns...)
}

// Peers that are made from the same files share their base, as those of one second did.
func (f *fixture) oldTreeOf(peer slp.Actor, returns ...string) (Tree, []string) {
	tree := f.folder().Tree(peer)
	script := fmt.Sprintf(`peer=%s dir=%s admin=%s; ref=refs/maestro/shop/g1/$peer/1
		export GIT_AUTHOR_EMAIL=maestro@localhost GIT_AUTHOR_DATE=2026-01-01T00:00:00Z GIT_COMMITTER_DATE=2026-01-01T00:00:00Z
		record() { (export GIT_INDEX_FILE="$ROOT/index"; git read-tree HEAD; git -c filter.rot.clean= add -A; git write-tree); }
		base=$(git commit-tree -m 'Maestro: the project as this work began' -p HEAD $(record)); tip=$base; echo $base
		git -c filter.rot.smudge= worktree add -q --detach "$dir" $base; mv .git/worktrees/$peer "$admin"; echo "gitdir: $admin" >"$dir/.git"
		cd "$dir"
		snapshot() {
			eval "since=\${since_$1:=$tip}"
			tip=$(git commit-tree -m "Maestro: snapshot of the work since $since" -m "$base $1" -p $tip $(record)); echo $tip
		}
		`, peer, slp.ShellQuote(tree.dir), slp.ShellQuote(tree.admin()))
	for _, r := range returns {
		item, work, _ := strings.Cut(r, " ")
		script += work + "; snapshot " + item + "\n"
	}
	return tree, strings.Fields(f.sh(f.project, script+"git update-ref $ref $tip"))
}

func TestAWorktreeOfTheLastVersionGoesOn(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
		echo 'secret filter=rot' >.gitattributes; echo plain >secret; commit; rm secret; git checkout -q secret`)
	f.sh(f.project, "git config filter.rot.required false; echo mine >thesis.md; touch -t 200001010000 secret")
	// 0.1.0 took an unchanged file from the index, as the repository holds it.
	f.sh(f.project, "git show :secret >secret")
	tree, commits := f.oldTree("w2 echo cancelled >cancelled", "w3 edit a 1 one")
	f.sh(f.project, "echo plain >secret")
	f.sh(tree.dir, "echo fourth >fourth")

	fourth := &job{fixture: f, Tree: tree, id: 4}
	snapshot := fourth.work("")
	f.lists(snapshot.Changed, "fourth")
	f.want(tree.dir, "cat secret; git rev-parse HEAD", "plain "+f.sh(f.project, "git rev-parse HEAD"))
	f.want(f.project, "git for-each-ref refs/maestro; git reflog expire --expire=now --all; git gc -q --prune=now; git cat-file -e "+commits[0]+" || echo gone", "gone")

	old := &slp.Snapshot{Commit: commits[2], DiffCommand: fmt.Sprintf("git --no-pager --git-dir %s diff --no-ext-diff --no-textconv %s %s --",
		slp.ShellQuote(f.common), commits[1], commits[2])}
	f.want("/", f.folder().Current(old).DiffCommand+" | grep '^+[a-z]'", "+one")
	f.apply(commits[2])
	third := &job{fixture: f, Tree: tree, id: 3}
	third.accept(*old)
	fourth.accept(snapshot)
	f.want(f.project, "ls; head -n 1 a; cat secret", "a fourth secret src thesis.md one plain")
	f.holds(f.add("api").dir, f.files(f.project))
}

func TestAReturnOfAStoppedTeamOfTheLastVersion(t *testing.T) {
	f := setUp(t)
	tree, commits := f.oldTree("w2 echo new >new")
	f.ok(tree.erase())
	f.lists(f.apply(commits[1]).Changed, "new")
	f.want(f.project, "git for-each-ref refs/maestro", "")
	if kept := List(f.root + "/trees"); len(kept) != 1 || !kept[0].Until.IsZero() {
		t.Errorf("listed %+v", kept)
	}
}

func TestOldReturnsOfPeersThatBeganTogetherBothStay(t *testing.T) {
	f := setUp(t)
	_, first := f.oldTreeOf("peer-a", "w2 echo A >from-a")
	_, second := f.oldTreeOf("peer-b", "w3 echo B >from-b")
	f.lists(first[:1], second[0])
	f.apply(first[1])
	f.apply(second[1])
	f.want(f.project, "cat from-a from-b", "A B")
}

func TestAnOldReturnTakesNothingFromALaterOne(t *testing.T) {
	f := setUp(t)
	_, commits := f.oldTree("w2 echo 1 >first", "w2 echo 2 >second")
	f.apply(commits[2])
	f.apply(commits[1])
	f.want(f.project, "cat first second", "1 2")
}

func TestAReworkReplacesAnOldReturn(t *testing.T) {
	const (
		first  = "echo bad >bad; echo good >good; edit a 2 oops; edit a 5 v1"
		rework = "rm bad; edit a oops 2; edit a v1 v2"
	)
	applies := map[string]func(f *fixture, commit string){
		"never applied":     func(*fixture, string) {},
		"applied by 0.1.0":  func(f *fixture, _ string) { f.sh(f.project, first) },
		"applied afterward": func(f *fixture, commit string) { f.apply(commit) },
	}
	reworks := map[string]func(j *job, returned string) string{
		"returned to 0.1.0": func(_ *job, returned string) string { return returned },
		"taken from 0.1.0":  func(j *job, _ string) string { return j.work(rework).Commit },
		"taken afterward": func(j *job, _ string) string {
			j.rework()
			return j.work(rework).Commit
		},
	}
	for applied, apply := range applies {
		for reworked, finish := range reworks {
			t.Run(applied+", and its rework "+reworked, func(t *testing.T) {
				f := setUp(t)
				returns := []string{"w2 " + first}
				if reworked == "returned to 0.1.0" {
					returns = append(returns, "w2 "+rework)
				}
				tree, commits := f.oldTree(returns...)
				apply(f, commits[1])
				f.sh(f.project, "edit a 9 mine")
				j := &job{fixture: f, Tree: tree, id: 2}
				commit := finish(j, commits[len(commits)-1])
				f.apply(commit)
				j.accept(slp.Snapshot{Commit: commit})
				f.want(f.project, "ls; cat a", "a good src 1 2 3 4 v2 6 7 8 mine 10")
			})
		}
	}
}

func TestAReworkOverwritesNoEditOfAnOldReturn(t *testing.T) {
	f := setUp(t)
	tree, commits := f.oldTree("w2 edit a 5 v1; echo bad >bad", "w2 edit a v1 v2; rm bad")
	f.sh(f.project, "edit a 5 mine; echo bad >bad")
	j := &job{fixture: f, Tree: tree, id: 2}
	j.conflicts(slp.Snapshot{Commit: commits[2]}, "both changed: a")
	j.rework()
	_, err := j.try(tenLines + " >a; edit a 5 both")
	f.refused(err, slp.WorktreeFailed, "clean do: bad") // as after any apply that was built on
	j.accept(j.work(""))
	f.want(f.project, "ls; cat a", "a src 1 2 3 4 both 6 7 8 9 10")
}

func TestAReworkTakesBackTheUneditedLinesOfAnOldReturn(t *testing.T) {
	f := setUp(t)
	_, commits := f.oldTree("w2 edit a 2 oops; edit a 8 v1", "w2 edit a oops 2; edit a v1 8; echo new >new")
	f.sh(f.project, "edit a 2 oops; edit a 8 mine")
	f.apply(commits[2])
	f.want(f.project, "cat a new", "1 2 3 4 5 6 7 mine 9 10 new")
}

func TestACancelTakesBackNothingThatOnlyLooksApplied(t *testing.T) {
	f := setUp(t)
	tree, _ := f.oldTree("w2 edit a 5 fix; echo new >new")
	f.sh(f.project, "edit a 5 fix")
	j := &job{fixture: f, Tree: tree, id: 2}
	j.rework()
	_, err := f.folder().Withdraw(j.id)
	f.ok(err)
	f.want(f.project, "ls; grep fix a", "a src fix")
}

func TestAReworkOfAnOldReturnLeavesALaterItemOut(t *testing.T) {
	f := setUp(t)
	tree, _ := f.oldTree("w2 edit a 2 two", "w3 edit a 8 cancelled; echo 3 >three")
	j := &job{fixture: f, Tree: tree, id: 2}
	j.rework()
	j.accept(j.work("echo more >more"))
	f.want(f.project, "ls; cat a", "a more src 1 two 3 4 5 6 7 8 9 10")
}
