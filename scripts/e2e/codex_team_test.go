//go:build harness

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"maestro/scripts/rig"
)

func TestHarnessHubCodexIsLinked(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{}, "harness: codex\n")
	tap := realTapHerdr(t, w)
	hub := w.HubAgent("codex", "")
	realDo(w, hub, "maestro team start "+w.Project+" 'Fix the till'")
	supervisor := w.Seat("team-supervisor")
	// ask wants the question in the conversation on show.
	ask := func(question string, wantTyped int) {
		t.Helper()
		before, _ := tap.counts(hub.ID)
		supervisor.Must("work", "note", "w1", question, "--blocked")
		hub.WaitPrompt(question)
		hub.WaitScreen(question)
		if typed, _ := tap.counts(hub.ID); typed-before != wantTyped {
			t.Errorf("%q: Maestro typed %d times, want %d", question, typed-before, wantTyped)
		}
	}
	hub.Rest()
	ask("Which till?", 0)

	hub.Rest()
	w.Check(syscall.Kill(w.PluginPID(), syscall.SIGKILL))
	w.Hub.Must("slp", "restore")
	ask("Which coin?", 0)

	first := hub.Last().Session
	hub.Clear()
	ask("Which shop?", 1)

	// The first conversation is still loaded, so the daemon says nothing of a return to it.
	realDo(w, hub, "maestro status")
	hub.Rest()
	hub.Submit("/resume " + first)
	hub.WaitScreen("Which coin?")
	ask("Which day?", 1)
	if got := hub.Last().Session; got != first {
		t.Errorf("the pane shows %s, and the question went to %s", first, got)
	}
}

func TestHarnessOldCodexIsTypedTo(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{Harnesses: []string{"codex"}}, "harness: codex\n")
	old, err := exec.LookPath("codex-old")
	w.Check(err)
	program := filepath.Join(w.Dir, "real", "codex")
	w.Check(os.Remove(program))
	w.Check(os.Symlink(old, program))
	// The person has used it before. Two first runs at once would trip over its database.
	if r := w.Hub.In(w.Home).Sh("codex app-server </dev/null"); r.Exit != 0 {
		w.Fatalf("%v", r)
	}
	w.Use(rig.TaskTeam())

	w.Start(rig.TaskObjective)
	w.Wait("the card to be done", func() bool { return w.Hub.JSON("status", "shop:w1").Work.State == "DONE" })
	const why = "is too old for a link"
	if status, doctor := w.Hub.Must("status"), w.Hub.Run("doctor").Stdout; !strings.Contains(status, why) || !strings.Contains(doctor, why) {
		t.Errorf("want both to say %q:\n%s\n%s", why, status, doctor)
	}
}
