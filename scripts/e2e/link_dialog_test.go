package e2e

import (
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestASeatIsNudgedOnceItsApprovalIsRefused(t *testing.T) {
	t.Parallel()
	nudgedAfterRefusal(t, rig.Options{}, "\x1b")
}

// nudgedAfterRefusal answers a dialog that has waited too long with the keys. No timer could wake the seat.
func nudgedAfterRefusal(t *testing.T, options rig.Options, keys string) {
	team := startLinkedTeam(t, options, linkedHarness{name: "claude"})
	team.lead.Order(model.Reply{Command: "touch refused", Approval: true})
	team.await("dialog")
	team.Wait("the stall to be noted", func() bool {
		return strings.Contains(team.Hub.Must("status", "shop:w1"), "has waited in a dialog")
	})
	team.lead.Answer("Do you want to proceed?", keys)
	team.lead.WaitPrompt("has waited in a dialog")
	if team.Hub.In(team.Project).Sh("test -e refused").Exit == 0 {
		t.Error("the keys have allowed the command")
	}
}
