package herdr_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"maestro/plugin/herdr"
	"maestro/runtime/slp"
)

func TestStandIn(t *testing.T) {
	for _, version := range []string{"0.8.2", "0.9.5"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			contract(t, standIn(version, true))
		})
	}
}

// contract is all that Maestro relies on Herdr to do, kind or not.
func contract(t *testing.T, k kind) {
	for name, test := range map[string]func(*world){
		"layout": layout, "refusals": refusals, "shell": shell, "closing": closing, "moving": moving,
		"events": events, "names": names, "statuses": statuses, "codex": codex, "prompts": prompts,
		"plugins": plugins, "command": command, "restart": restart, "resume": resume, "handoff": handoff,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newWorld(t, k))
		})
	}
}

func layout(w *world) {
	second, tab := must(w.CreateWorkspace("second", filepath.Join(w.home, "missing"), nil)), w.tab("seat")
	w.same("a missing folder becomes the home", second.Cwd, w.home)
	w.ok(w.RenameWorkspace(second.WorkspaceID, "first"))
	w.ok(w.RenameTab(second.TabID, "renamed"))
	w.ok(w.RenamePane(tab.ID, "label"))
	tab.Label = "label"
	w.same("pane", must(w.Pane(tab.ID)), herdr.Pane{
		ID: "w1:p2", TabID: "w1:t2", WorkspaceID: "w1", TerminalID: tab.TerminalID, Label: "label", Cwd: w.home, Status: "unknown",
	})
	snapshot := must(w.Snapshot())
	w.same("snapshot", snapshot, herdr.Snapshot{
		Server:     must(w.Snapshot()).Server,
		Workspaces: []herdr.Workspace{{ID: "w1", Label: "first", ActiveTabID: "w1:t1", Focused: true}, {ID: "w2", Label: "first", ActiveTabID: "w2:t1"}},
		Tabs:       []herdr.Tab{{ID: "w1:t1", WorkspaceID: "w1", Label: "1"}, {ID: "w1:t2", WorkspaceID: "w1", Label: "seat"}, {ID: "w2:t1", WorkspaceID: "w2", Label: "renamed"}},
		Panes:      []herdr.Pane{w.first, tab, second},
	})
	w.ok(w.Focus(second.ID))
	w.same("focus", []bool{must(w.Pane(w.first.ID)).Focused, must(w.Pane(second.ID)).Focused}, []bool{false, true})
	w.ok(w.ClosePane(tab.ID))
	w.same("ids are not reused in a run", w.tab("again").ID, "w1:p3")
	w.ok(w.Notify("title", "body", "request"))
	w.ok(w.Notify("title", "", ""))
}

func refusals(w *world) {
	for _, err := range []error{
		errOf(w.Pane("w9:p1")), errOf(w.Screen("w9:p1", false)), errOf(w.Foreground("w9:p1")), w.RenamePane("w9:p1", "x"),
		w.RunLine("w9:p1", "x"), w.ClosePane("w9:p1"), errOf(w.MoveOut("w9:p1", "x")), w.Focus("w9:p1"), w.SetDisplay("w9:p1", "x"),
	} {
		w.refused("pane_not_found", err)
	}
	for _, err := range []error{errOf(w.Agent(w.first.ID)), w.RenameAgent(w.first.ID, "x"), w.Prompt(w.first.ID, "x")} {
		w.refused("agent_not_found", err)
	}
	w.refused("workspace_not_found", errOf(w.CreateTab("w9", "x", w.home, nil)))
	w.refused("workspace_not_found", w.RenameWorkspace("w9", "x"))
	w.refused("tab_not_found", w.RenameTab("w1:t9", "x"))
	w.refused("invalid_params", w.Notify("", "body", "none"))
	w.refused("invalid_request", w.Notify("title", "body", "fanfare"))
	w.refused("invalid_request", w.Call("no.such_method", nil, nil))
	w.refused("invalid_request", w.Call("pane.get", nil, nil))
	w.refused("invalid_request", w.Call("workspace.create", object{"env": nil}, nil))
	w.refused("invalid_key", w.Call("pane.send_keys", object{"pane_id": w.first.ID, "keys": []string{"nonsense"}}, nil))
}

func shell(w *world) {
	tab := w.tab("seat")
	const show = `echo "<$FROM_SERVER/$FROM_CALLER/$HERDR_PANE_ID/$HERDR_TAB_ID/$HERDR_WORKSPACE_ID/$HERDR_ENV/$TERM>"`
	w.ok(w.RunLine(tab.ID, show))
	w.untilScreen(tab.ID, "<yes/yes/w1:p2/w1:t2/w1/1/xterm-256color>")

	var split struct{ Pane herdr.Pane }
	w.ok(w.Call("pane.split", object{"target_pane_id": tab.ID, "direction": "down"}, &split))
	w.ok(w.Call("pane.send_text", object{"pane_id": split.Pane.ID, "text": show}, nil))
	w.ok(w.Call("pane.send_keys", object{"pane_id": split.Pane.ID, "keys": []string{"Enter"}}, nil))
	w.untilScreen(split.Pane.ID, "<yes//w1:p3/w1:t2/")

	w.ok(w.RunLine(tab.ID, `sh -c 'echo $$ >leader; exec sleep 300' | cat`))
	w.untilFile("leader", "\n")
	leader := must(strconv.Atoi(strings.TrimSpace(w.file("leader"))))
	w.until(fmt.Sprintf("2 [%d ", leader), func() any { pids := must(w.Foreground(tab.ID)); return fmt.Sprint(len(pids), pids) })
	w.same("a job is in front", must(w.HasJob(tab.ID, slp.Run{})), true)
	w.ok(w.Call("pane.send_keys", object{"pane_id": tab.ID, "keys": []string{"ctrl+c"}}, nil))
	w.untilEnded(strconv.Itoa(leader))
	w.until("false", func() any { return must(w.HasJob(tab.ID, slp.Run{})) })

	w.ok(w.RunLine(w.first.ID, `printf '\033[2J\033[H\033[2mdim\033[0m \033[1;31mred\033[0m 宽\n\nend\n'; read -r _`))
	w.untilScreen(w.first.ID, "\n\nend")
	w.same("text", must(w.Screen(w.first.ID, false)), "dim red 宽\n\nend\n")
	w.same("ansi", must(w.Screen(w.first.ID, true)), "\x1b[0m\x1b[2mdim\x1b[0m \x1b[0m\x1b[1m\x1b[38;5;1mred\x1b[0m 宽\r\n\r\nend")

	// With no client attached, a program is told where its cursor is but not the colours.
	w.ok(w.RunLine(split.Pane.ID, `stty raw -echo; printf '\033]11;?\007\033[3;5H\033[6n'; dd bs=1 count=6 of=answer`))
	w.untilFile("answer", "\x1b[3;5R")
}

func closing(w *world) {
	lone := must(w.CreateWorkspace("lone", w.home, nil))
	sleeper := w.sleeper(lone.ID)
	w.ok(w.ClosePane(lone.ID))
	w.untilEnded(sleeper)
	w.refused("pane_not_found", w.ClosePane(lone.ID))
	w.same("the emptied workspace has gone", len(must(w.Snapshot()).Workspaces), 1)
}

func moving(w *world) {
	old := w.launch("claude")
	w.ok(w.RenameAgent(old, "lead"))
	before := must(w.Pane(old))
	must(w.MoveOut(old, "out"))
	after := must(w.Pane(old))
	w.same("the old id is an alias", []any{after.ID, after.TerminalID, after.Focused}, []any{"w2:p1", before.TerminalID, false})
	w.refused("agent_not_found", errOf(w.Agent(old)))
	w.same("the name moves too", must(w.Agent("lead")).ID, after.ID)
	w.same("label", must(w.Snapshot()).Workspaces[1].Label, "out")

	w.ok(w.Call("pane.move", object{"pane_id": old, "destination": object{"type": "tab", "tab_id": w.first.TabID, "split": "right"}}, nil))
	w.same("moved back", []string{must(w.Pane(old)).ID, must(w.Pane(after.ID)).ID}, []string{"w1:p3", "w1:p3"})
	w.ok(w.Call("pane.move", object{"pane_id": old, "destination": object{"type": "new_tab"}}, nil))
	w.same("a move inside a workspace keeps the id", must(w.Pane(old)).ID, "w1:p3")
}

func events(w *world) {
	early := w.tab("early")
	w.ok(w.ClosePane(early.ID))
	s := w.subscribe()
	inTab, inSpace, exits := w.tab("closes"), must(w.CreateWorkspace("closes", w.home, nil)), must(w.CreateWorkspace("exits", w.home, nil))
	w.ok(w.Call("tab.close", object{"tab_id": inTab.TabID}, nil))
	w.ok(w.Call("workspace.close", object{"workspace_id": inSpace.WorkspaceID}, nil))
	w.ok(w.RunLine(exits.ID, "exit"))
	w.until(event("tab_closed", "", "w1"), s.seen)
	w.until(event("pane_exited", exits.ID, exits.WorkspaceID), s.seen)

	seat := w.tab("seat")
	w.ok(w.RunLine(seat.ID, "claude"))
	w.until(event("pane_agent_detected", seat.ID, "w1"), s.seen)
	must(w.MoveOut(seat.ID, "out"))
	w.until(event("pane_moved", seat.ID, "w1"), s.seen)
	seat = must(w.Pane(seat.ID))
	w.ok(w.ClosePane(seat.ID))
	w.until(event("pane_closed", seat.ID, seat.WorkspaceID), s.seen)
	w.until(event("workspace_closed", "", seat.WorkspaceID), s.seen)

	// Events of one kind come in order, so none of these can still be on its way.
	for text, want := range map[string]bool{
		event("pane_closed", early.ID, "w1"):                  w.old,
		event("workspace_closed", "", inSpace.WorkspaceID):    true,
		event("pane_closed", inTab.ID, "w1"):                  false,
		event("pane_closed", inSpace.ID, inSpace.WorkspaceID): false,
		event("pane_closed", exits.ID, exits.WorkspaceID):     false,
		event("workspace_closed", "", exits.WorkspaceID):      false,
	} {
		w.same(text, strings.Contains(fmt.Sprint(s.seen()), text), want)
	}
	s.cancel()
	w.same("cancelled", errors.Is(<-s.ended, context.Canceled), true)
}

func names(w *world) {
	other := w.tab("other").ID
	w.ok(w.RunLine(other, "codex"))
	pane := w.launch("claude")
	w.untilStatus(other, "idle")
	w.ok(w.RenameAgent(pane, "lead"))
	w.ok(w.RenameAgent(pane, "lead"))
	w.refused("agent_name_taken", w.RenameAgent(other, "lead"))
	for _, name := range []string{"Lead", "1st", "a b", strings.Repeat("a", 33)} {
		w.refused("invalid_agent_name", w.RenameAgent(other, name))
	}
	w.reportSession(pane, "claude")
	want := must(w.Pane(pane))
	w.same("pane", []string{want.Agent, want.Name, want.Session}, []string{"claude", "", "talk-1"})
	want.Name = "lead"
	w.same("agent", must(w.Agent("lead")), want)
	w.same("in the snapshot", slices.Contains(must(w.Snapshot()).Panes, want), true)

	for _, text := range []string{"lead: w3", ""} {
		w.ok(w.SetDisplay(pane, text))
		w.same("display", w.display(pane), text)
	}

	w.ok(w.Prompt("lead", "quit"))
	w.untilRefused("agent_not_found", func() error { return errOf(w.Agent(pane)) })
	w.until("unknown", func() any { return must(w.Pane(pane)).Status })
	left := must(w.Pane(pane))
	w.same("the shell that is left", []string{left.Agent, left.Session}, []string{"", ""})
	w.ok(w.RenameAgent(other, "lead"))
}

func (w *world) display(pane string) string {
	var shown struct {
		Pane struct {
			Text string `json:"display_agent"`
		}
	}
	w.ok(w.Call("pane.get", object{"pane_id": pane}, &shown))
	return shown.Pane.Text
}

func (w *world) reportSession(pane, agent string) {
	w.ok(w.Call("pane.report_agent_session", object{"pane_id": pane, "source": "herdr:" + agent, "agent": agent, "agent_session_id": "talk-1"}, nil))
}

func statuses(w *world) {
	pane := w.launch("exec claude")
	withBackgroundCommand := "done"
	if w.old {
		withBackgroundCommand = "working"
	}
	for _, step := range []struct{ line, status string }{
		{"work", "working"}, {"rest", "done"}, {"ask", "blocked"}, {"background", withBackgroundCommand}, {"ask", "blocked"},
		{"strange", "done"}, {"work", "working"}, {"star", "done"},
	} {
		w.ok(w.RunLine(pane, step.line))
		w.untilStatus(pane, step.status)
	}
	w.same("a title is kept off the screen", must(w.Screen(pane, false)), "plain\n")
	w.ok(w.Focus(pane))
	w.same("seen", must(w.Agent(pane)).Status, "idle")
	w.ok(w.RunLine(pane, "work"))
	w.untilStatus(pane, "working")
	w.ok(w.RunLine(pane, "rest"))
	w.untilStatus(pane, "idle")
}

func codex(w *world) {
	pane, unrecognised := w.launch("codex"), "unknown"
	if w.old {
		unrecognised = "done"
	}
	w.same("kind", must(w.Agent(pane)).Agent, "codex")
	for _, step := range [][2]string{{"work", "working"}, {"rest", "done"}, {"ask", "blocked"}, {"strange", unrecognised}} {
		w.ok(w.RunLine(pane, step[0]))
		w.untilStatus(pane, step[1])
	}
}

func prompts(w *world) {
	pane := w.launch("claude")
	w.refused("empty_agent_prompt", w.Prompt(pane, ""))
	w.ok(w.Call("pane.send_text", object{"pane_id": pane, "text": "draft "}, nil))
	w.ok(w.Prompt(pane, "a\x1b[201~b work"))
	w.untilStatus(pane, "working")
	w.same("a prompt joins a draft, uncleaned", w.file("typed"), "draft \x1b[200~a\x1b[201~b work\x1b[201~\n")
	w.ok(w.Prompt(pane, "ask"))
	w.untilStatus(pane, "blocked")
	w.refused("agent_blocked", w.Prompt(pane, "hello"))

	w.ok(w.Paste(pane, "re"))
	w.ok(w.Paste(pane, "st"))
	w.ok(w.PressEnter(pane))
	w.until("\n\x1b[200~re\x1b[201~\x1b[200~st\x1b[201~\n", func() any { return w.file("typed") })

	// Herdr may not yet have noticed that the agent has quit.
	agent := must(w.Foreground(pane))[0]
	w.ok(w.RunLine(pane, "quit"))
	w.until("false", func() any { return slices.Contains(must(w.Foreground(pane)), agent) })
	w.same("a paste to its shell is refused", herdr.Refused(w.Paste(pane, "x")), true)
	w.same("and so is Enter", herdr.Refused(w.PressEnter(pane)), true)
}

func plugins(w *world) {
	w.refused("plugin_not_found", errOf(w.OpenPluginPane(pluginID, "view", w.first.ID, nil)))
	w.link()
	root := w.link()
	w.same("registry", must(w.Plugins()), []herdr.Plugin{{ID: pluginID, Root: root, Enabled: true}})
	w.refused("plugin_pane_not_found", w.OpenPluginOverlay(pluginID, "missing"))
	w.refused("pane_not_found", errOf(w.OpenPluginPane(pluginID, "view", "w9:p1", nil)))

	seat := w.launch("claude")
	w.recorded("status", "HERDR_PLUGIN_EVENT=pane.agent_status_changed", "HERDR_PANE_ID="+seat)
	w.untilFile("status.log", `"agent_status":"idle"`)
	w.ok(w.SetDisplay(seat, "shown"))
	w.untilFile("status.log", `"display_agent":"shown"`)

	w.ok(w.Call("plugin.action.invoke", object{"action_id": pluginID + ".go"}, nil))
	w.recorded("action", "HERDR_PLUGIN_ACTION_ID=go", "HERDR_PANE_ID="+w.first.ID, "HERDR_PLUGIN_ROOT="+root,
		"HERDR_PLUGIN_CONFIG_DIR="+w.home+"/.config/herdr/plugins/config/"+pluginID, "HERDR_PLUGIN_STATE_DIR="+w.home+"/.local/state/herdr/plugins/"+pluginID)
	w.untilFile("action.env", `"focused_pane_cwd":"`+w.home+`"`)
	w.same("linking fires no startup hook", w.file("startup.log"), "")

	pane := must(w.OpenPluginPane(pluginID, "view", seat, map[string]string{"TEAM": "t1", "HERDR_PANE_ID": "forged"}))
	w.same("pane", []any{pane.Label, pane.TabID, pane.Cwd, pane.Focused}, []any{"View", must(w.Pane(seat)).TabID, root, false})
	w.recorded("pane", "HERDR_PLUGIN_ENTRYPOINT_ID=view", "TEAM=t1", "HERDR_PANE_ID="+pane.ID)
	w.ok(w.RunLine(pane.ID, "leave"))
	w.untilRefused("pane_not_found", func() error { return errOf(w.Pane(pane.ID)) })

	w.ok(w.OpenPluginOverlay(pluginID, "view"))
	overlay := must(w.Pane("w1:p4"))
	w.same("overlay", []any{overlay.Label, overlay.TabID, overlay.Focused}, []any{"View", w.first.TabID, true})
}

func command(w *world) {
	run := func(status int, holds string, args ...string) []byte {
		w.Helper()
		cmd := exec.Command(filepath.Join(w.home, "bin", "herdr"), args...)
		cmd.Env = w.env
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), holds) {
			w.Errorf("herdr %v: %v, %s; want status %d and %q", args, cmd.ProcessState, output, status, holds)
		}
		return output
	}
	run(0, "herdr "+must(w.Version())+"\n", "--version")
	pane := w.launch("claude")
	run(0, `"pane_id":"`+pane, "agent", "list")
	run(0, "agent_prompted", "agent", "prompt", pane, "hello")
	w.untilFile("typed", "hello")
	run(1, "agent_not_found", "agent", "prompt", "nobody", "hello")
	run(2, "", "nonsense")
	root := w.link()
	run(0, `"removed":true`, "plugin", "unlink", pluginID)
	run(0, `"removed":false`, "plugin", "unlink", pluginID)

	w.server.Down()
	run(1, "server_not_running", "agent", "list")
	run(1, "", "plugin", "link", w.home)
	run(0, "plugin_linked", "plugin", "link", "testdata/plugin")
	var listed struct {
		Result struct{ Plugins []herdr.Plugin }
	}
	w.ok(json.Unmarshal(run(0, "", "plugin", "list", "--json"), &listed))
	w.same("listed", listed.Result.Plugins, []herdr.Plugin{{ID: pluginID, Root: root, Enabled: true}})
	run(1, "server_not_running", "plugin", "unlink", pluginID)
	run(0, "Uninstalled", "plugin", "uninstall", pluginID)
	run(1, "not installed", "plugin", "uninstall", pluginID)
}
