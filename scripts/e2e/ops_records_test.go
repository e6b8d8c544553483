package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/scripts/rig"
)

func TestOpsAStartThatIsRefusedLeavesNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Harnesses: []string{"claude"}})
	start := []string{"team", "start", w.Project, "Fix the till"}
	pack := w.Read("maestro/SLP.md")
	for _, c := range []struct{ code, file, text string }{
		{"SLP_PACK_MISSING", "maestro/SLP.md", ""},
		{"INVALID_SLP_PACK", "maestro/SLP.md", "no front matter"},
		{"PROFILE_NOT_FOUND", "maestro/SLP.md", strings.Replace(pack, "peer: peer", "peer: nobody", 1)},
		{"INVALID_CONFIG", "maestro/config.yaml", "idle_after: soon"},
		{"INVALID_PROFILE", "maestro/profiles/lead.yaml", "colour: red"},
		{"HARNESS_NOT_FOUND", "maestro/profiles/peer.yaml", "harness: codex"},
		{"STORE_FAILED", "code/shop/.maestro", "a file"},
		{"STORE_FAILED", "code/shop/.git/maestro", "a file"},
	} {
		path := w.Write(c.file, c.text)
		if c.text == "" {
			w.Check(os.Remove(path))
		}
		w.Hub.Refused(c.code, start...)
		w.Check(os.RemoveAll(path))
		w.Write("maestro/SLP.md", pack)
	}
	w.Hub.Refused("PROFILE_NOT_FOUND", append(start, "--peer-profile", "nobody")...)
	w.Hub.Refused("NO_ACTIVE_TEAM", start[:3]...)
	w.Hub.Refused("NOT_FOUND", "team", "start", filepath.Join(w.Project, "README.md"), "x")
	w.Hub.Refused("INVALID_ARGUMENT", "team", "start", "profiles", "x")
	w.Hub.In(w.Project).Refused("ROLE_UNPROVEN", start...)
	w.Hub.With("HERDR_SOCKET_PATH="+filepath.Join(w.Dir, "none.sock")).Refused("HERDR_UNAVAILABLE", start...)
	w.Check(w.Client.Call("plugin.unlink", map[string]string{"plugin_id": "maestro"}, nil))
	if hint := w.Hub.Refused("RUNTIME_PANE_FAILED", start...).Hint; hint != "maestro install" {
		t.Errorf("the hint is %q", hint)
	}

	snapshot, err := w.Client.Snapshot()
	w.Check(err)
	left := w.Hub.In(w.Project).Sh("ls -A; ls .git/maestro").Stdout
	if teams := w.Hub.JSON("status", "--all").Teams; len(teams)+len(snapshot.Panes)+len(w.Launches()) > 0 || left != ".git\nREADME.md\n" {
		t.Errorf("left are the teams %v, the panes %v and the files %q", teams, snapshot.Panes, left)
	}
}

// The project has an odd name, is reached through a link, and holds an older tool's store.
func TestOpsIdentityAndStorage(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	const team = "it-s-a-b-x-41"
	project := w.NewProject("It's \"a\" $(b) `x`?#%41 店\x1b")
	link := filepath.Join(w.Home, "link")
	w.Check(os.Symlink(project, link))
	legacy := w.Write(filepath.Join(project, ".maestro", "maestro.db"), "legacy")
	inProject := func(line string) string {
		t.Helper()
		r := w.Hub.In(project).Sh(line)
		if r.Exit != 0 {
			w.Fatalf("%v", r)
		}
		return r.Stdout
	}
	inProject("git add .maestro && git commit -qm Legacy")
	if got := w.Hub.JSON("team", "start", "../link", "Fix the till").Team; got.TeamID != team || got.ProjectPath != project {
		w.Fatalf("the team is %+v", got)
	}
	if text := opsInert(t, "a start", w.Hub.Must("team", "start", project+"/")); !strings.Contains(text, "already running") {
		t.Errorf("the same start prints %s", text)
	}
	lead := w.SeatOf(team, "lead")
	supervisorsPane := "HERDR_PANE_ID=" + w.Status(team).Seat("team-supervisor").PaneID
	for _, caller := range []rig.Caller{lead.In(w.Room), lead.In("/").With("HERDR_PANE_ID"), lead.With(supervisorsPane)} {
		if got := caller.JSON("status").Role.Name; got != "lead" {
			t.Errorf("the Lead is taken for %q", got)
		}
	}
	lead.In(w.Room).Refused("ROLE_FORBIDDEN", "team", "stop", team)
	lead.In(w.Room).With("MAESTRO_INSTANCE").Refused("ROLE_UNPROVEN", "status")
	w.Hub.With(supervisorsPane).Refused("ROLE_UNPROVEN", "status")
	w.Hub.In(filepath.Join(w.Room, "profiles")).With("HERDR_PANE_ID="+w.OpenPane("own", w.Room).ID).Must("work", "note", "w1", "kept")

	store := filepath.Join(project, ".git", "maestro")
	for _, root := range []string{store, filepath.Join(project, ".maestro"), filepath.Join(w.Room, ".maestro")} {
		w.Check(filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink == 0 && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			return nil
		}))
	}
	if w.Read(filepath.Join(project, ".maestro", "SLP.md")) != w.Read("maestro/SLP.md") {
		t.Error("the project has no snapshot of the pack")
	}
	if shown := inProject("git status --porcelain -uall && git clean -qfdx"); shown != "" {
		t.Errorf("git status shows %s", shown)
	}

	w.Check(os.Rename(store, store+"-away"))
	lead.Refused("STORE_MISSING", "work", "take", "w1")
	if needs := w.Status(team).NeedsHuman; len(needs) != 1 || !strings.Contains(needs[0].Command, "--emergency") {
		t.Errorf("the needs are %+v", needs)
	}
	w.Check(os.Rename(store+"-away", store))
	w.Hub.Must("team", "stop", team, "--emergency", "--reason", "enough")

	hint := w.Hub.Refused("NO_ACTIVE_TEAM", "work", "note", "w1", "late").Hint
	if r := w.Hub.Sh(hint); r.Exit != 0 || !strings.Contains(r.Stdout, team+" g2") {
		w.Fatalf("the hint does not run: %v", r)
	}
	lead.In(w.Room).Refused("ROLE_UNPROVEN", "work", "take", "w2")
	if got := w.Hub.JSON("status", "w1"); len(got.Notes) != 1 || got.Work.AbandonmentReason != "enough" || w.Read(legacy) != "legacy" {
		t.Errorf("w1 is %s, and the legacy store %q", got.Raw, w.Read(legacy))
	}
}

func TestOpsReportCountsTokens(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Files: map[string]string{"maestro/profiles/lead.yaml": "harness: codex\n"}})
	w.Start("Fix the till")
	w.Seat("lead").Must("work", "add", "Count the coins", "--to", "api")
	w.Seat("peer-api").WaitPrompt("w2 OPEN")
	// The Lead goes first, or it would be told of the Peer's pane amid its orders.
	for i, seat := range []string{"lead", "peer-api"} {
		agent := w.Seat(seat)
		if seat == "lead" {
			agent.WaitPrompt("w1 OPEN")
		}
		agent.Do(fmt.Sprint("maestro work take w", i+1))
		agent.Clear()
		agent.Do("maestro status")
		agent.Rest()
		w.Check(w.Client.ClosePane(agent.ID))
	}
	w.Hub.Must("team", "start", w.Project)

	row := func(seat, harness string) string {
		u := w.Model.Usage(rig.Team, seat)
		if harness == "codex" { // it does not tell a cache write from other input
			u.Input, u.CacheWrite = u.Input+u.CacheWrite, 0
		}
		spent := u.Input + u.Output + u.CacheWrite + u.CacheRead/10
		return fmt.Sprintf("| `%s` | %s | %d | %d | %d | %d | %d |\n", seat, harness, u.Input, u.Output, u.CacheRead, u.CacheWrite, spent)
	}
	counted := func(report string) bool {
		return strings.Contains(report, row("lead", "codex")) && strings.Contains(report, row("peer-api", "claude"))
	}
	// A reply reaches its transcript a moment after the model has counted it.
	w.Wait("the report to count every reply", func() bool { return counted(w.Hub.Must("report", "shop")) })
	w.Break("claude", "no such model")
	w.Seat("lead").Must("work", "add", "Never begun", "--to", "late")
	w.Wait("the seat that follows the item", func() bool { return w.Status(rig.Team).Seat("peer-late").Name != "" })
	w.Hub.Must("team", "stop", "shop", "--emergency", "--reason", "enough")
	w.Break("claude", "")
	kept := w.Hub.Must("report", "shop")
	w.Check(os.RemoveAll(filepath.Join(w.Home, ".codex", "sessions")))
	w.Start("Fix it again")
	if got := w.Hub.Must("report", "SHOP", "--generation", "1"); got != kept || strings.Contains(got, "| 0 | 0 |") || strings.Count(got, "unknown") != 5 ||
		!strings.Contains(got, "| `peer-late` | claude | unknown |") {
		t.Errorf("the report was\n%s\nand is now\n%s", kept, got)
	}
	w.Hub.Refused("NOT_FOUND", "report", "shop", "--generation", "3")
}
