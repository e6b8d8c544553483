package worktree

import "testing"

func TestAReturnNamesNoCache(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `printf '*.pyc\nlib/\ndeps/\ntarget/\n' >>.gitignore; commit`)
	snapshot := f.add("api").work(`mkdir -p src/__pycache__ deps/x/__pycache__ deps/.cache target/debug .tool/v lib/__pycache__
		touch src/__pycache__/b.pyc deps/x/__pycache__/y.pyc deps/.cache/z target/CACHEDIR.TAG target/debug/shop
		echo '*' >.tool/.gitignore; touch .tool/CACHEDIR.TAG .tool/v/seen
		touch lib/__pycache__/meant.pyc lib/meant.py src/fixture.log`)
	f.lists(snapshot.Ignored, "lib/ src/fixture.log")
}
