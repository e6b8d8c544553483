//go:build harness || live

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessPollingPeerIsStoppedAtItsBudget(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{}, pollsToItsBudget)
}

func TestHarnessUnattendedTeamMeetsARefusalAndFinishes(t *testing.T) {
	onEachLinkedHarness(t, rig.Options{}, finishesUnattended, asks)
}

// Copilot asks about such a command's address, and not about the command.
func TestHarnessARefusedDownloadIsNamedByItsCommand(t *testing.T) {
	t.Parallel()
	w := nightWorld(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash"}, linkedHarness{name: "copilot"})
	w.Start("Fix the till", "--unattended")
	download := "curl " + w.Model.URL + "/prices"
	realTold(w, "lead", "w1 OPEN").Order(model.Run(download))
	w.Wait("the refusal", func() bool { return strings.Contains(w.Hub.Must("report", rig.Team), "## Refused") })
	treeSays(t, w.Hub.Must("report", rig.Team), "(command): "+download+"\n")
}

func TestHarnessTypedClaudesCompactionIsCounted(t *testing.T) {
	w := nightWorld(t, rig.Options{RealHarnesses: true, Slow: true, Shell: "bash", Typed: true}, linkedHarness{name: "claude"})
	w.Start("Fix the till")
	lead := realTold(w, "lead", "w1 OPEN")
	lead.Submit("/compact")
	w.Wait("more to be counted than the plain requests", func() bool {
		var report struct {
			Team struct {
				Roles []struct{ Tokens model.Usage }
			}
		}
		w.Check(json.Unmarshal(w.Hub.JSON("report", rig.Team).Raw, &report))
		compacted := strings.Contains(strings.ToLower(lead.Screen()), "compacted")
		return compacted && report.Team.Roles[1].Tokens.CacheRead > w.Model.Usage(rig.Team, "lead").CacheRead+4000
	})
}
