package e2e

import (
	"strings"
	"sync"
	"syscall"
	"testing"

	"maestro/plugin/herdr/herdrtest"
	reader "maestro/profiles/harness"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// beforePaste does something once Maestro has looked at a pane, and before the words get there.
func beforePaste(w *rig.World, words string, do func()) {
	var once sync.Once
	w.StandIn.Intercept(func(_ string, params map[string]any) herdrtest.Fault {
		if text, _ := params["text"].(string); strings.Contains(text, words) {
			once.Do(do)
		}
		return herdrtest.Fault{}
	})
}

func TestEnterGoesOnlyToMaestrosOwnText(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{Typed: true, Herdr: "0.9.5"})
	peer.Must("work", "take", "w2")
	talk := func(words string) rig.Result { return lead.Sh("herdr agent prompt " + peer.AgentName + " " + words) }

	peer.Rest()
	beforePaste(w, "coins", func() { peer.Type("half a line") })
	if r := talk("coins"); !strings.Contains(r.Stderr, "may or may not") || peer.Box() != reader.BoxDraft {
		t.Fatalf("talk beside a person's words gave %v, and the model got %q", r, peer.Prompts())
	}
	peer.Type("\x15")

	peer.Rest()
	beforePaste(w, "notes", func() {
		peer.Order(model.Ask())
		peer.WaitStatus("blocked")
	})
	if r := talk("notes"); r.Exit == 0 || peer.Box() != reader.BoxDialog {
		t.Fatalf("talk as a dialog opens gave %v, and the pane shows:\n%s", r, peer.Screen())
	}
}

func TestTextThatACrashLeavesInABoxIsSent(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{Typed: true, Config: "redeliver_after: 1h\n"})
	peer.Must("work", "take", "w2")
	peer.Rest()
	plugin := w.PluginPID()
	beforePaste(w, "Mind the coins", func() { _ = syscall.Kill(plugin, syscall.SIGKILL) })
	if r := lead.Sh("herdr agent prompt " + peer.AgentName + " 'Mind the coins'"); !strings.Contains(r.Stderr, "may or may not") {
		t.Errorf("talk through a crash gave %v", r)
	}
	peer.WaitPrompt("[from lead] Mind the coins")
	lead.Must("work", "note", "w2", "Mind the till")
	peer.WaitPrompt("Mind the till")
}
