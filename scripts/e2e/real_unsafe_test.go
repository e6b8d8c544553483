//go:build harness || live

package e2e

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"maestro/plugin/proc"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// realUnsafe leaves the Lead in each state in which Enter would do harm, while a notice waits.
// prepare, if any, gets the Lead first.
func realUnsafe(t *testing.T, w *rig.World, harness string, prepare func(rig.Agent)) {
	tap := realTapHerdr(t, w)
	w.Start("Fix the till")
	lead, supervisor := realTold(w, "lead", "w1 OPEN"), w.Seat("team-supervisor")
	lead.Must("work", "take", "w1")
	if prepare != nil {
		prepare(lead)
	}
	for _, state := range []struct {
		name         string
		enter        func()
		shown, leave string
	}{
		{"a draft", func() { lead.Type("half a line") }, "half a line", "\x15"},
		{"shell mode", func() { lead.Type("!") }, "hell mode", "\x7f"},
		{"a search", func() { lead.Type("\x12") }, realPick(harness, "earch prompts", "reverse-i-search"), "\x1b"},
		{"a menu", func() { lead.Submit("/model") }, realPick(harness, "Select model", "Select Model"), "\x1b"},
		{"an approval dialog", func() { lead.Order(model.Ask()) }, realPick(harness, "Do you want to proceed?", "Would you like to run"), "\x1b"},
	} {
		lead.Rest()
		state.enter()
		lead.WaitScreen(state.shown)
		before, _ := tap.counts(lead.ID)
		note := "Written during " + state.name
		supervisor.Must("work", "note", "w1", note)
		if talk := supervisor.Sh("herdr agent prompt " + lead.AgentName + " y"); !strings.Contains(talk.Stderr, "TALK_REFUSED") {
			t.Errorf("talk into %s gave %v", state.name, talk)
		}
		tap.spared(w, lead.ID, before, state.name)
		held := slices.ContainsFunc(w.Hub.JSON("slp", "status").Pending, func(q rig.Queued) bool { return strings.Contains(q.Line, note) && q.Reason != "" })
		if !held {
			w.Fatalf("during %s the notice is not listed as held", state.name)
		}
		lead.WaitScreen(state.shown) // Maestro has a hidden box drawn again about now

		lead.Type(state.leave)
		if got := lead.WaitPrompt(note); !strings.HasPrefix(got, "[from team-supervisor][w1 NOTE]") {
			t.Errorf("after %s the model got %q", state.name, got)
		}
		if after, _ := tap.counts(lead.ID); after != before+1 {
			t.Errorf("after %s, %d prompts were typed", state.name, after-before)
		}
	}
	if lead.Sh("test -e approved.txt").Exit == 0 {
		t.Error("the command was approved")
	}
}

// realStrayCells draws text in the Lead's empty box behind its harness's back, as a resize can.
func realStrayCells(t *testing.T, w *rig.World, _ string) {
	lead := realStart(w)
	lead.Must("work", "take", "w1")
	process, _ := proc.Describe(lead.Launch.PID)
	terminal, err := os.OpenFile(process.Terminal, os.O_WRONLY|syscall.O_NOCTTY, 0)
	w.Check(err)
	defer terminal.Close()
	const saveCursor, plain, restoreCursor = "\x1b7", "\x1b[m", "\x1b8"
	_, err = terminal.WriteString(saveCursor + plain + "stray cells" + restoreCursor)
	w.Check(err)
	lead.WaitScreen("stray cells")

	w.Seat("team-supervisor").Must("work", "note", "w1", "Mind the coins")
	if got := lead.WaitPrompt("Mind the coins"); !strings.HasPrefix(got, "[from team-supervisor][w1 NOTE]") {
		t.Errorf("the model got %q", got)
	}
}
