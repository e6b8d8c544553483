package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/plugin/worktree/swap"
	"maestro/runtime/slp"
)

func TestTwoPeersChangeOneFileApart(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "chmod 600 a")
	api, web := f.add("api"), f.add("web")
	first, second := api.work("edit a 2 two"), web.work("edit a 9 nine; chmod +x a; git mv a z")
	if got := first.Lines["a"]; got != (slp.Lines{Added: 1, Removed: 1}) {
		t.Errorf("counted %+v", got)
	}
	repository := f.files(filepath.Join(f.project, ".git"))
	api.accept(first)
	f.want(f.project, "ls -l a | cut -c1-10", "-rw-------")
	web.accept(second)
	f.lists(web.accept(second).Changed, "a z")
	f.holds(filepath.Join(f.project, ".git"), repository)
	f.want(f.project, "cat z; test -x z; ls -A", "1 two 3 4 5 6 7 8 nine 10 .git .gitignore src z")
}

func TestAConflictIsResolvedInARework(t *testing.T) {
	f := setUp(t)
	j := f.add("api")
	snapshot := j.work(`edit a 2 theirs; printf 'x\0' >bin; echo new >new`)
	f.sh(f.project, `edit a 2 ours; printf 'y\0' >bin; commit; echo later >later`)
	j.conflicts(snapshot, "a, bin")
	for range 2 {
		briefing := j.rework()
		f.lists(briefing.Markers, "a")
		f.lists(briefing.Unmarked, "bin")
	}
	f.want(j.dir, "git rev-parse HEAD; cat later", f.sh(f.project, "git rev-parse HEAD")+" later")
	_, err := j.try("")
	f.refused(err, slp.ApplyConflict, "markers are left in: a")
	j.work(tenLines + " >a; edit a 2 both")
	// A second rework leaves the resolved file alone, and does not conflict there again.
	f.lists(j.rework().Markers, "")
	j.accept(j.work("echo newer >new"))
	f.want(f.project, "head -n 3 a; cat new later", "1 both 3 newer later")
}

func TestAReworkReplacesWhatWasApplied(t *testing.T) {
	const first, second = "edit a 1 one; edit a 4 four; edit a 7 seven; echo x >extra; rm src/b; " + tenLines + " >new",
		"edit a one 1; edit a four FOUR; rm extra; mkdir -p src; echo b >src/b; edit new 1 one"
	for name, c := range map[string]struct{ then, new string }{
		"applied":               {":", ""},
		"applied and reverted":  {"git checkout -q .; git clean -fdq", ""},
		"applied and committed": {"commit", ""},
		"applied and added to":  {"echo more >>new; commit", " more"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			j := f.add("api")
			f.apply(j.work(first).Commit)
			f.sh(f.project, c.then+"; edit a 10 ten")
			j.rework()
			j.accept(j.work(second))
			f.want(f.project, "cat a src/b new; test ! -e extra", "1 2 3 FOUR 5 6 seven 8 9 ten b one 2 3 4 5 6 7 8 9 10"+c.new)
		})
	}
}

func TestAReworkLeavesTheSameChangeOfAnotherPeer(t *testing.T) {
	for _, triedFirst := range []bool{false, true} {
		f := setUpIn(t, t.TempDir())
		const same = "echo same >>a; echo same >same"
		api, web := f.add("api"), f.add("web")
		dropped := web.work(same)
		if triedFirst {
			f.apply(dropped.Commit)
		}
		api.accept(api.work(same))
		f.sh(f.project, "commit")
		f.apply(dropped.Commit)
		web.accept(web.work(tenLines + " >a; rm same; echo other >other"))
		f.want(f.project, "tail -n 1 a; cat same other", "same same other")
	}
}

func TestACancelTakesBackAnApply(t *testing.T) {
	f := setUp(t)
	j := f.add("api")
	f.apply(j.work("edit a 1 one; echo new >new").Commit)
	f.sh(f.project, "edit a 9 nine")
	_, err := f.folder().Withdraw(j.id)
	f.ok(err)
	f.want(f.project, "cat a; ls", "1 2 3 4 5 6 7 8 nine 10 a src")
}

func TestForcingAConflict(t *testing.T) {
	f := setUp(t)
	j := f.add("api")
	snapshot := j.work(`edit a 2 theirs; printf 'x\0' >bin; echo new >new`)
	f.sh(f.project, `edit a 2 ours; printf 'y\0' >bin`)
	_, err := f.folder().Apply(snapshot.Commit)
	f.refused(err, slp.ApplyConflict, "a, bin")
	f.apply(lastWord(slp.AsError(err).Hint))
	f.want(f.project, "head -n 7 a | cut -c1-7; cat new; cat bin bin.returned | tr -d '\\0'", "1 <<<<<<< ours ======= theirs >>>>>>> 3 new yx")
	f.sh(f.project, "echo resolved >a")
	j.accept(snapshot)
	f.want(f.project, "cat a", "resolved")
}

func TestATrialThatWasThrownAwayCountsAsNoMerge(t *testing.T) {
	const discard = "git checkout -q .; git clean -fdq"
	for name, c := range map[string]struct{ before, force, after string }{
		"forced":                      {"edit a 2 ours; commit", "+", discard},
		"forced, and edited after":    {"edit a 2 ours; commit", "+", discard + "; edit a 9 nine"},
		"plain, and overtaken after":  {":", "", discard + "; edit a 2 ours"},
		"plain, and an edit is close": {":", "", discard + "; edit a 3 three"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			j := f.add("api")
			snapshot := j.work("edit a 2 theirs; echo new >new")
			f.sh(f.project, c.before)
			f.apply(c.force + snapshot.Commit)
			f.sh(f.project, c.after)

			j.conflicts(snapshot, "both changed: a")
			f.lists(j.rework().Markers, "a")
			j.accept(j.work("echo both >a"))
			f.want(f.project, "cat a new", "both new")
		})
	}
}

func TestAForcedConflictMayBeResolvedTheTeamsWay(t *testing.T) {
	f := setUp(t)
	j := f.add("api")
	snapshot := j.work(`edit a 2 theirs; printf 'x\0' >bin; echo new >new`)
	f.sh(f.project, `edit a 2 ours; printf 'y\0' >bin; commit`)
	f.apply("+" + snapshot.Commit)
	f.sh(f.project, "git checkout -q a; rm bin.returned")
	j.accept(snapshot)
	f.want(f.project, "git status --porcelain", "?? new")
}

func TestWhatNoSnapshotHoldsIsNeverReplaced(t *testing.T) {
	for name, c := range map[string]struct{ peer, project string }{
		"an ignored file":   {"echo x >z.log; git add -f z.log", "echo mine >z.log"},
		"no longer ignored": {"echo x >z.log; : >.gitignore", "echo mine >z.log"},
		"an ignored link":   {"mkdir z.log; echo x >z.log/x; git add -f z.log", `ln -s "$ROOT" z.log`},
		"a folder":          {"echo x >z", "mkdir z; echo mine >z/z.log"},
		"a tracked folder":  {"rm -r src; echo x >src", "echo mine >src/z.log"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, c.project)
			j := f.add("api")
			j.conflicts(j.work("edit a 1 one; "+c.peer), "z.log")
		})
	}
}

func TestAReturnThatUndoesALooseChange(t *testing.T) {
	const loose = "echo mine >thesis.md; edit a 2 mine; echo 'my edit' >>a; rm src/b"
	for name, c := range map[string]struct{ script, refused, stays, confirmed string }{
		"clean":            {"git clean -fq", "thesis.md", "1 mine 3 4 5 6 7 8 9 10 my edit a thesis.md", "1 mine 3 4 5 6 7 8 9 10 my edit a"},
		"stash, then edit": {"git stash -q; edit a 6 six", "a, src/b", "1 mine 3 4 5 six 7 8 9 10 my edit a thesis.md", "1 2 3 4 5 six 7 8 9 10 a src thesis.md"},
		"the next line":    {"git checkout -q a; edit a 3 three; echo peer >>a", "a", "1 mine three 4 5 6 7 8 9 10 my edit peer a thesis.md", "1 2 three 4 5 6 7 8 9 10 peer a thesis.md"},
		"one hunk":         {"edit a mine 2", "a", "1 mine 3 4 5 6 7 8 9 10 my edit a thesis.md", "1 2 3 4 5 6 7 8 9 10 my edit a thesis.md"},
	} {
		for _, whose := range []string{"the person's", "the team's"} {
			t.Run(name+", "+whose, func(t *testing.T) {
				f := setUp(t)
				want := c.stays
				if whose == "the team's" {
					f.ok(f.folder().NoteOrigin())
					want = c.confirmed
				}
				f.sh(f.project, loose)
				f.ok(f.folder().NoteOrigin())
				j := f.add("api")
				_, err := j.try(c.script)
				f.refused(err, slp.WorktreeFailed, ": "+c.refused)
				j.requests-- // a request whose reply was lost confirms nothing
				_, err = j.try("")
				f.refused(err, slp.WorktreeFailed, ": "+c.refused)
				merge := j.accept(j.work(""))
				const show = "cat a; find . -name .git -prune -o -type f -print | cut -d/ -f2 | grep -v ignore | sort"
				f.want(f.project, show, want)
				if whose == "the person's" {
					f.lists(merge.Stays, strings.ReplaceAll(c.refused, ",", ""))
				}
				wayBack, _, _ := strings.Cut(strings.TrimPrefix(slp.AsError(err).Hint, "put them back with "), ", and return")
				f.want(j.dir, wayBack+"; "+show, c.stays)
			})
		}
	}
}

func TestWorkingOnALooseChangeIsNoUndoing(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "echo draft >notes; "+tenLines+" >thesis.md; edit a 2 mine; echo 'my edit' >>a")
	j := f.add("api")
	j.accept(j.work("echo rewritten >notes; mv thesis.md final.md; edit a mine better; edit a 'my edit' 'my edit, improved'; git stash -q; git stash pop -q; commit"))
	f.holds(f.project, f.files(j.dir))
}

func TestAReturnFromAnotherHistory(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "echo second >second; commit")
	j := f.add("api")
	_, err := j.try("git switch -qc old HEAD~; echo fix >fix; commit")
	f.refused(err, slp.WorktreeFailed, "no longer descends")
	head := f.sh(f.project, "git rev-parse HEAD")
	f.lists(j.work("git merge -q "+head).Changed, "fix")
}

func TestUndoIsExactUnderALossyFilter(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git config filter.strip.clean 'sed /^out/d'; echo '*.nb filter=strip' >.gitattributes
		printf 'code\nout 42\n' >n.nb; ln -s a link; commit; chmod 640 n.nb`)
	before := f.files(f.project)
	j := f.add("api")
	snapshot := j.work("echo more >>n.nb; rm -r link src; mkdir link; echo x >link/x; echo file >src")
	merge := j.accept(snapshot)
	f.lists(merge.Lossy, "n.nb")
	f.want(merge.Replaced, "cat n.nb", "code out 42")
	f.sh(f.project, "echo edited >>src")
	_, err := f.folder().Undo(snapshot.Commit)
	f.refused(err, slp.ApplyConflict, "src")
	f.sh(f.project, "echo file >src")
	_, err = f.folder().Undo(snapshot.Commit)
	f.ok(err)
	f.holds(f.project, before)
	f.want(f.project, "ls -l n.nb | cut -c1-10", "-rw-r-----")
}

func TestAMergeKeepsLineEndings(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, "git config core.autocrlf true; rm a; git checkout -q a")
	j := f.add("api")
	snapshot := j.work(`printf '11\r\n' >>a`)
	f.sh(f.project, `printf '0\r\n' | cat - a >b; mv b a`)
	j.accept(snapshot)
	f.want(f.project, `tr '\r' r <a`, "0r 1r 2r 3r 4r 5r 6r 7r 8r 9r 10r 11r")
}

// A smudge filter runs after git has read the team's folder and before any file is replaced.
func TestThePersonEditsDuringAMerge(t *testing.T) {
	f := setUp(t)
	j := f.add("api")
	snapshot := j.work("edit a 1 one; echo new >new; echo more >>src/b; echo 'new filter=person' >.gitattributes")
	f.sh(f.root, `ln -s "$PROJECT" here; echo 'cat; cd "$(dirname "$0")"; if mkdir once 2>/dev/null; then echo typed | cat - here/src/b >saved; mv saved here/src/b; fi' >person
		git -C here config filter.person.smudge "sh $ROOT/person"`)
	j.accept(snapshot)
	f.want(f.project, "head -n 1 a; cat new src/b; ls -A", "one new typed b more .git .gitattributes .gitignore a new src")
}

func TestAFileSavedAtTheLastMomentStays(t *testing.T) {
	f := setUp(t)
	f.sh(f.root, "mkdir -p staging/new; echo merged >staging/new/a")
	after, err := swap.Read(filepath.Join(f.root, "staging/new"), "a")
	f.ok(err)
	for _, file := range []swap.File{{Path: "a", After: after}, {Path: "a", Before: after, After: after}, {Path: "a", Before: after}} {
		if err := swap.All(f.project, filepath.Join(f.root, "staging"), []swap.File{file}); !errors.Is(err, swap.ErrEdited) {
			t.Errorf("%+v: %v", file, err)
		}
		f.want(f.project, "git status --short", "")
	}
}

func TestAHalfMadeMergeIsTakenBack(t *testing.T) {
	f := setUp(t)
	before := f.files(f.project)
	j := f.add("api")
	snapshot := j.work("edit a 1 one; echo new >new; rm src/b")
	j.accept(snapshot)
	f.ok(os.Rename(f.folder().store("merges", "000001.json"), f.folder().store("unfinished.json")))
	f.sh(f.project, "rm new")
	f.ok(f.folder().Recover())
	f.holds(f.project, before)
	j.accept(snapshot)
	f.holds(f.project, f.files(j.dir))
}

func TestApplyRefusesWhatIsNoSnapshot(t *testing.T) {
	f := setUp(t)
	for _, commit := range []string{"", "+", "--all", "HEAD", "../x", "abcdef12", f.sh(f.project, "git rev-parse HEAD")} {
		_, err := f.folder().Apply(commit)
		f.refused(err, slp.WorktreeFailed, "not a snapshot")
	}
}

func TestOddNamesAreMergedAndUndone(t *testing.T) {
	f := setUp(t)
	// Some disks refuse a name that is not UTF-8.
	f.sh(f.project, `for name in -rf ' ' '*' ':(top)x' 'a"b\c' 'two
lines' "$(printf 'caf\351')"; do echo old >"./$name" || :; done`)
	before := f.files(f.project)
	j := f.add("api")
	snapshot := j.work(`find . -maxdepth 1 -type f ! -name '.*' -exec sh -c 'echo new >>"$1"' - {} ';'`)
	j.accept(snapshot)
	f.holds(f.project, f.files(j.dir))
	_, err := f.folder().Undo(snapshot.Commit)
	f.ok(err)
	f.holds(f.project, before)
}

func TestAReworkDoesNotCallThePeersOwnFilesAnothers(t *testing.T) {
	f := setUp(t)
	one, other := f.add("one"), f.add("other")
	one.accept(one.work("edit a 1 one; echo one >src/b; echo one >theirs"))
	other.conflicts(other.work("edit a 10 ten; echo other >src/b"), "src/b")
	for range 2 {
		briefing := other.rework()
		f.lists(briefing.Markers, "src/b")
		f.lists(briefing.Loose, "theirs")
	}
}
