package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"maestro/scripts/rig"
)

// A limit on the size of the plugin process's files stands in for a full disk, which only root
// could make.
func TestAFullDiskRefusesWritesAndLosesNone(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	lead := w.Seat("lead")
	limit := func(bytes uint64) {
		w.Check(unix.Prlimit(w.PluginPID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(1 << 20)
	var acknowledged sync.Map
	note := func(n int) rig.Result {
		text := fmt.Sprint(n, strings.Repeat(" coins", 40_000))
		result := lead.Stdin(text).Run("work", "note", "w1", "-")
		acknowledged.Store(text, result.Exit == 0)
		return result
	}
	for n := 0; ; n++ {
		if result := note(n); strings.Contains(result.Stderr, "STORE_FAILED") && strings.Contains(result.Stderr, "has room") {
			break
		} else if result.Exit != 0 || n > 20 {
			t.Fatalf("write %d: %.300v", n, result)
		}
	}
	lead.Must("status")
	w.Wait("the disk to be named, and no seat", func() bool {
		needs := w.Status(rig.Team).NeedsHuman
		return len(needs) == 1 && needs[0].Seat == "runtime" && strings.Contains(needs[0].Reason, "is full")
	})
	if doctor := w.Hub.Run("doctor"); doctor.Exit == 0 || !strings.Contains(doctor.Stdout, "is full") {
		t.Errorf("doctor: %v", doctor)
	}
	limit(unix.RLIM_INFINITY)
	lead.WaitPrompt("the disk has room again")
	if result := note(-1); result.Exit != 0 {
		t.Errorf("with room again: %.300v", result)
	}
	crashCheckNotes(t, w, &acknowledged)
}
