package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"maestro/scripts/rig"
)

// treeTeam starts a team whose Peer has taken w2 in a worktree. prepare runs in the project first.
func treeTeam(t *testing.T, prepare string) (w *rig.World, lead, peer rig.Agent) {
	w = rig.New(t, rig.Options{})
	installSh(w, w.Hub.In(w.Project), prepare)
	w.Start("Fix the till")
	lead = w.Seat("lead")
	lead.Must("work", "take", "w1")
	lead.Must("work", "add", "Count", "--to", "api", "--worktree")
	peer = w.Seat("peer-api")
	peer.WaitPrompt("w2 OPEN")
	peer.Must("work", "take", "w2")
	return w, lead, peer
}

func treeSays(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

func treeHolds(t *testing.T, w *rig.World, script, want string) {
	t.Helper()
	if got := strings.Join(strings.Fields(installSh(w, w.Hub.In(w.Project), script)), " "); got != want {
		t.Errorf("%s:\n got %s\nwant %s", script, got, want)
	}
}

func TestAWorktreeHoldsOneItemAndAnAcceptMergesIt(t *testing.T) {
	t.Parallel()
	w, lead, peer := treeTeam(t, "echo '*.csv' >.gitignore && echo mine >thesis.md")
	treeSays(t, peer.Must("work", "take", "w2"), "your worktree: ", "not yours to commit or undo: .gitignore, thesis.md", "Do not git stash")
	treeSays(t, lead.Must("work", "add", "Weigh", "--to", "api"), "it waits until")
	peer.Refused("INVALID_STATE", "work", "take", "w3")
	treeSays(t, installSh(w, peer.Caller, "touch unwanted rows.csv && maestro work return w2 done"), "will not arrive unless added with git add -f: rows.csv")
	peer.Refused("ROLE_FORBIDDEN", "slp", "apply", w.Project, "4f2a9c1")
	installSh(w, lead.Caller, lead.JSON("status", "w2").Returns[0].ApplyCommand+" && test -e unwanted")
	if prompts := strings.Join(peer.Prompts(), "\n"); strings.Contains(prompts, "w3 OPEN") {
		t.Errorf("the Peer was told early:\n%s", prompts)
	}

	treeSays(t, lead.Must("work", "accept", "w2", "--outcome", "cancelled"), "taken out of: unwanted")
	peer.WaitPrompt("w3 OPEN")
	installSh(w, peer.Caller, "maestro work take w3 && test ! -e unwanted && echo theirs >scale && maestro work return w3 done")
	treeSays(t, lead.Must("status", "w3"), "worktree: "+peer.Dir, "scale +1 -0")
	w.Write(filepath.Join(w.Project, "scale"), "ours\n")
	lead.Refused("APPLY_CONFLICT", "work", "accept", "w3")
	lead.Must("work", "note", "w3", "Resolve it", "--rework")
	treeSays(t, peer.Must("work", "take", "w3"), "conflict markers in: scale")
	peer.Refused("APPLY_CONFLICT", "work", "return", "w3", "done")
	installSh(w, peer.Caller, "echo ours theirs >scale && maestro work return w3 resolved")
	treeSays(t, lead.Must("work", "accept", "w3"), "merged into the team's folder (1): scale")
	treeHolds(t, w, "cat scale thesis.md; test ! -e unwanted; git for-each-ref refs/maestro", "ours theirs mine")

	_, undo, _ := strings.Cut(lead.Must("status", "w3"), "undo: ")
	undo, _, _ = strings.Cut(undo, "\n")
	treeHolds(t, w, undo+" >/dev/null && cat scale", "ours")
	if out := w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "enough"); strings.Contains(out, "worktree") {
		t.Errorf("the stop names finished work:\n%s", out)
	}
}

func TestGitRunsAsTheStartsCallerConfiguredIt(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Hub.Must("status") // the plugin process runs already, with another environment
	config := w.Write("elsewhere/gitconfig", "[core]\nexcludesFile = "+w.Write("elsewhere/ignore", "private.txt\n")+"\n")
	w.Write(filepath.Join(w.Project, "private.txt"), "dummy")
	w.Write(filepath.Join(w.Project, "public.txt"), "dummy")
	installSh(w, w.Hub, "GIT_CONFIG_GLOBAL="+config+" maestro team start "+w.Project+" 'Fix the till'")
	w.Seat("lead").Must("work", "add", "Count", "--to", "api", "--worktree")
	installSh(w, w.Seat("peer-api").Caller, "test -e public.txt && test ! -e private.txt")
}

func TestEveryReturnHasItsSnapshot(t *testing.T) {
	t.Parallel()
	w, lead, peer := treeTeam(t, ":")
	const rounds = 10
	for i := range rounds {
		w.Write(filepath.Join(peer.Dir, "count"), fmt.Sprintln(i))
		lead.Must("work", "note", "w2", "also this")
		var reading sync.WaitGroup
		reading.Go(func() { peer.Run("status", "w2") })
		result := peer.Run("work", "return", "w2", fmt.Sprint("done ", i))
		reading.Wait()
		if result.Exit != 0 {
			peer.Must("work", "return", "w2", fmt.Sprint("done ", i))
		}
		lead.Must("work", "note", "w2", "again", "--rework")
		peer.Must("work", "take", "w2")
	}
	returns := lead.JSON("status", "w2").Returns
	for i := range rounds {
		if strings.Join(returns[i].Changed, " ") != "count" {
			t.Errorf("return %d has changed %q", i+1, returns[i].Changed)
		}
	}
}

// A filter that waits holds up a return, and nothing else.
func TestSlowGitDelaysNoOtherOperationOrNotice(t *testing.T) {
	t.Parallel()
	w, lead, peer := treeTeam(t, `echo '*.slow filter=slow' >.gitattributes &&
		git config filter.slow.clean 'touch ~/filtering; until test -e ~/go-on; do sleep 0.05; done; cat'`)
	w.Write(filepath.Join(peer.Dir, "big.slow"), "text\n")
	var returning sync.WaitGroup
	returning.Go(func() { peer.Run("work", "return", "w2", "done") })
	w.Wait("the filter to run", func() bool {
		_, err := os.Stat(filepath.Join(w.Home, "filtering"))
		return err == nil
	})
	lead.Must("work", "add", "Paint", "--to", "ui", "--worktree")
	w.Seat("peer-ui").WaitPrompt("w3 OPEN")
	w.Write("go-on", "")
	returning.Wait()
	lead.WaitPrompt("w2 RETURNED")
}

// killAt has the plugin process killed at a failpoint, which the operation must reach.
func killAt(t *testing.T, w *rig.World, name string, operation func()) {
	t.Helper()
	failpoint := filepath.Join(w.Room, "failpoint")
	w.Write(failpoint, name+" *\n")
	operation()
	if crashCount(strings.Split(w.Read(failpoint), "\n")[1:], name) == 0 {
		t.Errorf("no kill at %s:\n%s", name, w.Read(failpoint))
	}
	w.Check(os.Remove(failpoint))
}

// TestCrashMatrixOfAWorktree kills the plugin process at each step of a take that merges, a return, an accept and a stop.
func TestCrashMatrixOfAWorktree(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	const before, after = "before commit to project", "after commit to project"
	rounds := []struct{ take, handIn, accept, stop string }{
		{"after filling a worktree", before, "after merging a file", "after the last snapshots"},
		{before, after, "after merge", "before the last snapshots"},
		{after, "after snapshot", before, before},
		{"before filling a worktree", "before snapshot", after, after},
	}
	if *crashStride > 1 {
		rounds = rounds[:1]
	}
	for i, at := range rounds {
		card := w.Start("Fix the till").Work.ID
		lead := w.Seat("lead")
		lead.Must("work", "take", card)
		id := lead.JSON("work", "add", "Count", "--to", "api", "--worktree").Work.ID
		peer := w.Seat("peer-api")
		peer.WaitPrompt(id + " OPEN")
		installSh(w, peer.Caller, fmt.Sprintf("maestro work take %s && echo peer%d >one && echo peer%[2]d >two && maestro work return %[1]s first", id, i))
		w.Write(filepath.Join(w.Project, "mine"), fmt.Sprintln("mine", i))
		lead.Must("work", "note", id, "More", "--rework")
		peer.WaitPrompt(id + " REWORK")

		killAt(t, w, at.take, func() { peer.Must("work", "take", id) })
		installSh(w, peer.Caller, "cat mine >three")
		killAt(t, w, at.handIn, func() { peer.Must("work", "return", id, "second") })
		killAt(t, w, at.accept, func() { treeSays(t, lead.Must("work", "accept", id), "(3): one, three, two") })
		treeHolds(t, w, "cat one two three mine; test ! -e .maestro-merge", fmt.Sprintf("peer%d peer%[1]d mine %[1]d mine %[1]d", i))
		if returns := lead.JSON("status", id).Returns; len(returns) != 2 {
			t.Errorf("%d returns", len(returns))
		}

		id = lead.JSON("work", "add", "Weigh", "--to", "api").Work.ID
		peer.WaitPrompt(id + " OPEN")
		installSh(w, peer.Caller, fmt.Sprintf("maestro work take %s && echo precious%d >unreturned", id, i))
		lead.Must("work", "note", id, "A notice for the stop to drop")
		lead.Must("work", "add", "And another", "--to", "ui")
		killAt(t, w, at.stop, func() {
			treeSays(t, w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "next round"), "maestro slp apply")
		})
		_, apply, _ := strings.Cut(w.Hub.Must("report", "shop"), "maestro slp apply")
		apply, _, _ = strings.Cut(apply, "\n")
		treeHolds(t, w, "maestro slp apply"+apply+" >/dev/null && cat unreturned", fmt.Sprint("precious", i))
	}
}

func TestATakeSaysWhoElseWorksInTheFolder(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	lead := w.Seat("lead")
	lead.Must("work", "add", "Apart", "--to", "own", "--worktree")
	lead.Must("work", "add", "Count", "--to", "one")
	if take := w.Seat("peer-one").Must("work", "take", "w3"); strings.Contains(take, "this folder") {
		t.Error(take)
	}
	lead.Must("work", "add", "Weigh", "--to", "two")
	treeSays(t, w.Seat("peer-two").Must("work", "take", "w4"), "also have work in this folder: peer-one\n", "git stash")
	if take := w.Seat("peer-own").Must("work", "take", "w2"); strings.Contains(take, "this folder") {
		t.Error(take)
	}
}
