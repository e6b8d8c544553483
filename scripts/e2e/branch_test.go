package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/scripts/rig"
)

// branchProject gives the project an owner, a loose change, and an entry in config.yaml.
func branchProject(w *rig.World, setup, check string) {
	installSh(w, w.Hub.In(w.Project), `git config user.name Owner && git config user.email owner@localhost &&
		echo deps/ >.gitignore && git add .gitignore && git commit -qm Ignore && echo mine >thesis.md`)
	w.WriteConfig(fmt.Sprintf("projects:\n  ~/code/shop:\n    setup: %q\n    check: %q\n", setup, check))
}

// checkoutState is the same while nothing touches the person's files, index or HEAD.
func checkoutState(w *rig.World) string {
	return installSh(w, w.Hub.In(w.Project), `cat .git/HEAD && git rev-parse HEAD && cksum .git/index &&
		find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort`)
}

func TestTwoBranchesOfAProjectAreTwoTeams(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	branchProject(w, "mkdir deps && ls >deps/seen && pwd >>~/setups", "test -d deps && test -e cart")
	before := checkoutState(w)
	treeSays(t, w.Hub.Must("team", "start", w.Project, "Add a cart. Keep it small.", "--branch", "cart"), "shop-cart g1", "uncommitted changes are not on the branch")
	w.Start("Fix the VAT", "--branch", "fix/vat")
	treeSays(t, installSh(w, w.Hub, "! maestro team start "+w.Project+" Other --branch cart 2>&1"), "TEAM_RUNNING", "--branch <new name>")
	treeSays(t, installSh(w, w.Hub, "! maestro team start "+w.Project+" 2>&1"), "NO_ACTIVE_TEAM", "--branch cart")
	treeSays(t, w.Hub.Must("team", "stop", "shop-fix-vat", "--pause"), "--branch fix/vat")

	lead := w.SeatOf("shop-cart", "lead")
	treeSays(t, lead.Must("work", "take", "w1"), "commits your return to the branch cart", "setup made there stays out", "as a commit message")
	lead.Refused("CHECK_FAILED", "work", "return", "w1", "It all passes")
	w.Write(filepath.Join(lead.Dir, "plan"), "the Lead's\n")
	lead.Must("work", "add", "Write it", "--to", "api", "--worktree")
	peer := w.SeatOf("shop-cart", "peer-api")
	treeSays(t, lead.Must("status", "w2"), "worktree: "+peer.Dir)
	installSh(w, peer.Caller, "maestro work take w2 && ! grep plan deps/seen && cp plan cart && maestro work return w2 done")
	lead.Must("work", "accept", "w2")
	lead.Must("work", "return", "w1", "The cart is in")
	treeSays(t, w.SeatOf("shop-cart", "team-supervisor").Must("status", "w1"), "which commits it")
	treeSays(t, w.SeatOf("shop-cart", "team-supervisor").Must("work", "accept", "w1"), "committed to cart as", "(2): cart, plan")
	treeSays(t, w.Hub.Must("team", "stop", "shop-cart"), "cart, which is free to check out")
	report := w.Hub.In(w.Project).Must("report", "shop-cart")
	treeSays(t, report, "- Branch: `cart` at", "1 commit after", "- Diffstat: 2 files, +2 -0")
	if strings.Contains(report, "has not seen") || checkoutState(w) != before {
		t.Errorf("the checkout was:\n%s\nand is:\n%s\n%s", before, checkoutState(w), report)
	}
	treeHolds(t, w, "wc -l <~/setups && git log -1 --format='%an: %B' cart", "3 Owner: Add a cart The cart is in")

	if next := w.Start("Add totals", "--branch", "cart").Team; next.TeamID != "shop-cart" || next.Generation != 2 || next.Branch != "cart" {
		t.Errorf("the next generation is %+v", next)
	}
	lead = w.SeatOf("shop-cart", "lead")
	installSh(w, lead.Caller, "maestro work take w3 && touch unwanted && maestro work return w3 done")
	treeSays(t, w.SeatOf("shop-cart", "team-supervisor").Must("work", "accept", "w3", "--outcome", "cancelled"), "taken out of: unwanted", "to bring them back: maestro slp apply")
	installSh(w, lead.Caller, "test ! -e unwanted && cat cart >totals")
	_, apply, _ := strings.Cut(w.Hub.Must("team", "stop", "shop-cart", "--emergency", "--reason", "enough"), "maestro slp apply")
	apply, _, _ = strings.Cut(apply, "\n")
	treeHolds(t, w, "git switch -q cart && maestro slp apply"+apply+" >/dev/null && cat totals", "the Lead's")
}

func TestAFailedSetupNeedsTheHumanAndARepairRunsItAgain(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	branchProject(w, "cat ~/registry || { seq 14; false; }", "true")
	repair := "maestro team start " + w.Project + " --branch cart"
	treeSays(t, installSh(w, w.Hub, "! "+repair+" 'Add a cart' 2>&1"), "SEAT_NOT_READY", "exit status 1", "No such file", repair, "the branch stays where it began")
	registry := w.Write("registry", "up\n")
	installSh(w, w.Hub, repair)

	w.Check(os.Remove(registry))
	w.SeatOf("shop-cart", "lead").Must("work", "add", "Write it", "--to", "api", "--worktree")
	w.Wait("status to show the setup's output", func() bool { return strings.Contains(w.Hub.Must("status"), "No such file") })
	treeSays(t, w.Hub.Must("status"), "Needs the human", "peer-api", "setup did not succeed", repair)
	w.Write("registry", "up\n")
	installSh(w, w.Hub, repair)
	w.SeatOf("shop-cart", "peer-api").Must("work", "take", "w2")
}

// TestCrashMatrixOfABranch kills the plugin process at each step of a branch's making, setup, commit and release.
func TestCrashMatrixOfABranch(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	branchProject(w, "mkdir deps && pwd >>~/setups", "test -d deps")
	before := checkoutState(w)
	rounds := []struct{ start, peer, accept, stop string }{
		{"after making a branch", "before finishing a setup", "after moving a branch", "after freeing a branch"},
		{"before making a branch", "after finishing a setup", "before moving a branch", "before freeing a branch"},
		{"after filling a branch's worktree", "before filling a worktree", "before commit to project", "before the last snapshots"},
		{"before finishing a setup", "after filling a worktree", "after commit to project", "after the last snapshots"},
		{"after finishing a setup", "after commit to project", "after moving a branch", "before commit to hub"},
	}
	if *crashStride > 1 {
		rounds = rounds[:1]
	}
	for i, at := range rounds {
		var card, id string
		killAt(t, w, at.start, func() { card = w.Start("Add a cart", "--branch", "cart").Work.ID })
		lead := w.SeatOf("shop-cart", "lead")
		installSh(w, lead.Caller, fmt.Sprintf("maestro work take %s && echo %d >lead", card, i))
		var peer rig.Agent
		killAt(t, w, at.peer, func() {
			id = lead.JSON("work", "add", "Count", "--to", "api", "--worktree").Work.ID
			peer = w.SeatOf("shop-cart", "peer-api")
		})
		installSh(w, peer.Caller, fmt.Sprintf("maestro work take %s && cp lead peer && maestro work return %[1]s done", id))
		lead.Must("work", "accept", id)
		lead.Must("work", "return", card, "done")
		supervisor := w.SeatOf("shop-cart", "team-supervisor")
		killAt(t, w, at.accept, func() { treeSays(t, supervisor.Must("work", "accept", card), "(2): lead, peer") })
		installSh(w, lead.Caller, `test -z "$(git status --porcelain)" && echo precious >loose`)
		killAt(t, w, at.stop, func() { treeSays(t, w.Hub.Must("team", "stop", "shop-cart"), "maestro slp apply") })
		treeHolds(t, w, "git rev-list --count HEAD..cart && git show cart:peer && wc -l <~/setups && git fsck --no-dangling && ! git worktree list | grep -F '[cart]'",
			fmt.Sprint(i+1, i, 2*(i+1)))
	}
	if now := checkoutState(w); now != before {
		t.Errorf("the checkout was:\n%s\nand is:\n%s", before, now)
	}
}

func TestATreeThatNoCheckSawIsNotCalledDone(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	branchProject(w, "true", "cat *.txt >~/checked")
	w.Start("Add a cart", "--branch", "cart")
	lead := w.SeatOf("shop-cart", "lead")
	supervisor := w.SeatOf("shop-cart", "team-supervisor")
	gains := func(name string) {
		installSh(w, w.Hub.In(w.Project), "git worktree add -q --detach ~/"+name+" cart && cd ~/"+name+" && echo "+name+" >"+name+".txt &&"+
			"git add -A && git commit -qm more && git update-ref refs/heads/cart HEAD")
	}
	installSh(w, lead.Caller, "maestro work take w1 && echo cart >cart.txt")
	gains("early")
	if reply := lead.Must("work", "return", "w1", "done"); strings.Contains(reply, "have changed since") {
		t.Error(reply)
	}
	treeHolds(t, w, "cat ~/checked", "cart early")

	gains("late")
	treeSays(t, installSh(w, supervisor.Caller, "! maestro work accept w1 2>&1"), "APPLY_CONFLICT", "the check has not seen", "--rework")
	supervisor.Must("work", "note", "w1", "return it again", "--rework")
	installSh(w, lead.Caller, "maestro work take w1 && maestro work return w1 again")
	supervisor.Must("work", "accept", "w1")
	treeHolds(t, w, "cat ~/checked && git show cart:cart.txt cart:early.txt cart:late.txt", "cart early late cart early late")
	if report := w.Hub.Must("report", "shop-cart"); strings.Contains(report, "has not seen") {
		t.Error(report)
	}
}

func TestAReturnWithChangesInsideARepositoryIsRefused(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	branchProject(w, "mkdir deps && touch deps/x made", "test -e lib/x")
	w.Start("Add a cart", "--branch", "cart")
	lead := w.SeatOf("shop-cart", "lead")
	installSh(w, lead.Caller, "maestro work take w1 && git init -q lib && touch lib/x")
	treeSays(t, installSh(w, lead.Caller, "! maestro work return w1 done 2>&1"), "WORKTREE_FAILED", "differs from what would arrive: lib", "--blocker")
	reply := lead.Must("work", "return", "w1", "done", "--blocker", "lib must be pushed")
	treeSays(t, reply, "will not arrive: lib", "not committed unless added with git add: made\n")
	if strings.Contains(reply, "ignored") {
		t.Error(reply)
	}
	w.SeatOf("shop-cart", "team-supervisor").Must("work", "accept", "w1")
	treeSays(t, w.Hub.Must("team", "stop", "shop-cart"), "repositories in it: lib")
	treeSays(t, w.Hub.Must("report", "shop-cart"), "Outcome: **blocked**")
}
