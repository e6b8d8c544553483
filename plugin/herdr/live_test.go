//go:build live

package herdr_test

import (
	"os/exec"
	"testing"

	"maestro/plugin/herdr/herdrtest"
)

func realHerdr(t *testing.T) kind {
	command, err := exec.LookPath("herdr")
	if err != nil {
		t.Fatal(err)
	}
	return kind{command: command, start: func(options herdrtest.Options) (herdrtest.Herdr, error) { return herdrtest.StartReal(options) }}
}

func TestRealHerdr(t *testing.T) { contract(t, realHerdr(t)) }

func TestHarnessesInRealHerdr(t *testing.T) { harnesses(t, realHerdr(t)) }

// These states pass too quickly to be caught on a fast stand-in.
func TestPassingStates(t *testing.T) {
	for name, k := range map[string]kind{"real": realHerdr(t), "stand-in": standIn("0.8.2", false)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, k)
			pane := w.tab("seat").ID
			w.ok(w.RunLine(pane, "claude"))
			w.untilStatus(pane, "unknown")
			w.ok(w.RenameAgent(pane, "lead"))
			w.ok(w.Prompt(pane, "work"))
			w.untilStatus(pane, "working")

			w.reportSession(pane, "claude")
			w.server.Down()
			w.ok(w.server.Up())
			w.refused("pane_not_found", errOf(w.Foreground(pane)))
			w.refused("agent_not_found", w.Prompt(pane, "hello"))
			w.same("an agent with no process", must(w.Agent(pane)).Status, "idle")
			w.untilStatus(pane, "unknown")
		})
	}
}
