package worktree

import (
	"strings"
	"testing"
)

func TestAReturnBringsOnlyItsOwnItem(t *testing.T) {
	for name, c := range map[string]struct {
		applied []int // of the four returns
		want    string
	}{
		"the second item alone":  {[]int{1}, "1 2 3 4 five 6 7 8 9 10 b theirs"},
		"a rework alone":         {[]int{2}, "one 2 3 4 5 6 7 8 nine 10 b"},
		"a rework over its own":  {[]int{0, 2}, "one 2 3 4 5 6 7 8 nine 10 b"},
		"the other's rework":     {[]int{3}, "1 2 3 4 FIVE 6 7 8 9 10 b"},
		"all, as they came":      {[]int{0, 1, 2, 3}, "one 2 3 4 FIVE 6 7 8 nine 10 b"},
		"the last two, reversed": {[]int{3, 2}, "one 2 3 4 FIVE 6 7 8 nine 10 b"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			tree := f.peer("api")
			commits := []string{
				f.workOn("w2", tree, "edit a 1 one; echo ours >src/c").Commit,
				f.workOn("w3", tree, "edit a 5 five; echo theirs >src/d").Commit,
				f.workOn("w2", tree, "edit a 9 nine; rm src/c").Commit,
				f.workOn("w3", tree, "edit a five FIVE; rm src/d").Commit,
			}
			f.remove(tree)
			f.sh(f.project, "git gc -q --prune=now")
			for _, n := range c.applied {
				f.apply(commits[n])
			}
			f.want(f.project, "cat a src/*", c.want)
		})
	}
}

func TestAReworkOfAnotherItemsLinesTakesThatFileAlong(t *testing.T) {
	for name, applied := range map[string]bool{"the other was applied": true, "it was not": false} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			tree := f.peer("api")
			f.apply(f.workOn("w2", tree, "edit a 1 one").Commit)
			if other := f.workOn("w3", tree, "edit a 5 five; edit a 9 nine; echo x >src/d; rm src/b"); applied {
				f.apply(other.Commit)
			}
			rework := f.workOn("w2", tree, "edit a five FIVE; mkdir src/b; echo x >src/b/c")
			if changed := strings.Join(rework.Changed, " "); changed != "a src/b src/b/c" {
				t.Errorf("it has changed %s", changed)
			}
			f.want("/", rework.DiffCommand+" a | grep '^+[^+]'", "+one +FIVE +nine")
			f.apply(rework.Commit)
			f.want(f.project, "cat a src/b/c", "one 2 3 4 FIVE 6 7 8 nine 10 x")
		})
	}
}
