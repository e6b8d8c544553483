//go:build live

package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"maestro/plugin/herdr"
	"maestro/scripts/rig"
)

// firstRelease is the commit of 0.1.0.
const firstRelease = "c46ef31"

func buildFirstRelease(t *testing.T) string {
	folder := t.TempDir()
	build := exec.Command("sh", "-ec", `git -C ../.. archive "$1" | tar -x -C "$2"; cd "$2"; go build -buildvcs=false -o maestro ./cli/maestro`, "sh", firstRelease, folder)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(folder, "maestro")
}

func TestLiveUpgradeFromTheFirstReleaseUnderARunningTeam(t *testing.T) {
	newer := rig.New(t, rig.Options{NoInstall: true}).Maestro
	w := realWorld(t, rig.Options{Herdr: rig.Real, Binary: buildFirstRelease(t)}, "harness: claude\n")
	w.WriteProfile("peer", "harness: codex\n")
	lead := realStart(w)
	lead.Must("work", "take", "w1")
	holder := realPeer(w, "holder")
	holder.Must("work", "take", "w2")
	holder.Must("work", "note", "w2", "Half way")
	returner := realPeer(w, "returner", "--worktree")
	installSh(w, returner.Caller, "maestro work take w3 && echo 7 >coins && maestro work return w3 Counted")
	realTold(w, "lead", "w3 RETURNED")
	w.Write(filepath.Join(w.Project, "notes"), "The person's own\n")
	launches, old := len(w.Launches()), w.PluginPID()
	if version := w.Hub.Must("version"); !strings.Contains(version, "0.1.0") {
		t.Fatalf("the team runs on %s", version)
	}

	installSh(w, w.Hub, newer+" install")
	w.Wait("the new binary to take over", func() bool { return w.PluginPID() != old && w.Processes()[old] == "" })

	// The seats of 0.1.0 have no link, and go on as typed seats.
	if item := w.Hub.JSON("status", "shop:w2"); item.Work.State != "ACTIVE" || len(item.Notes) != 1 {
		t.Errorf("the held item is %s", item.Raw)
	}
	realDo(w, lead, "maestro status w3", "maestro work accept w3", `maestro work note w2 "Nearly there?"`)
	realTold(w, "peer-holder", "Nearly there?")
	realDo(w, holder, "maestro status w2", "maestro work return w2 Done")
	realTold(w, "lead", "w2 RETURNED")
	team := w.Status(rig.Team)
	if team.RuntimePane != "on" || len(team.NeedsHuman) > 0 || len(w.Launches()) != launches {
		t.Errorf("after %d launches, of which %d came before the upgrade, the team is %+v", len(w.Launches()), launches, team)
	}
	w.Wait("the runtime pane to show what has happened since", func() bool {
		return slices.ContainsFunc(faultPanes(w), func(p herdr.Pane) bool {
			return strings.HasPrefix(p.Label, "runtime") && regexp.MustCompile(`w2 +RETURNED`).MatchString(w.Pane(p.ID).Screen())
		})
	})

	// One that is reopened goes on in its conversation, with a link.
	before := lead.Last()
	w.Check(w.Client.ClosePane(lead.ID))
	w.Hub.Must("team", "start", w.Project)
	lead = realAgain(w, lead)
	realCheckResumed(t, lead, before)
	if got := w.Status(rig.Team).Seat("lead"); got.Delivery != "link" {
		t.Errorf("the reopened Lead is %+v", got)
	}
	installSh(w, lead.Caller, "maestro status w2 && maestro work accept w2 && maestro work return w1 Fixed")
	realTold(w, "team-supervisor", "w1 RETURNED").Must("work", "accept", "w1")
	w.Hub.Must("team", "stop", rig.Team)
	if got := installSh(w, w.Hub.In(w.Project), "cat coins notes"); got != "7\nThe person's own\n" || len(faultPanes(w)) > 0 {
		t.Errorf("the project holds %q, and these panes are left: %+v", got, faultPanes(w))
	}
	w.Hub.Must("doctor")
}
