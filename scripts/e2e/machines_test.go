package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"maestro/plugin/herdr"
	"maestro/scripts/rig"
)

// These tests are of machines that are not plain. Those that need more than sh are in machines_harness_test.go.

// shWorld has an rc file for sh.
func shWorld(t *testing.T, rc string) *rig.World {
	t.Parallel()
	return rig.New(t, rig.Options{Env: []string{"ENV=$HOME/.shrc"}, Files: map[string]string{".shrc": rc}})
}

// writeProgram writes a script.
func writeProgram(w *rig.World, path, text string) {
	path = w.Write(path, "#!/bin/sh\n"+text+"\n")
	w.Check(os.Chmod(path, 0o700))
}

// hideClaude moves that harness from PATH to a folder in the home, which it returns.
func hideClaude(w *rig.World) string {
	folder := filepath.Dir(w.Write("tools/.keep", ""))
	w.Check(os.Rename(filepath.Join(w.Dir, "bin", "claude"), filepath.Join(folder, "claude")))
	return folder
}

func TestASeatStartsAsThePersonsFunctionStartsIt(t *testing.T) {
	w := shWorld(t, `claude() { CLAUDE_CONFIG_DIR=~/.claude-work command claude --append-system-prompt 'Never push.' --settings '{"permissions":{"deny":["WebFetch"]}}' "$@"; }`)
	w.Write(".claude-work/.claude.json", w.Read(".claude.json"))
	w.Write(".claude-work/settings.json", `{"permissions": {"defaultMode": "plan"}}`)
	started := w.Hub.Must("team", "start", w.Project, "Fix the till")
	lead := w.Seat("lead")
	if got := lead.Launch.Getenv("CLAUDE_CONFIG_DIR"); got != filepath.Join(w.Home, ".claude-work") {
		t.Errorf("the Lead's config folder is %q", got)
	}
	if told := lead.Last().Instructions; !strings.Contains(told, "Never push.") || !strings.Contains(told, "You are the Lead") {
		t.Errorf("the Lead is told %q", told)
	}
	args := lead.Launch.Args
	var settings string
	for i, arg := range args {
		if arg == "--settings" {
			settings = w.Read(args[i+1])
		}
	}
	if !strings.Contains(settings, "WebFetch") || !strings.Contains(settings, "maestro work") {
		t.Errorf("the settings that count are %s", settings)
	}
	if !strings.Contains(started, "lead can only plan") || !strings.Contains(started, ".claude-work/settings.json") {
		t.Errorf("the start does not name plan mode:\n%s", started)
	}
	if len(w.Launches()) != 2 {
		t.Errorf("want two launches, got %+v", w.Launches())
	}
}

func TestAHarnessThatComesLateIsWaitedFor(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Harnesses: []string{"claude"}})
	folder := hideClaude(w)
	w.Hub.Env = w.Hub.With("PATH=" + folder + ":" + filepath.Join(w.Dir, "bin") + ":/usr/bin:/bin").Env
	start := w.Hub.Command("team", "start", w.Project, "Fix the till")
	w.Check(start.Start())
	w.Wait("a launcher to miss the harness", func() bool {
		return slices.ContainsFunc(faultPanes(w), func(p herdr.Pane) bool { return strings.Contains(w.Pane(p.ID).Screen(), "not on PATH yet") })
	})
	w.Check(os.Rename(filepath.Join(folder, "claude"), filepath.Join(w.Dir, "bin", "claude")))
	w.Check(start.Wait())
}

func TestAStartNamesEveryPaneThatWaits(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Untrusted: true})
	refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till")
	for _, role := range w.Status(rig.Team).Roles {
		if !strings.Contains(refusal.Message, "pane "+role.PaneID) || !strings.Contains(refusal.Hint, role.PaneID) {
			t.Errorf("%s's pane %s is not named in %+v", role.Name, role.PaneID, refusal)
		}
	}
}

func TestAStartShowsADialogOnce(t *testing.T) {
	t.Parallel()
	const dialog = "Trust this folder?"
	w := rig.New(t, rig.Options{Untrusted: true})
	piped := w.Hub.Run("team", "start", w.Project, "Fix the till")
	if piped.Exit != 1 || strings.Count(piped.Stderr, dialog) != 1 || strings.Contains(piped.Stderr, "needs-human") {
		t.Errorf("with no terminal: %v", piped)
	}

	// On a terminal it waits, and names the panes though their dialogs are older than it is.
	start := w.Hub.OnTerminal(200, 50, "team", "start", w.Project)
	for _, role := range w.Status(rig.Team).Roles {
		start.Await("Answer in pane " + role.PaneID)
		w.Pane(role.PaneID).Trust()
	}
	start.Await("The team works by itself now")
	if screen := start.Render(); strings.Count(screen, dialog) != 1 || strings.Count(screen, "Answer in pane") != 2 {
		t.Errorf("on a terminal:\n%s", screen)
	}
}

func TestAStartThatWaitsWarnsOfAPeersTrustToo(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Untrusted: true})
	w.WriteProfile("second", "extends: peer\nharness: codex\n")
	refusal := w.Hub.Refused("SEAT_NOT_READY", "team", "start", w.Project, "Fix the till")
	treeSays(t, refusal.Message, "about trusting its folder", "a Peer on Codex would wait", "cd "+w.Project+" && codex")
	if strings.Contains(refusal.Message, "a Peer on Claude") {
		t.Errorf("it warns of the question that the Lead shows:\n%s", refusal.Message)
	}
	for _, role := range w.Status(rig.Team).Roles {
		w.Pane(role.PaneID).Trust()
	}
	w.Seat("team-supervisor")
	w.Seat("lead")
	treeSays(t, w.Hub.Must("status"), "but a Peer would", "a Peer on Codex would wait")
	board := w.Hub.Board(200, 40)
	board.Await("cd " + w.Project + " && codex")
	w.Trust(w.Project)
	w.Seat("lead").Must("work", "take", "w1") // the board is drawn anew after a pass
	board.Await("nothing needs you")
	treeSays(t, w.Hub.Must("status"), "Nothing needs the human")
	treeSays(t, w.Hub.Must("doctor"), "lead, on claude, starts", "second, on codex, starts")
}

func TestAnotherMaestroOnPathGetsItsCommands(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	writeProgram(w, filepath.Join(w.Dir, "bin", "maestro"), `echo "mobile: $*"; exit 3`)
	w.Start("Fix the till")
	lead := w.Seat("lead")
	for _, words := range []string{"test flow.yaml", "--device pixel test flow.yaml", "-v"} {
		if got := lead.Sh("maestro " + words); got.Stdout != "mobile: "+words+"\n" || got.Exit != 3 {
			t.Errorf("%v", got)
		}
	}
	if got := lead.Sh("maestro status && maestro work frobnicate"); !strings.Contains(got.Stdout, "w1") || got.Exit != 2 {
		t.Errorf("%v", got)
	}
}

func TestARenderThatCannotBeWrittenIsAWarning(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{NoInstall: true, Harnesses: []string{"claude"}})
	w.Check(os.RemoveAll(filepath.Join(w.Home, ".codex")))
	// Root may write to a read-only folder, but nobody can write below a file.
	w.Write(".claude/agents", "")
	if out := w.Hub.In(w.Home).Must("install"); !strings.Contains(out, "note  Renders") {
		t.Errorf("install says:\n%s", out)
	}
	w.Hub.Must("doctor")
	if out := w.Hub.Must("team", "start", w.Project, "Fix the till"); !strings.Contains(out, ".claude/agents") {
		t.Errorf("the start says:\n%s", out)
	}
	if _, err := os.Stat(filepath.Join(w.Home, ".codex")); err == nil {
		t.Error("a harness that is not installed has been given files")
	}
}

func TestRenamedPanesAreKnownAfterARestart(t *testing.T) { renamedPanes(t, rig.Options{}) }

func TestRenamedPanesOfABranchAreKnownAfterARestart(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Harnesses: []string{"claude"}})
	w.Start("Add a cart", "--branch", "cart")
	renameAndRestart(t, w, "shop-cart", "--branch", "cart")
}

func renamedPanes(t *testing.T, options rig.Options) {
	w, _, _ := faultTeam(t, options)
	renameAndRestart(t, w, rig.Team)
}

func renameAndRestart(t *testing.T, w *rig.World, team string, startFlags ...string) {
	old := faultPanes(w)
	// With the plugin process held, no label is put back before the restart.
	plugin := w.PluginPID()
	w.Check(syscall.Kill(plugin, syscall.SIGSTOP))
	for _, pane := range old {
		w.Check(w.Client.RenamePane(pane.ID, "Counting coins"))
		w.Check(w.Client.RenameTab(pane.TabID, "coins"))
		w.Check(w.Client.Call("workspace.rename", map[string]string{"workspace_id": pane.WorkspaceID, "label": "coins"}, nil))
	}
	w.Server.Down()
	w.Check(w.Server.Up())
	w.Check(syscall.Kill(plugin, syscall.SIGCONT))
	w.Hub.Must(append([]string{"team", "start", w.Project}, startFlags...)...)
	w.Wait("the old panes to be replaced", func() bool {
		now := faultPanes(w)
		return len(now) == len(old) && !slices.ContainsFunc(now, func(p herdr.Pane) bool { return p.Label == "Counting coins" })
	})
	w.Hub.Must("team", "stop", team, "--emergency", "--reason", "enough")
	if left := faultPanes(w); len(left) > 0 {
		t.Errorf("left %+v", left)
	}
}

func TestABackgroundJobOutlivesItsSeatsReopeningButAnRcFilesHelperKeepsNoPane(t *testing.T) {
	w := shWorld(t, "sleep 986 &\n")
	w.Start("Fix the till")
	lead, supervisor := w.Seat("lead"), w.Seat("team-supervisor")
	for _, seat := range []rig.Agent{lead, supervisor} {
		w.Check(syscall.Kill(seat.Launch.PID, syscall.SIGKILL))
		faultGone(w, seat.Name)
	}
	lead.Type("sleep 987 & echo $! >~/job\n")
	w.Wait("the job", func() bool { return w.Read("job") != "" })
	w.Hub.Must("team", "start", w.Project)
	w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "enough")
	if left := faultPanes(w); len(left) != 1 || left[0].Label != "was lead" || w.Hub.Sh("kill -0 $(cat ~/job)").Exit != 0 {
		t.Errorf("want only the pane with the job, got %+v", left)
	}
}

func TestAJobBesideALivingSeatOutlivesTheStop(t *testing.T) {
	w, lead, _ := faultTeam(t, rig.Options{})
	lead.Rest()
	w.Check(syscall.Kill(-lead.Launch.PID, syscall.SIGSTOP))
	lead.WaitStatus("")
	lead.Type("sleep 987 & echo $! >~/job\n")
	w.Wait("the job", func() bool { return w.Read("job") != "" })
	w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "enough")
	w.Wait("the Lead's harness to end", func() bool { return w.Processes()[lead.Launch.PID] == "" })
	if left := faultPanes(w); len(left) != 1 || w.Hub.Sh("kill -0 $(cat ~/job)").Exit != 0 {
		t.Errorf("want only the pane with the job, got %+v", left)
	}
}
