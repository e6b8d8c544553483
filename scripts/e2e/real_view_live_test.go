//go:build live

package e2e

import (
	"strings"
	"testing"
	"time"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestLiveRuntimePaneReadsOutputOnceItIsInView(t *testing.T) {
	w := rig.New(t, rig.Options{Herdr: rig.Real})
	w.Check(w.Client.Focus(w.OpenPane("mine", w.Room).ID))
	view := w.Pane(w.Start("Fix the till").Team.RuntimePaneID)
	view.WaitScreen("OUTPUT")
	lead := w.Seat("lead")
	lead.Order(model.Say("the till is open"))
	lead.WaitScreen("the till is open")
	w.Check(w.Client.Focus(view.ID))
	w.Patience = 30 * time.Second // out of view, the next reading is a minute away
	view.WaitScreen("the till is open")
}

// Only a harness that draws inline leaves Herdr anything to scroll.
func TestLiveAPaneThatIsScrolledBackGetsItsNotice(t *testing.T) {
	t.Parallel()
	options := realHerdrTyped
	options.Env = []string{"CLAUDE_CODE_NO_FLICKER=0"}
	w := realWorld(t, options, "harness: claude\n")
	client := realAttach(t, w)
	lead := realStart(w)
	lead.Order(model.Say(strings.Repeat("- a line\n", 90) + "\nthe end"))
	lead.WaitScreen("the end")
	w.Check(w.Client.Focus(lead.ID))
	w.Wait("the wheel to hide the input box", func() bool {
		client.SendText("\x1b[<64;80;15M")
		return !strings.Contains(lead.Screen(), "the end")
	})
	w.Seat("team-supervisor").Must("work", "note", "w1", "While scrolled")
	lead.WaitPrompt("While scrolled")
}
