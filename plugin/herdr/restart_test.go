package herdr_test

import (
	"fmt"

	"maestro/plugin/herdr"
)

// crowd fills a server with what a restart or a handoff can lose: a named agent that has moved,
// a plugin's pane, and a closed workspace with the highest id.
func (w *world) crowd() (alias, view string, before herdr.Snapshot) {
	w.link()
	alias = w.launch("claude --flag")
	w.ok(w.RenameAgent(alias, "lead"))
	w.ok(w.RenamePane(alias, "label"))
	w.ok(w.SetDisplay(alias, "shown"))
	must(w.MoveOut(alias, "team"))
	view = must(w.OpenPluginPane(pluginID, "view", "w2:p1", nil)).ID
	w.recorded("pane")
	w.ok(w.ClosePane(must(w.CreateWorkspace("closed", w.home, nil)).ID))
	return alias, view, must(w.Snapshot())
}

// newRun checks what a restart and a handoff have in common. Left says what becomes of a pane.
func (w *world) newRun(alias string, before herdr.Snapshot, left func(*herdr.Pane)) {
	w.Helper()
	w.recorded("startup", "HERDR_PLUGIN_EVENT=startup")
	after := must(w.Snapshot())
	w.same("the server has a new name", after.Server != before.Server, true)
	w.same("workspaces", after.Workspaces, before.Workspaces)
	w.same("tabs", after.Tabs, before.Tabs)
	for i, want := range before.Panes {
		got := after.Panes[i]
		w.same("the terminal id is new", got.TerminalID != want.TerminalID, true)
		want.TerminalID = got.TerminalID
		left(&want)
		w.same("pane", got, want)
	}
	w.same("display", w.display("w2:p1"), "")
	w.refused("pane_not_found", errOf(w.Pane(alias)))
	w.same("a closed workspace's ids go to a stranger", must(w.CreateWorkspace("stranger", w.home, nil)).ID, "w3:p1")
}

func (w *world) untilShell(pane string) {
	w.Helper()
	w.until("shell:42", func() any {
		_ = w.RunLine(pane, "echo shell:$((6*7))/$FROM_CALLER/$HERDR_PANE_ID/$HERDR_PLUGIN_ID.")
		return fmt.Sprint(w.Screen(pane, false))
	})
	w.untilScreen(pane, "shell:42//"+pane+"/.")
}

func restart(w *world) {
	alias, view, before := w.crowd()
	sleeper, s := w.sleeper(w.first.ID), w.subscribe()
	w.server.Down()
	w.same("the subscription ends", <-s.ended != nil, true)
	w.untilEnded(sleeper)
	for _, err := range []error{errOf(w.Version()), errOf(w.Snapshot()), w.Subscribe(w.Context(), nil)} {
		w.same(fmt.Sprint(err, " is down"), herdr.Down(err), true)
	}
	w.ok(w.server.Up())
	w.newRun(alias, before, func(p *herdr.Pane) { p.Agent, p.Name, p.Status = "", "", "unknown" })
	w.untilShell("w2:p1")
	w.untilShell(view)
}

func resume(w *world) {
	codex := w.tab("codex").ID
	w.ok(w.RunLine(codex, "codex --flag"))
	claude := w.launch("claude --flag")
	w.untilStatus(codex, "idle")
	w.ok(w.RenameAgent(claude, "lead"))
	w.reportSession(claude, "claude")
	w.reportSession(codex, "codex")
	w.server.Down()
	w.ok(w.server.Up())
	agent := must(w.Agent(claude))
	w.same("listed at once, with no name", []string{agent.Agent, agent.Name, agent.Session}, []string{"claude", "", "talk-1"})
	w.untilFile("launches", "\n--resume talk-1/\n")
	w.untilFile("launches", "\nresume talk-1/\n")
}

func handoff(w *world) {
	alias, view, before := w.crowd()
	processes, s := must(w.Foreground("w2:p1")), w.subscribe()
	w.ok(w.server.Handoff())
	w.same("the subscription ends", <-s.ended != nil, true)
	w.untilStatus("lead", "idle")
	w.newRun(alias, before, func(*herdr.Pane) {})
	w.same("processes", must(w.Foreground("w2:p1")), processes)
	w.ok(w.Prompt("lead", "work"))
	w.untilStatus("lead", "working")
	w.untilShell(view)
}
