package worktree

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"maestro/runtime/slp"
)

// addSubmodule gives the project the submodule lib, which has one of its own, lib/deep.
const addSubmodule = `git clone -q . ../deep; git clone -q . ../lib; (cd ../lib; git submodule -q add "$ROOT/deep" deep; commit)
	git submodule -q add "$ROOT/lib" lib; commit`

func TestWorkInsideARepositoryIsNamedAndOutlivesTheSweep(t *testing.T) {
	// The setup leaves files of its own in a submodule, and clones a dependency.
	const setup = `git submodule -q update --init --recursive; touch lib/built; git clone -q "$ROOT/deep" dependency`
	for name, c := range map[string]struct{ script, named, kept string }{
		"untouched":            {`touch lib/a lib/ignored.log dependency/ignored.log`, "", ""},
		"an edit":              {`echo mine >lib/a`, "lib", "lib"},
		"a new file":           {`echo mine >lib/new`, "lib", "lib"},
		"further down":         {`echo mine >lib/deep/a`, "lib", "lib"},
		"an unpushed move":     {`(cd lib; echo mine >a; commit); git add lib`, "lib", "lib"},
		"a stash":              {`cd lib; echo mine >a; git stash -q`, "", "lib"},
		"a stash further down": {`cd lib/deep; echo mine >a; git stash -q`, "", "lib"},
		"the setup's clone":    {`cd dependency; echo mine >a; commit`, "dependency", "dependency"},
		"a new repository":     {`git init -q own; echo mine >own/a`, "own", "own"},
		"a submodule, no .git": {`rm -rf lib; mkdir lib; echo mine >lib/a`, "lib", "lib"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, addSubmodule)
			b := f.plan("cart", setup)
			b.ok(b.Make())
			b.sh(b.dir, setup)
			b.ok(b.team.FinishSetup(&slp.Seat{Name: slp.Supervisor}))
			peer := &job{fixture: f, Tree: b.team.Tree("peer-api"), id: 2}
			cwd, err := peer.Begin(2)
			b.ok(err)
			b.sh(cwd, setup)
			b.ok(b.team.FinishSetup(&slp.Seat{Name: "peer-api", Worktree: cwd}))

			b.lists(peer.work(c.script).Repositories, c.named)
			_, err = peer.Begin(3)
			b.ok(err)
			b.sh(b.dir, `echo loose >loose; `+c.script)
			snapshot, err := b.Return(1, "request")
			b.ok(err)
			b.lists(snapshot.Repositories, c.named)

			lines := strings.Join(b.team.Stop(nil, time.Now()), "\n")
			b.ok(Sweep(filepath.Dir(b.team.Home), time.Now().Add(KeptFor+time.Hour)))
			if c.kept == "" {
				b.sh(b.team.Home, `test ! -e peer-api`)
				return
			}
			if strings.Count(lines, "repositories in it: "+c.kept) != 2 {
				t.Errorf("the stop said:\n%s", lines)
			}
			for _, dir := range []string{b.dir, cwd} {
				b.sh(dir, `grep -rq mine `+c.kept+` || git -C lib stash show -p | grep -q mine || git -C lib/deep stash show -p | grep -q mine`)
			}
		})
	}
}

func TestTheLeadMayMoveASubmoduleToACommitThatOthersCanFetch(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, addSubmodule+`; cd ../lib; echo newer >a; commit`)
	b := f.onBranch("cart")
	b.sh(b.dir, `git submodule -q update --init --remote; git add lib`)
	snapshot, err := b.Return(1, "request")
	b.ok(err)
	b.lists(snapshot.Repositories, "")
	b.lists(b.accept(1, snapshot.Commit).Changed, "lib")
	b.lists(b.team.Stop(nil, time.Now()), "")
}

func TestASubmoduleWithASplitIndexIsRead(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, addSubmodule)
	j := f.add("api")
	f.lists(j.work(`git submodule -q update --init; git -C lib update-index --split-index`).Repositories, "")
	f.lists(j.work(`echo mine >lib/a`).Repositories, "lib")
}

// moveSubmodule stages a new commit of lib's.
const moveSubmodule = `(cd "$ROOT/lib"; echo newer >>a; commit); git submodule -q update --init --remote lib; git add lib`

func TestASubmoduleThatIsOnlyBehindTheTeamsIsNoChange(t *testing.T) {
	const fetch = `git submodule -q update --init`
	for name, c := range map[string]struct{ before, team, after, named string }{
		"moved":            {fetch, moveSubmodule + `; commit`, `:`, ""},
		"not committed":    {`:`, moveSubmodule, fetch, ""},
		"removed":          {fetch, `git rm -qf lib; commit`, `:`, ""},
		"staged with all":  {fetch, moveSubmodule + `; commit`, `git add -A`, ""},
		"edited before":    {fetch + `; echo mine >lib/a`, moveSubmodule + `; commit`, `:`, "lib"},
		"committed before": {fetch + `; cd lib; echo mine >a; commit`, moveSubmodule + `; commit`, `:`, "lib"},
		"edited after":     {fetch, moveSubmodule + `; commit`, `echo mine >lib/a`, "lib"},
		"moved back":       {fetch, moveSubmodule + `; commit`, `git -C lib checkout -q HEAD~`, "lib"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.sh(f.project, addSubmodule)
			j := f.add("api")
			f.sh(j.dir, c.before)
			f.sh(f.project, c.team)
			j.rework()
			f.lists(j.work(c.after).Repositories, c.named)
			f.lists(f.add("api").work("").Repositories, c.named)
		})
	}
}

func TestWhatTheSetupLeftInASubmoduleIsNoChangeAfterAMove(t *testing.T) {
	const setup = `git submodule -q update --init; touch lib/built`
	f := setUp(t)
	f.sh(f.project, addSubmodule)
	team := f.folder()
	team.Setup = setup
	f.ok(team.NoteOrigin())
	f.sh(f.project, moveSubmodule+`; commit`)
	peer := &job{fixture: f, Tree: team.Tree("peer-api"), id: 1}
	cwd, err := peer.Begin(1)
	f.ok(err)
	f.sh(cwd, setup)
	f.ok(team.FinishSetup(&slp.Seat{Name: "peer-api", Worktree: cwd}))
	f.lists(peer.work("").Repositories, "")
	f.lists(peer.work("git submodule -q update").Repositories, "")
}

// The Lead's check must see the files that the commit names.
func TestTheLeadsSubmoduleMustFollowTheBranch(t *testing.T) {
	f := setUp(t)
	f.sh(f.project, addSubmodule)
	b := f.onBranch("cart")
	b.accept(1, b.work(1, moveSubmodule))
	b.gains(`(cd "$ROOT/lib"; echo newest >a; commit); git update-index --cacheinfo "160000,$(git -C "$ROOT/lib" rev-parse HEAD),lib"`)
	b.take(2)
	snapshot, err := b.Return(2, "request")
	b.ok(err)
	b.lists(snapshot.Repositories, "lib")
	b.sh(b.team.Path, `git submodule -q update`)
	snapshot, err = b.Return(2, "request")
	b.ok(err)
	b.lists(snapshot.Repositories, "")
	b.lists(snapshot.Changed, "")
	b.lists(b.team.Stop(nil, time.Now()), "")
}
