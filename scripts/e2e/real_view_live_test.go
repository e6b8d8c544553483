//go:build live

package e2e

import (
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
