package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/scripts/rig"
)

func TestAStartShowsNothingInGitAndLosesNoText(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	project := w.Hub.In(w.Project)
	installSh(w, project, `printf '*\n!*/\n!*.md\n' >.gitignore && mkdir .maestro && echo mine >.maestro/SLP.md`)
	for range 2 {
		w.Start("Fix the till")
		w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "enough")
	}
	if got := installSh(w, project, "git status --short -uall; cat .maestro/SLP.md.*"); got != "mine\n" {
		t.Errorf("got %q", got)
	}
}

func TestAReportOfALostStoreIsRefused(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "enough")
	w.Check(os.RemoveAll(filepath.Join(w.Project, ".git", "maestro")))
	w.Check(os.Symlink(filepath.Dir(w.Write("code/shop/src/file", "")), filepath.Join(w.Home, "link")))
	// The way to the project leads through a link, and up.
	if team := w.Hub.JSON("team", "start", "../link/..", "Again").Team; team.TeamID != "shop" {
		t.Fatalf("the team is %s", team.TeamID)
	}
	w.Seat("lead").Refused("ROLE_FORBIDDEN", "team", "start", "src", "Mine")
	w.Hub.Refused("STORE_MISSING", "report", "shop", "--generation", "1")
}

func TestAMovedProjectKeepsItsTeamAndRecords(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	w.Seat("lead").Must("decide", "Count by weight", "--why", "quicker")
	w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "moving")
	moved := filepath.Join(w.Home, "store")
	w.Check(os.Rename(w.Project, moved))
	w.Check(os.Mkdir(w.Project, 0o700))
	w.Project = moved
	w.Trust(moved)
	if started := w.Start("Go on"); started.Team.TeamID != "shop" || started.Team.Generation != 2 || started.Work.ID != "w2" {
		t.Errorf("got %s", started.Raw)
	}
	if report := w.Hub.Must("report", "shop", "--generation", "1"); !strings.Contains(report, "Count by weight") {
		t.Errorf("the report is:\n%s", report)
	}
	if other := w.Hub.JSON("team", "start", w.NewProject("shop"), "Another").Team; other.TeamID != "shop-2" {
		t.Errorf("a new project at the old path is %s", other.TeamID)
	}
}
