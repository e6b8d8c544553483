package e2e

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// A limit on the size of the plugin process's files stands in for a full disk, which only root
// could make.
func limitFiles(w *rig.World, bytes uint64) {
	w.Check(unix.Prlimit(w.PluginPID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
}

func TestAFullDiskRefusesWritesAndLosesNone(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	lead := w.Seat("lead")
	limitFiles(w, 1<<20)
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
	limitFiles(w, unix.RLIM_INFINITY)
	lead.WaitPrompt("the disk has room again")
	if result := note(-1); result.Exit != 0 {
		t.Errorf("with room again: %.300v", result)
	}
	crashCheckNotes(t, w, &acknowledged)
}

func TestASeatWhoseTokensCannotBeSavedIsHalted(t *testing.T) {
	t.Parallel()
	haltsOnAFullDisk(t, rig.Options{}, linkedHarness{name: "claude"})
}

// haltsOnAFullDisk has a Lead that runs no command of Maestro's, so that only its link meets the disk.
func haltsOnAFullDisk(t *testing.T, options rig.Options, h linkedHarness) {
	team := startLinkedTeam(t, options, h)
	var requests atomic.Int32
	var polls atomic.Bool
	polls.Store(true)
	team.Use(func(r *model.Request) model.Reply {
		if r.Seat != "lead" || !polls.Load() {
			return model.Reply{}
		}
		if requests.Add(1) == 2 {
			limitFiles(team.World, 0)
		}
		return model.Run("sleep 0.2")
	})
	team.lead.WaitPrompt(team.note())
	const endless = 15
	team.Wait("the requests to end", func() bool {
		return requests.Load() >= endless || requests.Load() >= 2 && isQuiet(team.lead)
	})
	if requests.Load() >= endless {
		team.Fatalf("the Lead spends on, uncounted")
	}
	team.Wait("the disk to be named, and no seat", func() bool {
		needs := team.Status(rig.Team).NeedsHuman
		return len(needs) == 1 && needs[0].Seat == "runtime" && strings.Contains(needs[0].Reason, "is full")
	})

	polls.Store(false)
	limitFiles(team.World, unix.RLIM_INFINITY)
	team.lead.WaitPrompt("the disk has room again")
	team.rest()
	team.hears()
	for _, note := range team.notes {
		if n := strings.Count(strings.Join(team.lead.Prompts(), "\n"), note); n != 1 {
			t.Errorf("%q arrived %d times", note, n)
		}
	}
}
