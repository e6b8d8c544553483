package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/files"
)

func TestKindsOfProject(t *testing.T) {
	for name, c := range map[string]struct{ script, project string }{
		"plain":            {":", "."},
		"subfolder":        {":", "src"},
		"empty subfolder":  {"rm src/b", "src"},
		"linked worktree":  {"git worktree add -q ../linked", "../linked/src"},
		"submodule":        {`git clone -q . ../lib; git submodule -q add "$ROOT/lib" lib`, "lib"},
		"no commit":        {"rm -rf .git; git init -q", "."},
		"nothing at all":   {"rm -rf .git .gitignore *; git init -q", "."},
		"sha256":           {"rm -rf .git; git init -q --object-format=sha256; commit", "."},
		"split index":      {"git config core.splitIndex true; git update-index --split-index", "."},
		"shallow":          {"echo c >c; commit; git clone -q --depth 1 --no-local . ../shallow", "../shallow"},
		"unfinished merge": {"git checkout -qb x; edit a 1 x; commit; git checkout -q -; edit a 1 y; commit; git merge x || :", "."},
		"hidden edits": {"git update-index --skip-worktree a; git update-index --assume-unchanged src/b; " +
			"echo more >>a; echo more >>src/b; echo c >c; git add -N c", "."},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, c.script)
			f.project = filepath.Join(f.project, c.project)
			const state = "git for-each-ref; git rev-parse -q --verify HEAD || :; git ls-files -s; git count-objects"
			before := f.sh(f.project, state)
			j := f.add("api")
			f.holds(j.cwd, f.files(f.project))
			f.want(j.cwd, "git rev-parse -q --verify HEAD || :", f.sh(f.project, "git rev-parse -q --verify HEAD || :"))
			f.want(j.cwd, "git worktree prune -nv; git worktree list | grep -c shop/peer-api", "1")
			f.sh(j.cwd, "echo new >new; echo end >>a")
			j.accept(j.work(""))
			f.holds(f.project, f.files(j.cwd))
			f.want(f.project, state, before)
		})
	}
}

func TestLooseChangesAreLooseInTheWorktree(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git init -q --bare ../remote; echo mine >thesis.md; edit a 1 mine; touch my.log`)
	j := f.add("api")
	f.want(j.dir, "git status --short; git branch --show-current", "M a ?? thesis.md")
	briefing, err := j.Take(&slp.Item{ID: j.id, State: slp.Open}, false)
	f.ok(err)
	f.lists(briefing.Loose, "a thesis.md")
	f.lists(briefing.Missing, "my.log")
	snapshot := j.work(`git switch -qc fix; echo fix >fix; git add fix; git commit -qm fix; git push -q "$ROOT/remote" fix`)
	f.want(f.root, "git -C remote ls-tree -r --name-only fix; git -C remote show fix:a | head -n 1", ".gitignore a fix src/b 1")
	f.lists(j.accept(snapshot).Changed, "fix")
	f.want(f.project, "cat thesis.md fix; head -n 1 a", "mine fix mine")
}

func TestASparseCheckoutDeletesNothing(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "git sparse-checkout init --cone --sparse-index; test ! -e src")
	j := f.add("api")
	f.want(j.dir, "cat src/b; git status --short", "b")
	j.accept(j.work("edit a 1 one"))
	f.want(f.project, "git status --short", "M a")
}

func TestWhatCountsAsOutsideGit(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "mkdir plain; touch plain/x")
	for _, project := range []string{f.root, filepath.Join(f.project, "plain")} {
		if dir, err := git.CommonDir(project, nil); dir != "" || err != nil {
			t.Errorf("CommonDir(%s) = %q, %v", project, dir, err)
		}
	}
	if dir, err := git.CommonDir(f.project, []string{"PATH="}); dir != "" || err != nil {
		t.Errorf("with no git: %q, %v", dir, err)
	}
	_, err := Folder{Path: f.root, Home: f.root}.Tree("peer-api").Begin(1)
	f.refused(err, slp.WorktreeFailed, "not in a git repository")
	folder := f.folder()
	folder.Path += "/plain"
	_, err = folder.Tree("peer-api").Begin(1)
	f.refused(err, slp.WorktreeFailed, "tracks nothing")
	f.sh(folder.Path, "git init -q")
	_, err = folder.Tree("peer-api").Begin(1)
	f.refused(err, slp.WorktreeFailed, "no longer belongs")
}

func TestIgnoredFiles(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `echo x >kept.log; git add -f kept.log; printf '.env\ncache/\n' >>.gitignore; echo .env >.worktreeinclude; commit
		echo secret >.env; touch my.log`)
	j := f.add("api")
	f.want(j.dir, "ls; cat .env", "a kept.log src secret")
	snapshot := j.work("mkdir -p cache/x; touch cache/x/y build.log forced.log; git add -f forced.log .env; echo y >kept.log")
	f.lists(snapshot.Changed, "forced.log kept.log")
	f.lists(snapshot.Ignored, "build.log cache/")
	// Untracking a file deletes nothing.
	snapshot = j.work("git rm -q --cached a; echo a >>.gitignore; echo dist >>.gitignore; touch dist; echo other >.env")
	f.lists(snapshot.Changed, ".gitignore forced.log kept.log")
	f.lists(snapshot.Ignored, ".env build.log cache/ dist")
	f.want(f.add("api").dir, "ls", "a build.log cache kept.log src")
}

func TestTheNextItem(t *testing.T) {
	f := setUp(t)
	j := f.add("api")
	folder, _ := os.Stat(j.dir)
	first := j.work("git checkout -qb mine; echo first >first; commit")
	branch := f.sh(f.project, "echo later >later; git rev-parse mine")
	f.sh(j.dir, "echo unreturned >unreturned")
	j = f.add("api")
	f.want(j.dir, "ls; git status --short; git branch --show-current; git rev-parse mine", "a later src ?? later "+branch)
	if now, _ := os.Stat(j.dir); !os.SameFile(folder, now) {
		t.Error("the folder was replaced")
	}
	f.lists(j.work("echo second >second").Changed, "second")
	f.sh(f.project, "git branch -qD mine; git reflog expire --expire=now --all; git gc -q --prune=now")
	f.want(f.root, "cut -d' ' -f3- trees/shop/snapshots/set-aside | sh | grep '^+[a-z]'", "+first +unreturned")
	f.want("/", first.DiffCommand+" | grep '^+[a-z]'", "+first")
	f.apply(first.Commit[:8])
	f.want(f.project, "ls", "a first later src")
}

func TestASnapshotSurvivesARewrittenHistory(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "echo staged >staged; git add staged")
	first := f.add("api").work("edit a 1 one; echo more >>staged")
	f.sh(f.project, "git rm -q --cached staged; edit a 9 nine; git commit -q --amend -am again")
	f.add("api")
	f.sh(f.project, "git reflog expire --expire=now --all; git gc -q --prune=now")
	f.apply(first.Commit)
	f.want(f.project, "cat a staged", "one 2 3 4 5 6 7 8 nine 10 staged more")
}

func TestThePeersFolderOutlivesItsFiles(t *testing.T) {
	f := setUp(t)
	f.project = filepath.Join(f.project, "src")
	standing, err := os.OpenRoot(f.add("api").cwd)
	f.ok(err)
	defer standing.Close()
	for _, script := range []string{"rm b", "echo c >c", "mv c d"} {
		f.sh(f.project, script)
		f.holds(f.add("api").cwd, f.files(f.project))
	}
	_, err = standing.Stat("d")
	f.ok(err)
}

func TestMending(t *testing.T) {
	for name, damage := range map[string]func(*job){
		"folder deleted":  func(j *job) { j.ok(os.RemoveAll(j.dir)) },
		".git redirected": func(j *job) { j.sh(j.dir, `ln -sf "$PROJECT/a" .git`) },
		"record pruned":   func(j *job) { j.ok(os.RemoveAll(j.admin())) },
		"removed by git":  func(j *job) { j.sh(j.project, "git worktree remove -f "+slp.ShellQuote(j.dir)) },
		"crash halfway": func(j *job) {
			j.ok(j.with(func(w *loadedTree) error { w.Filling = true; return w.save() }))
			j.sh(j.dir, "rm a .git; echo half >half")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			j := f.add("api")
			j.work("echo new >new; rm src/b")
			worktree := f.files(j.dir)
			damage(j)
			f.ok(j.Mend())
			j.Refresh()
			f.holds(j.dir, worktree)
			f.want(j.dir, "git status --short", "D src/b ?? new")
			f.lists(j.work("").Changed, "new src/b")
		})
	}
}

func TestAMissingWorktreeIsNoEmptyReturn(t *testing.T) {
	_, err := setUp(t).add("api").try(`rm -rf "$PWD"`)
	if !slp.Is(err, slp.WorktreeFailed) {
		t.Fatal(err)
	}
}

func TestAStopLosesNothing(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "echo mine >thesis.md")
	done, busy, nested := f.add("done"), f.add("busy"), f.add("nested")
	done.accept(done.work("git switch -qc fix; echo done >done; mkdir c.log; touch c.log/x; chmod 500 c.log"))
	f.sh(busy.dir, "git clean -fq; echo unreturned >new; echo rows >fixture.log")
	f.sh(nested.dir, "git init -q lib; echo x >lib/x")
	now := time.Now()
	lines := f.folder().Stop(map[slp.Actor]slp.WorkID{"peer-busy": busy.id}, now)
	if len(lines) != 2 || !strings.Contains(lines[1], "repositories in it: lib") {
		t.Fatalf("said %q", lines)
	}
	f.lists(f.folder().Stop(nil, now), strings.Join(lines, " "))
	root := filepath.Dir(f.folder().Home)
	f.ok(Sweep(root, now.Add(KeptFor-time.Hour)))
	f.want(root, "ls shop", "peer-busy peer-done peer-nested snapshots stopped.json")
	f.ok(Sweep(root, now.Add(KeptFor)))
	f.want(root, "ls shop; cat shop/peer-busy/fixture.log", "peer-busy peer-nested snapshots stopped.json rows")
	if kept := List(root); len(kept) != 1 || kept[0].Bytes == 0 || !kept[0].Until.IsZero() {
		t.Errorf("listed %+v", kept)
	}
	// The project moves, and the work still comes back.
	f.ok(os.Rename(f.project, f.project+"2"))
	f.project += "2"
	f.common = ""
	f.apply(lastWord(lines[0]))
	f.want(f.project, "git switch -q fix; cat thesis.md new", "mine unreturned")
}

func TestFinishedWorkGoesInTime(t *testing.T) {
	f := setUp(t)
	f.ok(f.folder().NoteOrigin())
	f.folder().DropIfUnused()
	f.want(f.root, "ls trees", "")
	j := f.add("api")
	j.accept(j.work("echo new >new"))
	f.lists(f.folder().Stop(nil, time.Now()), "")
	f.ok(Sweep(filepath.Join(f.root, "trees"), time.Now().Add(KeptFor)))
	f.want(f.project, `ls "$ROOT/trees"; git worktree list | wc -l`, "1")
}

func TestSubmodulesDoNotArrive(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git clone -q . ../lib; git submodule -q add "$ROOT/lib" lib; commit`)
	j := f.add("api")
	f.want(j.dir, "ls lib; git status --short", "")
	snapshot := j.work("git submodule -q update --init; (cd lib; echo mine >a; commit); git add lib; echo new >new; git init -q own; touch own/x")
	f.lists(snapshot.Changed, "new")
	f.lists(snapshot.Repositories, "lib own")
	j.accept(snapshot)
	f.want(f.project, "git status --short", "?? new")
	f.sh(f.project, "git rm -qf lib; echo file >lib")
	_, err := j.Begin(9)
	f.refused(err, slp.WorktreeFailed, "nested repository")
	f.want(j.dir, "cat lib/a", "mine")
}

func TestTreesOfOneRepositoryRunAtOnce(t *testing.T) {
	f := setUp(t)
	folder := f.folder()
	var group sync.WaitGroup
	for i := range slp.WorkID(4) {
		tree := folder.Tree(slp.Actor(fmt.Sprint("peer-", i)))
		group.Go(func() {
			_, begun := tree.Begin(i + 1)
			written := os.WriteFile(filepath.Join(tree.dir, i.String()), []byte(i.String()), 0o600)
			snapshot, returned := tree.Return(i+1, "")
			if _, err := folder.Accept(i+1, snapshot.Commit); err != nil {
				t.Error(begun, written, returned, err)
			}
		})
	}
	group.Wait()
	f.want(f.project, "ls -A", ".git .gitignore a src w0 w1 w2 w3")
}

func TestADriverThatASeatCanWriteIsRefused(t *testing.T) {
	for setting, refused := range map[string]bool{
		`filter.x.clean ./tools/strip`:                 true,
		`filter.x.smudge "python3 src/b"`:              true,
		`filter.x.clean "sh a"`:                        true,
		`merge.x.driver "$PROJECT/merge %A %B"`:        true,
		`filter.x.process "$ROOT/trees/shop/peer-a/f"`: true,
		`filter.x.clean "tool a -- %f"`:                false,
		`filter.x.clean "sed s/a/b/"`:                  false,
		`filter.x.clean "$ROOT/strip"`:                 false,
	} {
		t.Run(setting, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, "git config "+setting)
			_, err := f.folder().Tree("peer-api").Begin(1)
			if refused {
				f.refused(err, slp.WorktreeFailed, strings.Fields(setting)[0])
			} else {
				f.ok(err)
			}
		})
	}
	f := setUp(t)
	f.sh(f.project, "git config include.path ../shared; git config -f shared filter.x.clean cat")
	_, err := f.folder().Tree("peer-api").Begin(1)
	f.refused(err, slp.WorktreeFailed, "shared")
}

func TestNothingASeatWritesRunsAProgram(t *testing.T) {
	const tripwires = `mkdir -p hooks; printf '#!/bin/sh\ntouch "%s/ran"; cat\n' "$ROOT" >"$ROOT/trip"; chmod +x "$ROOT/trip"
		for hook in post-checkout reference-transaction post-index-change pre-commit; do cp "$ROOT/trip" hooks/$hook; done
		arm() { for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external gpg.program; do git config "$@" $key "$ROOT/trip"; done
			git config "$@" commit.gpgSign true; git config "$@" submodule.recurse true; git config "$@" core.hooksPath "$PWD/hooks"; }
		nest() { git init -q $1; (cd $1; echo '* filter=x' >.gitattributes; echo x >x; commit); }
		`
	for name, c := range map[string]struct{ project, peer string }{
		"the repository's config": {"echo '* diff=x' >.gitattributes; arm; git config --remove-section filter.x", ":"},
		"the .git file":           {":", `nest own; (cd own; arm); echo "gitdir: $PWD/own/.git" >.git; echo '* filter=x' >.gitattributes`},
		"nested repositories": {"nest lib; git add lib; cd lib; arm; echo y >x",
			`nest lib; nest new; git add lib; printf '[submodule "lib"]\npath=lib\nurl=./lib\nignore=none\n' >.gitmodules
			for dir in lib new; do (cd $dir; arm; echo y >x); done`},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, tripwires+c.project)
			j := f.add("api")
			snapshot := j.work(tripwires + "edit a 1 one; " + c.peer)
			j.Refresh()
			f.sh(f.root, snapshot.DiffCommand)
			j.accept(snapshot)
			f.add("api")
			f.folder().Stop(map[slp.Actor]slp.WorkID{"peer-api": 2}, time.Now())
			if files.Exists(filepath.Join(f.root, "ran")) {
				t.Fatal("git ran a program")
			}
			if name != "the .git file" { // the trap was live: plain git springs it
				f.sh(f.project, `git status </dev/null; test -e "$ROOT/ran"`)
			}
		})
	}
}
