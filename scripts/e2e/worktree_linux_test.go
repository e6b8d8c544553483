package e2e

import (
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of files, which git inherits, stands in for a full disk.
func TestAFullDiskMergesNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	w, lead, peer := treeTeam(t, "echo old >first")
	installSh(w, peer.Caller, "echo new >first && head -c 3000000 /dev/zero >large && maestro work return w2 done")
	limit := func(bytes uint64) {
		w.Check(unix.Prlimit(w.PluginPID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(2 << 20)
	lead.Refused("WORKTREE_FAILED", "work", "accept", "w2")
	treeHolds(t, w, "cat first; test ! -e large && test ! -e .maestro-merge", "old")
	limit(unix.RLIM_INFINITY)
	lead.Must("work", "accept", "w2")
	treeHolds(t, w, "cat first; wc -c <large", "new 3000000")
}
