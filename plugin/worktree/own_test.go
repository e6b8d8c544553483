package worktree

import "testing"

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

func TestItemsThatShareLinesComeInTogetherUnlessCancelled(t *testing.T) {
	for name, c := range map[string]struct{ other, rework, without string }{
		"the rework rewrites its line": {"edit a 5 five; echo x >src/d", "edit a five FIVE", "a b one 2 3 4 FIVE 6 7 8 9 10"},
		"the rework removes its line":  {"echo 11 >>a; echo x >src/d", "sed '$d' a >b~; mv b~ a", "a b one 2 3 4 5 6 7 8 9 10"},
		"it renames the file":          {"mv a m", "echo x >src/c", "a b c one 2 3 4 5 6 7 8 9 10"},
		"it edits the next line":       {"edit a 2 two; echo x >src/d", "echo x >src/c", "a b c one 2 3 4 5 6 7 8 9 10"},
	} {
		for _, fate := range []string{"applied", "waiting", "cancelled"} {
			t.Run(name+"/"+fate, func(t *testing.T) {
				f := setUp(t)
				tree := f.peer("api")
				f.apply(f.workOn("w2", tree, "edit a 1 one").Commit)
				if other := f.workOn("w3", tree, c.other); fate == "applied" {
					f.apply(other.Commit)
				}
				if fate == "cancelled" {
					f.apply(f.workOn("w2", tree, c.rework, "w3").Commit)
					f.want(f.project, "ls -d ?; ls src; cat a", c.without)
					return
				}
				f.apply(f.workOn("w2", tree, c.rework).Commit)
				f.holds(f.project, f.files(tree.Dir))
			})
		}
	}
}
