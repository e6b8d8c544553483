package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"maestro/runtime/slp"
)

// A branchTeam is a fixture whose team works on a branch.
type branchTeam struct {
	*fixture
	Branch
	team Folder
	dir  string
}

const identify = `git config user.name Owner; git config user.email owner@localhost; `

func (f *fixture) plan(name, setup string) *branchTeam {
	f.Helper()
	f.sh(f.project, identify)
	team := f.folder()
	var err error
	team.Branch, err = PlanBranch(f.project, name, nil)
	f.ok(err)
	team.Home = filepath.Join(f.root, "trees", slp.TeamSlug(name))
	team.Project = f.project
	team.Path = filepath.Join(BranchRoot(team.Home), team.Branch.Folder)
	team.Setup = setup
	return &branchTeam{fixture: f, Branch: team.OnBranch(), team: team, dir: team.Path}
}

func (f *fixture) onBranch(name string) *branchTeam {
	f.Helper()
	b := f.plan(name, "")
	f.ok(b.Make())
	return b
}

func (b *branchTeam) take(item slp.WorkID) slp.Briefing {
	b.Helper()
	briefing, err := b.Take(item)
	b.ok(err)
	return briefing
}

// work takes the item, runs a script, and returns the item.
func (b *branchTeam) work(item slp.WorkID, script string) string {
	b.Helper()
	b.take(item)
	b.sh(b.dir, script)
	snapshot, err := b.Return(item, "request")
	b.ok(err)
	return snapshot.Commit
}

func (b *branchTeam) accept(item slp.WorkID, work string) slp.Merge {
	b.Helper()
	merge, err := b.Commit(item, "Do "+item.String()+"\n", work)
	b.ok(err)
	return merge
}

// gains commits to the branch from outside its worktree.
func (b *branchTeam) gains(script string) {
	b.Helper()
	b.sh(b.project, `git worktree add -q --detach "$ROOT/else" cart; cd "$ROOT/else"; `+script+`; commit
		git update-ref refs/heads/cart HEAD; cd "$PROJECT"; git worktree remove "$ROOT/else"`)
}

func TestAnAcceptCommitsWhatWasReturnedAndTouchesNoCheckout(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `echo loose >>a; echo staged >s; git add s; echo secret >key.log; echo key.log >.worktreeinclude
		git config commit.gpgSign true; git config gpg.program "$ROOT/asks"
		printf '#!/bin/sh\ntouch "%s/ran"; exit 1\n' "$ROOT" >"$ROOT/asks"; chmod +x "$ROOT/asks"
		mkdir -p .git/hooks; cp "$ROOT/asks" .git/hooks/reference-transaction; cp "$ROOT/asks" .git/hooks/pre-commit`)
	before := f.files(f.project)
	const state = `git symbolic-ref HEAD; git rev-parse HEAD; cksum <.git/index`
	was := f.sh(f.project, state)

	b := f.onBranch("fix/$(é)'s")
	f.want(b.dir, `git branch --show-current; git status --porcelain; ls`, "fix/$(é)'s a key.log src")
	work := b.work(1, `edit a 1 one; echo new >new; rm src/b`)
	f.sh(b.dir, `echo late >late`)
	merge := b.accept(1, work)
	f.lists(merge.Changed, "a new src/b")
	if again := b.accept(1, work); again.Commit != merge.Commit || len(again.Changed) != 3 || merge.Unchecked {
		t.Errorf("first %+v, then %+v", merge, again)
	}
	f.want(b.dir, `git log -1 --format='%s %an %ce'; git rev-list --count HEAD; git status --porcelain`, "Do w1 Owner owner@localhost 2 ?? late")
	if stat := b.team.Diffstat(); stat.Commits != 1 || stat.Files["a"] != (slp.Lines{Added: 1, Removed: 1}) || len(stat.Files) != 3 {
		t.Errorf("the diffstat is %+v", stat)
	}
	f.holds(f.project, before)
	f.want(f.project, `test ! -e "$ROOT/ran"; `+state, was)

	lines := b.team.Stop(nil, time.Now())
	f.sh(f.project, `rm .git/hooks/*; git reset -q --hard; git fsck --no-dangling; git switch -q "fix/\$(é)'s"`)
	f.lists(f.apply(lastWord(lines[0])).Changed, "late")
}

func TestBranchesThatCannotBeUsedAreRefused(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git config user.useConfigOnly true; git branch -m trunk; git branch fix/vat`)
	_, err := PlanBranch(f.project, "cart", nil)
	f.refused(err, slp.WorktreeFailed, "git does not know it")
	second := f.plan("cart", "")
	second.team.Home += "-2"
	f.onBranch("cart")
	f.refused(second.team.OnBranch().Make(), slp.WorktreeFailed, "is checked out in")
	for name, words := range map[string]string{
		"trunk": "is checked out in", "cart": "is checked out in", "fix": "beside the branch fix/vat", "Trunk": "beside the branch trunk",
		"a b": "cannot name", "-x": "cannot name", "HEAD": "cannot name", "a..b": "cannot name", "@{-1}": "cannot name",
	} {
		_, err := PlanBranch(f.project, name, nil)
		f.refused(err, slp.AsError(err).Code, words)
	}
}

func TestABranchThatExistsIsContinuedFromASubfolder(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git init -q "$ROOT/lib"; (cd "$ROOT/lib"; touch lib; commit); git submodule -q add "$ROOT/lib" lib; commit
		git switch -qc cart; echo earlier >src/c; commit; git switch -q -`)
	f.project = filepath.Join(f.project, "src")
	b := f.onBranch("cart")
	f.lists(b.accept(1, b.work(1, `cat c >d`)).Changed, "src/d")
	f.want(b.dir, `git ls-tree --format='%(objecttype)' HEAD ../lib; git status --porcelain`, "commit")
	if stat := b.team.Diffstat(); stat.Commits != 2 {
		t.Errorf("the diffstat is %+v", stat)
	}
}

func TestABranchThatOnlyARemoteHasIsContinued(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `git clone -q . ../remote; (cd ../remote; git switch -qc cart; echo earlier >c; commit; git branch both; git branch fix/new)
		git remote add origin "$ROOT/remote"; git fetch -q; git remote add fork "$ROOT/remote"; git fetch -q fork both`)
	b := f.onBranch("cart")
	b.accept(1, b.work(1, `cat c >d`))
	f.want(b.dir, `git status --porcelain --branch; cat d`, "## cart...origin/cart [ahead 1] earlier")
	f.want(f.onBranch("new").dir, `git status --porcelain --branch; ls`, "## new a src")

	_, err := PlanBranch(f.project, "both", nil)
	f.refused(err, slp.InvalidArgument, "fork/both, origin/both")
	f.sh(f.project, `git config checkout.defaultRemote fork`)
	f.want(f.onBranch("both").dir, `git status --porcelain --branch`, "## both...fork/both")
}

func TestAReturnIsMergedOntoATipThatHasMoved(t *testing.T) {
	b := setUp(t).onBranch("cart")
	work := b.work(1, `edit a 1 one`)
	b.gains(`edit a 10 ten; echo theirs >theirs`)
	if merge := b.accept(1, work); !merge.Unchecked {
		t.Errorf("%+v passes for checked", merge)
	}
	b.want(b.dir, `git status --porcelain; cat a theirs`, "one 2 3 4 5 6 7 8 9 ten theirs")

	work = b.work(2, `edit a 5 ours`)
	b.gains(`edit a 5 theirs`)
	_, err := b.Commit(2, "Five\n", work)
	b.refused(err, slp.ApplyConflict, "both changed: a")
	b.lists(b.take(2).Markers, "a")
	_, err = b.Return(2, "request")
	b.refused(err, slp.ApplyConflict, "markers are left")
	b.accept(2, b.work(2, `git show HEAD:a >a; edit a theirs both`))
	b.want(b.dir, `git status --porcelain; git rev-list --count HEAD; cat a`, "5 one 2 3 4 both 6 7 8 9 ten")
}

func TestWithACheckOnlyATreeThatItSawIsCommitted(t *testing.T) {
	b := setUp(t).onBranch("cart")
	accept := func(item slp.WorkID, work string, others ...string) {
		t.Helper()
		merge, err := b.Commit(item, "Done\n", work, append(others, work)...)
		if err != nil || merge.Unchecked {
			t.Fatalf("%s: %+v, %v", item, merge, err)
		}
	}
	// The team's own commits send nothing back, in whatever order they come.
	first, second, third := b.work(1, `edit a 1 one`), b.work(2, `edit a 2 two`), b.work(3, `edit a 3 three`)
	accept(2, second)
	accept(1, first)
	accept(3, third)
	first, second = b.work(4, `edit a 4 four; commit`), b.work(5, `edit a 5 five; commit`)
	accept(4, first, second)
	accept(5, second)

	for i, move := range []func(){func() { b.gains(`touch theirs`) }, func() { b.sh(b.dir, `touch late; commit`) }} {
		item := slp.WorkID(6 + i)
		work := b.work(item, `echo more >>src/b`)
		move()
		tip := b.sh(b.project, `git rev-parse cart`)
		for range 2 {
			_, err := b.Commit(item, "Done\n", work, work)
			b.refused(err, slp.ApplyConflict, "the check has not seen")
		}
		b.want(b.project, `git rev-parse cart`, tip)
		accept(item, b.work(item, `:`))
	}

	b.sh(b.dir, `edit a 9 ours`)
	b.gains(`edit a 9 theirs`)
	_, err := b.CatchUp(8)
	b.refused(err, slp.ApplyConflict, "both changed: a")
	b.lists(b.take(8).Markers, "a")
}

func TestALeadMayCommitByItself(t *testing.T) {
	b := setUp(t).onBranch("cart")
	b.lists(b.accept(1, b.work(1, `edit a 1 one; commit`)).Changed, "")
	b.lists(b.accept(2, b.work(2, `edit a 2 two; commit; edit a two second`)).Changed, "a")
	b.want(b.dir, `git status --porcelain; git log --format=%s; head -2 a`, "Do w2 work work work one second")
	b.take(3)
	b.sh(b.dir, `git switch -qc other`)
	_, err := b.Return(3, "request")
	b.refused(err, slp.WorktreeFailed, "no longer on its branch")
}

func TestTheLeadsItemsShareTheFolder(t *testing.T) {
	b := setUp(t).onBranch("cart")
	first, second := b.work(1, `edit a 1 one`), b.work(2, `edit a one first`)
	b.accept(1, first)
	b.accept(2, second)
	first, second = b.work(3, `edit a 2 two`), b.work(4, `edit a two second`)
	b.accept(4, second)
	b.lists(b.accept(3, first).Changed, "")
	b.want(b.dir, `git status --porcelain; head -2 a`, "first second")

	b.work(5, `echo unwanted >unwanted; edit a 9 nine`)
	wanted := b.work(6, `echo wanted >wanted`)
	for range 2 {
		merge, err := b.Cancel(5)
		b.ok(err)
		b.lists(merge.Changed, "a unwanted")
		b.want(b.dir, `git status --porcelain`, "?? wanted")
		first = lastWord(merge.SetAside)
	}
	_, err := b.Commit(6, "Six\n", wanted)
	b.refused(err, slp.ApplyConflict, "w5, which has been cancelled")
	b.lists(b.accept(6, b.work(6, `:`)).Changed, "wanted")
	merge, err := b.team.Apply(first)
	b.ok(err)
	b.lists(merge.Changed, "a unwanted")
}

func TestAReturnIsToldWhatACancelMayHaveTakenOfIt(t *testing.T) {
	b := setUp(t).onBranch("cart")
	b.take(1)
	b.take(2)
	b.work(1, `echo unwanted >unwanted; echo wanted >wanted`)
	_, err := b.Cancel(1)
	b.ok(err)
	for range 2 { // a request whose reply was lost confirms nothing
		_, err = b.Return(2, "first")
		b.refused(err, slp.WorktreeFailed, "w1 took out what changed while you held w2 too: unwanted, wanted")
	}
	_, err = b.team.Apply(lastWord(slp.AsError(err).Hint))
	b.ok(err)
	b.lists(b.accept(2, b.work(2, `rm unwanted`)).Changed, "wanted")
}

func TestAReturnThatCostsAnotherItemItsWorkMustBeConfirmed(t *testing.T) {
	for name, c := range map[string]struct {
		accepted      bool
		script, words string
	}{
		"a stash under review":    {false, `git stash -uq`, "undoes what you returned for w1, in: one"},
		"a removal after the end": {true, `rm one`, "undoes what you returned for w1, in: one"},
		"a reset":                 {true, `git reset -q --hard HEAD~`, "no longer has the commit"},
	} {
		for meant, files := range map[bool]string{true: ".gitignore a src two", false: ".gitignore a one src two"} {
			t.Run(fmt.Sprint(name, ", meant ", meant), func(t *testing.T) {
				b := setUp(t).onBranch("cart")
				first := b.work(1, `echo 1 >one`)
				if c.accepted {
					b.accept(1, first)
				}
				b.take(2)
				b.sh(b.dir, c.script+`; echo 2 >two`)
				_, err := b.Return(2, "first")
				b.refused(err, slp.WorktreeFailed, c.words)

				switch hint := slp.AsError(err).Hint; {
				case meant:
				case strings.Contains(hint, "git merge"):
					b.sh(b.dir, "git merge -q "+lastWord(hint))
				default:
					_, err = b.team.Apply(lastWord(hint))
					b.ok(err)
				}
				second := b.work(2, `:`)
				if !c.accepted {
					b.accept(1, first)
				}
				b.accept(2, second)
				b.want(b.dir, `git ls-tree --name-only cart`, files)
				b.work(3, `echo 3 >three`) // what has been confirmed is not doubted again
			})
		}
	}
}

func TestAnIncludedFileThatTheBranchComesToTrackStaysThere(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `echo dev.json >.worktreeinclude; echo dev.json >>.gitignore; commit; echo x >dev.json`)
	b := f.onBranch("cart")
	f.sh(f.project, `echo '*.log' >.gitignore; commit; git branch newer`)
	f.lists(b.accept(1, b.work(1, `git merge -q newer; echo y >dev.json`)).Changed, "dev.json")
	f.want(b.dir, `git show cart:dev.json`, "y")
}

func TestACancelTakesOutWhatOnlyItsOwnRulesIgnored(t *testing.T) {
	b := setUp(t).onBranch("cart")
	b.work(1, `printf 'deps/\n.env\n' >>.gitignore; mkdir deps; echo dep >deps/x; echo secret >.env; echo old >run.log`)
	var merge slp.Merge
	for range 2 {
		var err error
		merge, err = b.Cancel(1)
		b.ok(err)
		b.lists(merge.Changed, ".env .gitignore deps/x")
		b.want(b.dir, `git status --porcelain; cat run.log`, "old")
	}
	b.lists(b.accept(2, b.work(2, `echo new >new`)).Changed, "new")

	back, err := b.team.Apply(lastWord(merge.SetAside))
	b.ok(err)
	b.lists(back.Lossy, "")
	b.want(b.dir, `git status --porcelain; cat .env deps/x`, "M .gitignore secret dep")
}

func TestAnIncludedFileIsNeverCommitted(t *testing.T) {
	for name, c := range map[string]struct{ project, lead string }{
		"only the checkout ignores it": {`echo .env >>.gitignore`, `:`},
		"the Lead drops the rule":      {`echo .env >>.gitignore; commit`, `git checkout -q HEAD~ .gitignore`},
		"the Lead edits it":            {`echo .env >>.gitignore`, `echo more >>.env`},
		"the Lead stages everything":   {`echo .env >>.gitignore`, `git add -A`},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, `echo .env >.worktreeinclude; commit; `+c.project+`; echo secret >.env`)
			b := f.onBranch("cart")
			b.accept(1, b.work(1, `echo new >new; `+c.lead))
			f.want(b.dir, `git ls-tree --name-only cart; head -1 .env`, ".gitignore .worktreeinclude a new src secret")

			peer := &job{fixture: f, Tree: b.team.Tree("peer-api"), id: 2}
			cwd, err := peer.Begin(2)
			f.ok(err)
			f.lists(peer.work(`echo peer >peer; echo more >>.env`).Changed, "peer")
			f.want(cwd, `head -1 .env`, "secret")
		})
	}
}

func TestADeletedBranchWorktreeHasItsFilesBackBeforeASeatWorksThere(t *testing.T) {
	b := setUp(t).onBranch("cart")
	b.accept(1, b.work(1, `echo first >first`))
	b.take(2)
	b.ok(os.RemoveAll(b.dir))
	b.ok(b.Make())
	b.want(b.dir, `git status --porcelain; cat first; echo second >second`, "first")
	snapshot, err := b.Return(2, "request")
	b.ok(err)
	b.lists(snapshot.Changed, "second")
}

func TestADeletedBranchWorktreeUndoesNoCommitThatTheBranchHasGained(t *testing.T) {
	b := setUp(t).onBranch("cart")
	work := b.work(1, `echo new >new`)
	b.gains(`echo theirs >theirs`)
	b.ok(os.RemoveAll(b.dir))
	b.accept(1, work)
	b.accept(2, b.work(2, `echo more >more`))
	b.want(b.dir, `git status --porcelain; git ls-tree --name-only cart`, ".gitignore a more new src theirs")
}

func TestADeletedBranchWorktreeComesBackAndIsSweptAtLast(t *testing.T) {
	b := setUp(t).onBranch("cart")
	work := b.work(1, `echo new >new`)
	b.ok(os.RemoveAll(b.dir))
	b.accept(1, work)
	b.want(b.dir, `git status --porcelain; cat new`, "new")
	b.lists(b.team.Stop(nil, time.Now()), "")
	b.ok(Sweep(filepath.Dir(b.team.Home), time.Now().Add(KeptFor+time.Hour)))
	b.want(b.project, `git worktree list | wc -l; ls "$ROOT/trees"; git switch -q cart; git fsck --no-dangling; cat new`, "1 new")
}

func TestSetupSeesNoSeatsChangeAndMakesNoWork(t *testing.T) {
	const setup = `cat a >seen.log; echo made >made; echo rewritten >src/b`
	b := setUp(t).plan("cart", setup)
	b.ok(b.Make())
	runSetup := func(seat *slp.Seat, dir string) {
		t.Helper()
		if !b.team.SetupDue(seat) {
			t.Fatalf("no setup is due for %s", seat.Name)
		}
		b.sh(dir, setup)
		b.ok(b.team.FinishSetup(seat))
		if b.team.SetupDue(seat) {
			t.Fatalf("the setup is still due for %s", seat.Name)
		}
	}
	runSetup(&slp.Seat{Name: slp.Supervisor}, b.dir)
	b.lists(b.accept(1, b.work(1, `echo committed >a`)).Changed, "a")
	b.sh(b.dir, `echo loose >loose`)

	tree := b.team.Tree("peer-api")
	cwd, err := tree.Begin(2)
	b.ok(err)
	b.sh(cwd, `test ! -e loose; git rev-parse HEAD`)
	runSetup(&slp.Seat{Name: "peer-api", Worktree: cwd}, cwd)
	b.want(cwd, `head -1 seen.log; cat a loose made src/b; echo peer >peer`, "1 committed loose made b")
	snapshot, err := tree.Return(2, "request")
	b.ok(err)
	b.lists(snapshot.Changed, "peer")
	_, err = b.team.Accept(2, snapshot.Commit)
	b.ok(err)
	b.lists(b.accept(3, b.work(3, `:`)).Changed, "loose peer")
}

func TestTheLeadsReturnNamesWhatItsCommitLacks(t *testing.T) {
	const setup = `mkdir -p env/bin; touch env/bin/tool setup.log; echo made >lock; echo made >wanted`
	b := setUp(t).plan("cart", setup)
	b.ok(b.Make())
	b.sh(b.dir, setup)
	b.ok(b.team.FinishSetup(&slp.Seat{Name: slp.Supervisor}))
	b.sh(b.dir, `git add wanted; touch -t 210001010000 needed.log`)
	snapshot, err := b.Return(1, "request")
	b.ok(err)
	b.lists(snapshot.Changed, "wanted")
	b.lists(snapshot.FromSetup, "env/ lock")
	b.lists(snapshot.Ignored, "needed.log")

	// A Peer's change to a file of the setup's replaces the Lead's copy.
	peer := &job{fixture: b.fixture, Tree: b.team.Tree("peer-api"), id: 2}
	cwd, err := peer.Begin(2)
	b.ok(err)
	b.sh(cwd, setup)
	b.ok(b.team.FinishSetup(&slp.Seat{Name: "peer-api", Worktree: cwd}))
	_, err = b.team.Accept(2, peer.work(`echo more >>lock`).Commit)
	b.ok(err)
	b.lists(b.accept(1, b.work(1, `:`)).Changed, "lock wanted")
	b.want(b.dir, `git show cart:lock`, "made more")
}

func TestAReturnNamesTheSetupsIgnoredFilesOnlyOnceThePeerHasWrittenThem(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `printf 'deps\ndist\n' >>.gitignore; commit`)
	team := f.folder()
	team.Setup = `mkdir -p deps/x dist/x; touch deps/x/y dist/x/y setup.log`
	f.ok(team.NoteOrigin())
	tree := team.Tree("peer-api")
	cwd, err := tree.Begin(1)
	f.ok(err)
	f.sh(cwd, team.Setup)
	f.ok(team.FinishSetup(&slp.Seat{Name: "peer-api", Worktree: cwd}))
	f.sh(cwd, `echo peer >dist/x/y; touch -t 200001010000 unpacked.log`)
	snapshot, err := tree.Return(1, "first")
	f.ok(err)
	f.lists(snapshot.Ignored, "dist/ unpacked.log")

	_, err = team.Accept(1, snapshot.Commit)
	f.ok(err)
	_, err = tree.Begin(2)
	f.ok(err)
	snapshot, err = tree.Return(2, "second")
	f.ok(err)
	f.lists(snapshot.Ignored, "dist/ unpacked.log")
}

func TestWithNoBranchSetupSeesThePersonsLooseChangesAndNoLaterOnes(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, `echo mine >mine; echo '*.log' >.worktreeinclude; echo token >npmrc.log`)
	team := f.folder()
	team.Setup = "ls"
	f.ok(team.NoteOrigin())
	f.sh(f.project, `echo planted >planted; echo planted >key.log; echo planted >npmrc.log`)
	tree := team.Tree("peer-api")
	cwd, err := tree.Begin(1)
	f.ok(err)
	// The first item is cancelled while the setup runs.
	_, err = tree.Begin(2)
	f.ok(err)
	f.want(cwd, "ls; cat npmrc.log", "a mine npmrc.log src token")
	f.ok(team.FinishSetup(&slp.Seat{Name: "peer-api", Worktree: cwd}))
	f.want(cwd, "ls; cat npmrc.log", "a key.log mine npmrc.log planted src planted")
	if team.SetupDue(&slp.Seat{Name: slp.Lead}) {
		t.Error("the setup is due in the person's own folder")
	}
}

func TestNoSetupRunsIfTheTeamsStartWasNotRecorded(t *testing.T) {
	f := setUp(t)
	team := f.folder()
	team.Setup = "sh planted"
	f.sh(f.project, `echo planted >planted`)
	_, err := team.Tree("peer-api").Begin(1)
	f.refused(err, slp.WorktreeFailed, "were not recorded")
}
