package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"maestro/scripts/rig"
)

// installTree describes everything in the home, but for the paths that start with one of aside.
func installTree(w *rig.World, aside ...string) map[string]string {
	tree := map[string]string{}
	w.Check(filepath.WalkDir(w.Home, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, w.Home+"/")
		if err != nil || slices.ContainsFunc(aside, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if tree[name] = info.Mode().String(); info.Mode().IsRegular() {
			tree[name] += fmt.Sprintf(" %.4x", sha256.Sum256([]byte(w.Read(path))))
		}
		return nil
	}))
	return tree
}

// installLeftOnlyRecords compares the home with what it was before an install.
func installLeftOnlyRecords(t *testing.T, w *rig.World, before map[string]string, aside ...string) {
	t.Helper()
	after := installTree(w, aside...)
	for _, record := range []string{"maestro", "maestro/.maestro", "maestro/.maestro/hub.db"} {
		delete(after, record)
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	for name := range both {
		if before[name] != after[name] {
			t.Errorf("%s was %q and is %q", name, before[name], after[name])
		}
	}
	w.Wait("the plugin process to have ended", func() bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(w.Processes())), func(line string) bool { return strings.Contains(line, "slp serve") })
	})
}

func installSh(w *rig.World, caller rig.Caller, line string) string {
	r := caller.Sh(line)
	if r.Exit != 0 {
		w.Fatalf("%v", r)
	}
	return r.Stdout
}

// installUnpack puts a different build of the binary where an archive would.
func installUnpack(w *rig.World) string {
	path := w.Write(filepath.Join(w.Dir, "unpacked", "maestro"), w.Read(w.Maestro)+"another build")
	// A child of a parallel test may hold this file open for a moment, which would make it busy.
	installSh(w, w.Hub.In(filepath.Dir(path)), "cp maestro copy && chmod 755 copy && mv copy maestro")
	return path
}

func TestUninstallLeavesTheHomeAsItWas(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{NoInstall: true})
	user, unpacked := w.Hub.In(w.Home), installUnpack(w)
	w.Check(os.Remove(w.Maestro))
	w.Server.Down()
	before := installTree(w)

	if out := installSh(w, user, unpacked+" install"); !strings.Contains(out, "copied to "+w.Maestro) {
		t.Errorf("install does not say where the binary went:\n%s", out)
	}
	w.Check(os.Remove(unpacked))
	user.Must("install")
	user.Must("doctor")
	board := user.Command("board")
	terminal, err := pty.StartWithSize(board, &pty.Winsize{Rows: 24, Cols: 100})
	w.Check(err)
	defer func() { _ = board.Process.Kill(); _ = board.Wait(); terminal.Close() }()
	shown, err := os.Create(filepath.Join(w.Dir, "board"))
	w.Check(err)
	go func() { _, _ = io.Copy(shown, terminal); shown.Close() }()
	boardShows := func(word string) {
		w.Wait("the board to show "+word, func() bool { return strings.Contains(w.Read(shown.Name()), word) })
	}
	boardShows("running")
	user.Must("uninstall")
	boardShows("installed")
	installLeftOnlyRecords(t, w, before)
}

func TestRecordsOutliveAnUninstall(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	w.Hub.Must("work", "note", "shop:w1", "Mind the float")
	w.Hub.Refused("TEAM_RUNNING", "uninstall")
	w.Hub.Must("doctor")
	w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "Closing time")
	w.Hub.Must("uninstall")
	w.Install()
	if got := w.Hub.JSON("status", "shop:w1"); len(got.Notes) != 1 || got.Work.AbandonmentReason != "Closing time" {
		t.Errorf("w1 is %s", got.Raw)
	}
}

func TestDoctorFailsWithTheFix(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{NoInstall: true})
	user := w.Hub.In(w.Home)
	fails := func(caller rig.Caller, words ...string) {
		t.Helper()
		r := caller.Run("doctor")
		for _, word := range words {
			if r.Exit != 1 || !strings.Contains(r.Stdout, word) {
				t.Errorf("want exit 1 and %q, got %v", word, r)
			}
		}
	}
	before := installTree(w)
	fails(user, "nothing is installed", "maestro install")
	if !maps.Equal(before, installTree(w)) {
		t.Error("doctor changed a home that has no installation")
	}
	w.Install()
	user.Must("doctor")

	fails(user.With("PATH="+w.Home), "herdr is not on PATH", "install Herdr", "export PATH=", "install Claude Code, Codex, ")
	installSh(w, user, "herdr plugin uninstall maestro && rm maestro/AGENTS.md .claude/agents/maestro-lead.md")
	fails(user, "no plugin maestro", "AGENTS.md", "maestro-lead.md", "maestro install")
	w.Install()
	for _, name := range []string{"SLP.md", "profiles/lead.yaml", "config.yaml"} {
		path := w.Write("maestro/"+name, "nonsense: 1\n")
		fails(user, path+":1")
		w.Check(os.Remove(path))
		w.Install()
	}
	user.Must("doctor")

	user.Must("uninstall")
	w.Write("maestro/.maestro/hub.db", strings.Repeat("not a store\n", 100))
	w.Install()
	fails(user, "hub.db")
}

func TestUpgradeUnderARunningTeam(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Start("Fix the till")
	lead := w.Seat("lead")
	lead.Must("work", "take", "w1")
	lead.Must("work", "add", "Count the coins", "--to", "api")
	peer := w.Seat("peer-api")
	peer.Must("work", "take", "w2")
	launches, old, unpacked := len(w.Launches()), w.PluginPID(), installUnpack(w)

	// The Peer writes notes from before the upgrade until after it.
	upgraded, written := make(chan struct{}), make(chan []rig.Result)
	go func() {
		var results []rig.Result
		for last := false; !last; {
			select {
			case <-upgraded:
				last = true
			default:
			}
			results = append(results, peer.Run("work", "note", "w2", fmt.Sprint("coin ", len(results))))
		}
		written <- results
	}()
	upgrade := w.Hub.Sh(unpacked + " install")
	close(upgraded)
	results := <-written
	if upgrade.Exit != 0 {
		w.Fatalf("%v", upgrade)
	}
	w.Wait("the new binary to take over", func() bool { return w.PluginPID() != old && w.Processes()[old] == "" })

	notes := w.Hub.JSON("status", "shop:w2").Notes
	if len(notes) != len(results) {
		t.Fatalf("%d notes were written, and %d are stored", len(results), len(notes))
	}
	for i, r := range results {
		if r.Exit != 0 || notes[i].Body != fmt.Sprint("coin ", i) {
			t.Errorf("%v is stored as %+v", r, notes[i])
		}
	}
	peer.Must("work", "return", "w2", "Counted")
	lead.WaitPrompt("w2 RETURNED")
	if team := w.Status(rig.Team); team.RuntimePane != "on" || len(team.NeedsHuman) != 0 || len(w.Launches()) != launches {
		t.Errorf("after %d launches, of which %d came before the upgrade, the team is %+v", len(w.Launches()), launches, team)
	}
	w.Hub.Must("doctor")
}
