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
	tree := f.folder().Tree("peer-api")
	script := fmt.Sprintf(`dir=%s admin=%s ref=refs/maestro/shop/g1/peer-api/1
		export GIT_AUTHOR_EMAIL=maestro@localhost
		record() { (export GIT_INDEX_FILE="$ROOT/index"; git read-tree HEAD; git -c filter.rot.clean= add -A; git write-tree); }
		base=$(git commit-tree -m 'Maestro: the project as this work began' -p HEAD $(record)); tip=$base; echo $base
		git -c filter.rot.smudge= worktree add -q --detach "$dir" $base; mv .git/worktrees/peer-api "$admin"; echo "gitdir: $admin" >"$dir/.git"
		cd "$dir"
		snapshot() { tip=$(git commit-tree -m "Maestro: snapshot of the work since $tip" -m "$base $1" -p $tip $(record)); echo $tip; }
		`, slp.ShellQuote(tree.dir), slp.ShellQuote(tree.admin()))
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
