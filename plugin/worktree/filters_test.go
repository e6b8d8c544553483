//go:build harness

package worktree

import (
	"os"
	"testing"
	"time"
)

func TestLFSAndGitCrypt(t *testing.T) {
	for name, settings := range map[string]string{
		"as installed":   "git lfs install --local",
		"skip smudge":    "git lfs install --local --skip-smudge",
		"shared storage": `git lfs install --local; git config lfs.storage "$ROOT/lfs"`,
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, settings+`; git-crypt init
				printf '*.bin filter=lfs diff=lfs merge=lfs -text\nsecret* filter=git-crypt diff=git-crypt\n' >.gitattributes
				head -c 300000 /dev/urandom >model.bin; echo old >old.bin; echo key=1 >secret.txt; commit; echo loose >>model.bin`)
			const stored = `find .git "$ROOT/lfs" -path '*objects/*' -type f 2>/dev/null | sort`
			before := f.sh(f.project, stored)
			j := f.add("api")
			f.want(j.dir, "cat secret.txt; wc -c <model.bin", "key=1 300006")
			if name != "skip smudge" {
				f.want(j.dir, "cat old.bin", "old")
			}
			j.accept(j.work("echo new >new.bin; echo key=2 >>secret.txt"))
			f.want(f.project, "cat new.bin secret.txt; wc -c <model.bin", "new key=1 key=2 300006")
			f.want(f.project, stored, before)

			j = f.add("api")
			snapshot := j.work("commit; git mv secret.txt secret2.txt; echo theirs >new.bin")
			f.sh(f.project, "echo ours >new.bin")
			j.conflicts(snapshot, "new.bin")
			f.lists(j.rework().Unmarked, "new.bin")
			j.accept(j.work(""))
			f.want(f.project, "cat new.bin secret2.txt; wc -c <model.bin", "theirs key=1 key=2 300006")
		})
	}
}

func TestLFSAndGitCryptInAWorktreeOfTheLastVersion(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git lfs install --local; git-crypt init; printf '*.bin filter=lfs -text\nsecret filter=git-crypt\n' >.gitattributes
		echo big >model.bin; echo key >secret; commit`)
	// 0.1.0 ran no filter, and took unchanged files as the repository holds them.
	f.sh(f.project, "git show :secret >secret; git show :model.bin >model.bin; cp .git/config ../config; git config --remove-section filter.git-crypt; git config --remove-section filter.lfs")
	tree, _ := f.oldTree()
	f.sh(f.project, "cp ../config .git/config; echo big >model.bin; echo key >secret")
	j := &job{fixture: f, Tree: tree, id: 2}
	f.lists(j.work("echo new >new").Changed, "new")
	f.want(tree.dir, "cat model.bin secret", "big key")
}

func TestLFSAndGitCryptOnABranch(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git lfs install --local; git-crypt init; printf '*.bin filter=lfs -text\nsecret filter=git-crypt\n' >.gitattributes
		echo big >model.bin; echo key=1 >secret; commit`)
	b := f.onBranch("cart")
	f.lists(b.accept(1, b.work(1, "cat model.bin secret >new.bin; echo key=2 >secret")).Changed, "new.bin secret")
	b.team.Stop(nil, time.Now())
	f.ok(os.RemoveAll(b.team.Home))
	f.want(f.project, "git switch -q cart; cat new.bin secret; git show cart:new.bin | head -c 7; git show cart:secret | grep -ac GITCRYPT", "big key=1 key=2 version1")
}
