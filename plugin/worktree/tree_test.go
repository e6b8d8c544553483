package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"maestro/runtime/slp"
	"maestro/store/files"
)

func TestKindsOfProject(t *testing.T) {
	for name, c := range map[string]struct{ script, project string }{
		"plain":            {":", "."},
		"subfolder":        {":", "src"},
		"empty subfolder":  {"mkdir empty", "empty"},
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
			tree := f.tree("api")
			cwd := f.begin(tree, false)
			f.holds(cwd, f.files(f.project))
			f.want(cwd, "git status --short; git branch --show-current; git worktree prune -nv; git worktree list | grep -c 'trees/api.*detached'", "1")
			f.sh(cwd, "echo new >new; echo end >>a")
			f.apply(f.work(tree, ":").Commit)
			f.holds(f.project, f.files(cwd))
			f.remove(tree)
			f.want(f.project, `git fsck --no-dangling >/dev/null 2>&1; ls "$ROOT/trees"; git worktree list | grep trees/api || :`, "")
		})
	}
}

func TestASparseCheckoutDeletesNothing(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "git sparse-checkout init --cone --sparse-index; test ! -e src")
	tree := f.peer("api")
	f.want(tree.Dir, "cat src/b", "b")
	f.apply(f.work(tree, "edit a 1 one").Commit)
	f.want(f.project, "git status --short", "M a")
}

func TestRefusalsLeaveNothing(t *testing.T) {
	for name, c := range map[string]struct{ script, words string }{
		"ignored project":  {"mkdir sub; echo sub >.gitignore", "ignores the project"},
		"planted .git":     {"mkdir sub; git init -q sub", "no longer belongs"},
		"a missing object": {"mkdir sub; touch -t 200001010000 a; git add a; rm -f .git/objects/$(git rev-parse HEAD:a | sed 's|..|&/|')", "git "},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			tree := f.tree("api")
			tree.Project += "/sub"
			f.sh(f.project, c.script)
			_, err := tree.Begin(false)
			f.refused(err, slp.WorktreeFailed, c.words)
			f.want(f.project, `git for-each-ref refs/maestro; ls "$ROOT/trees" .git/worktrees 2>/dev/null | grep -v : || :`, "")
		})
	}
}

func TestOutsideGit(t *testing.T) {
	f := setUpIn(t, t.TempDir())
	tree := Tree{Project: f.root, Dir: filepath.Join(f.root, "tree")}
	_, err := tree.Begin(false)
	f.refused(err, slp.WorktreeFailed, "not in a git repository")
	t.Setenv("GIT_DIR", filepath.Join(f.project, ".git"))
	for _, project := range []string{f.root, f.project} {
		if dir, inGit, err := CommonDir(project); dir != "" || inGit || err != nil {
			t.Errorf("CommonDir(%s) = %q, %v, %v", project, dir, inGit, err)
		}
		t.Setenv("PATH", "")
	}
}

func TestExclude(t *testing.T) {
	for old, want := range map[string]string{"": "/x/\n", "a": "a\n/x/\n", "/x/\r\n": "/x/\r\n", "#/x/\n": "#/x/\n/x/\n"} {
		f := &fixture{failer: t, root: t.TempDir()}
		name := filepath.Join(f.root, "info", "exclude")
		if old != "" {
			f.ok(os.Mkdir(filepath.Dir(name), 0o700))
			f.ok(os.WriteFile(name, []byte(old), 0o600))
		}
		f.ok(Exclude(f.root, "/x/"))
		f.ok(Exclude(f.root, "/x/"))
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("%q became %q, want %q", old, got, want)
		}
	}
}

func TestTheUsersStateIsUntouched(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "echo stashed >>a; git stash -q; echo staged >>a; git add a; echo unstaged >>a; echo new >new")
	const state = "git for-each-ref refs/heads refs/stash; cd .git; cksum index HEAD config logs/HEAD hooks/*"
	before := f.sh(f.project, state)
	tree := f.peer("api")
	f.apply(f.work(tree, "edit a 1 one").Commit)
	f.begin(tree, false)
	f.remove(tree)
	f.want(f.project, state, before)
}

func TestIgnoredFiles(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `echo x >kept.log; git add -f kept.log; touch my.log local global; echo local >.git/info/exclude
		echo global >../ignore; git config core.excludesFile "$ROOT/ignore"`)
	tree := f.peer("api")
	f.want(tree.Dir, "ls", "a kept.log src")
	if got := f.work(tree, "touch build.log local forced.log; git add -f forced.log; echo y >kept.log").Changed; !slices.Equal(got, []string{"forced.log", "kept.log"}) {
		t.Errorf("changed %q", got)
	}
	f.sh(tree.Dir, "echo dist >>.gitignore; touch dist")
	f.begin(tree, false)
	f.want(tree.Dir, "ls", "a build.log kept.log local src")
}

func TestASecondItem(t *testing.T) {
	f := setUp(t)
	tree := f.peer("api")
	folder, _ := os.Stat(tree.Dir)
	first := f.work(tree, "git checkout -qb mine; echo gone >gone; commit; rm gone; echo first >first")
	branch := f.sh(f.project, "echo later >later; git rev-parse mine")
	f.begin(tree, true)
	f.want(tree.Dir, "ls; echo unreturned >unreturned", "a first src")
	f.begin(tree, false)
	f.want(tree.Dir, "ls; git status --short; git rev-parse mine", "a later src "+branch)
	if now, _ := os.Stat(tree.Dir); !os.SameFile(folder, now) {
		t.Error("the folder was replaced")
	}
	if got := f.work(tree, "echo second >second").Changed; !slices.Equal(got, []string{"second"}) {
		t.Errorf("changed %q", got)
	}
	f.remove(tree)
	f.want(f.project, "git branch -qD mine; git reflog expire --expire=now --all; git gc -q --prune=now; git show "+branch+":gone "+tree.Ref+"/1:unreturned", "gone unreturned")
	f.apply(first.Commit)
	f.want(f.project, "ls", "a first later src")
}

func TestThePeersFolderOutlivesItsFiles(t *testing.T) {
	f := setUp(t)
	f.project = filepath.Join(f.project, "src")
	tree := f.tree("api")
	standing, err := os.OpenRoot(f.begin(tree, false))
	f.ok(err)
	defer standing.Close()
	for _, script := range []string{"rm b", "echo c >c", "mv c d"} {
		f.sh(f.project, script)
		f.holds(f.begin(tree, false), f.files(f.project))
	}
	_, err = standing.Stat("d")
	f.ok(err)
}

func TestTheTenthBeginningFollowsTheNinth(t *testing.T) {
	f := setUp(t)
	tree := f.peer("api")
	f.sh(f.project, "git update-ref "+tree.Ref+"/9 "+tree.Ref+"/1; echo later >later")
	f.begin(tree, false)
	if got := f.work(tree, ":").Changed; len(got) > 0 {
		t.Errorf("changed %q", got)
	}
}

func TestReopeningMendsTheWorktree(t *testing.T) {
	for name, damage := range map[string]func(*fixture, Tree){
		"nothing":         func(*fixture, Tree) {},
		"folder deleted":  func(f *fixture, t Tree) { f.ok(os.RemoveAll(t.Dir)) },
		"folder emptied":  func(f *fixture, t Tree) { f.sh(t.Dir, "rm -rf * .git*") },
		".git redirected": func(f *fixture, t Tree) { f.sh(t.Dir, `ln -sf "$PROJECT/a" .git`) },
		"record pruned": func(f *fixture, t Tree) {
			f.ok(os.RemoveAll(t.adminDir()))
			f.begin(t, true)
			f.sh(t.Dir, "git add -A")
		},
		"removed by git": func(f *fixture, t Tree) { f.sh(f.project, "git worktree remove -f "+slp.ShellQuote(t.Dir)) },
		"removed":        func(f *fixture, t Tree) { f.remove(t) },
		"crash halfway":  func(f *fixture, t Tree) { f.ok(t.mark()); f.sh(t.Dir, "rm a .git; echo half >half") },
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			tree := f.peer("api")
			f.work(tree, "echo new >new; rm src/b")
			project, worktree := f.files(f.project), f.files(tree.Dir)
			damage(f, tree)
			f.holds(f.begin(tree, true), worktree)
			f.holds(f.project, project)
			f.want(tree.Dir, "git add -A; git status --short --no-renames", "A new D src/b")
			if got := f.work(tree, ":").Changed; !slices.Equal(got, []string{"new", "src/b"}) {
				t.Errorf("changed %q", got)
			}
		})
	}
}

func TestAMissingWorktreeIsNoEmptyReturn(t *testing.T) {
	f := setUp(t)
	tree := f.peer("api")
	f.ok(os.RemoveAll(tree.Dir))
	_, err := tree.Snapshot(Return{})
	f.refused(err, slp.WorktreeFailed, "missing")
}

func TestAFailedBeginningGoesBack(t *testing.T) {
	f := setUp(t)
	tree := f.peer("api")
	f.sh(tree.Dir, "echo mine >mine")
	before := f.files(tree.Dir)
	f.sh(f.project, "echo later >later; touch .git/"+tree.Ref+"/2.lock")
	_, err := tree.Begin(false)
	f.refused(err, slp.WorktreeFailed, "2.lock")
	f.holds(tree.Dir, before)
	if got := f.work(tree, ":").Changed; !slices.Equal(got, []string{"mine"}) {
		t.Errorf("changed %q", got)
	}
}

func TestRemoveSaysHowToGetTheWorkBack(t *testing.T) {
	f := setUp(t)
	tree := f.peer("api")
	f.sh(tree.Dir, "echo unreturned >new; mkdir c.log; touch c.log/x; chmod 500 c.log")
	f.apply(lastWord(f.remove(tree)))
	f.want(f.project, `cat new; ls "$ROOT/trees"`, "unreturned")
	if again := f.remove(tree); again != "" {
		t.Errorf("removing again said %q", again)
	}
}

func TestRemoveKeepsWhatItCannotSave(t *testing.T) {
	for name, script := range map[string]string{
		"project gone":           `rm -rf "$PROJECT"`,
		"repository made anew":   `rm -rf "$PROJECT/.git"; git init -q "$PROJECT"`,
		"refs not writable":      `touch "$PROJECT/.git/refs/maestro/shop/g1/api/1.lock"`,
		"nested repository":      "git init -q lib; echo x >lib/x",
		"in a tracked folder":    "git init -q src",
		"repository at the root": "rm .git; git init -q",
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			tree := f.peer("api")
			f.sh(tree.Dir, "echo new >new; "+script)
			before := f.files(tree.Dir)
			for range 2 {
				if line := f.remove(tree); !strings.Contains(line, "kept at "+slp.ShellQuote(tree.Dir)) || strings.Contains(line, "\n") {
					t.Errorf("said %q", line)
				}
			}
			f.holds(tree.Dir, before)
		})
	}
}

func TestSubmodules(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git clone -q . ../lib; git submodule -q add "$ROOT/lib" lib; commit`)
	idle, tree := f.peer("web"), f.peer("api")
	f.want(idle.Dir, "ls lib; git status --short", "")
	if f.remove(idle); files.Exists(idle.Dir) {
		t.Error("an empty submodule kept the folder")
	}
	snapshot := f.work(tree, "git submodule -q update --init; echo mine >lib/a; echo new >new")
	if got := snapshot.Changed; len(got) != 2 || !strings.HasPrefix(got[1], "lib/ (a nested repository") {
		t.Errorf("changed %q", got)
	}
	f.apply(snapshot.Commit)
	f.want(f.project, "git status --short", "?? new")
	f.begin(tree, false)
	f.sh(f.project, "git rm -qf lib; echo file >lib")
	_, err := tree.Begin(false)
	f.refused(err, slp.WorktreeFailed, "nested repository")
	f.remove(tree)
	f.want(tree.Dir, "cat lib/a", "mine")
}

func TestTreesOfOneRepositoryRunAtOnce(t *testing.T) {
	f := setUp(t)
	var group sync.WaitGroup
	for i := range 6 {
		tree := f.tree(fmt.Sprint("peer-", i))
		group.Go(func() {
			_, begun := tree.Begin(false)
			_, returned := tree.Snapshot(Return{})
			if _, removed := tree.Remove(); begun != nil || returned != nil || removed != nil || files.Exists(tree.Dir) {
				t.Error(begun, returned, removed)
			}
		})
	}
	group.Wait()
}

func TestNothingASeatWritesRunsAProgram(t *testing.T) {
	const tripwires = `mkdir -p hooks; printf '#!/bin/sh\ntouch "%s/ran"; cat\n' "$ROOT" >"$ROOT/trip"; chmod +x "$ROOT/trip"
		for hook in post-checkout reference-transaction post-index-change pre-commit; do cp "$ROOT/trip" hooks/$hook; done
		arm() { for key in core.fsmonitor filter.x.clean filter.x.smudge diff.x.textconv diff.external gpg.program; do git config "$@" $key "$ROOT/trip"; done
			git config "$@" commit.gpgSign true; git config "$@" submodule.recurse true; git config "$@" core.hooksPath "$PWD/hooks"; }
		nest() { git init -q $1; (cd $1; echo '* filter=x' >.gitattributes; echo x >x; commit); }
		`
	for name, c := range map[string]struct{ project, peer string }{
		"the repository's config": {"echo '* filter=x diff=x' >.gitattributes; arm", ":"},
		"an included file":        {"echo '* filter=x diff=x' >.gitattributes; git config include.path ../shared; arm -f shared", ":"},
		"the .git file":           {":", `nest own; (cd own; arm); echo "gitdir: $PWD/own/.git" >.git; echo '* filter=x' >.gitattributes`},
		"nested repositories": {"nest lib; git add lib; cd lib; arm; echo y >x",
			`nest lib; nest new; git add lib; printf '[submodule "lib"]\npath=lib\nurl=./lib\nignore=none\n' >.gitmodules
			for dir in lib new; do (cd $dir; arm; echo y >x); done`},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, tripwires+c.project)
			tree := f.peer("api")
			f.sh(tree.adminDir(), "touch -t 200001010000 "+freshName)
			snapshot := f.work(tree, tripwires+"edit a 1 one; "+c.peer)
			f.sh(f.root, snapshot.DiffCommand)
			f.apply(snapshot.Commit)
			f.begin(tree, true)
			f.begin(tree, false)
			f.remove(tree)
			if files.Exists(filepath.Join(f.root, "ran")) {
				t.Fatal("git ran a program")
			}
			if name != "the .git file" { // the trap was live: plain git springs it
				f.sh(f.project, `git status </dev/null; test -e "$ROOT/ran"`)
			}
		})
	}
}
