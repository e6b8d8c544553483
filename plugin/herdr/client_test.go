package herdr_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"

	"maestro/plugin/herdr"
	"maestro/plugin/herdr/herdrtest"
)

func TestSocketPath(t *testing.T) {
	for want, env := range map[string]map[string]string{
		"/h/.config/herdr/herdr.sock":               {"HOME": "/h"},
		"/x/herdr/herdr.sock":                       {"HOME": "/h", "XDG_CONFIG_HOME": "/x", "HERDR_SESSION": "default"},
		"/h/.config/herdr/sessions/work/herdr.sock": {"HOME": "/h", "HERDR_SESSION": "work"},
		"/s": {"HOME": "/h", "HERDR_SESSION": "work", "HERDR_SOCKET_PATH": "/s"},
	} {
		if got := herdr.SocketPath(func(name string) string { return env[name] }); got != want {
			t.Errorf("%v: got %s, want %s", env, got, want)
		}
	}
}

func TestInstalledPluginIsManaged(t *testing.T) {
	var got herdr.Plugin
	err := json.Unmarshal([]byte(`{"plugin_id":"p","plugin_root":"/r","enabled":false,"source":{"kind":"github"}}`), &got)
	if err != nil || got != (herdr.Plugin{ID: "p", Root: "/r", Managed: true}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func standInWorld(t *testing.T, version string) (*world, *herdrtest.Server) {
	t.Parallel()
	w := newWorld(t, standIn(version, true))
	return w, w.server.(*herdrtest.Server)
}

func always(fault herdrtest.Fault) func(string, object) herdrtest.Fault {
	return func(string, object) herdrtest.Fault { return fault }
}

func TestSilentServerTimesOutAndIsNotDown(t *testing.T) {
	w, server := standInWorld(t, "")
	server.Intercept(always(herdrtest.Fault{Hang: true}))
	if _, err := w.Snapshot(); !errors.Is(err, os.ErrDeadlineExceeded) || herdr.Down(err) {
		t.Errorf("got %v, want a time-out", err)
	}
}

func TestSnapshotAcrossTwoRunsIsRefused(t *testing.T) {
	w, server := standInWorld(t, "")
	server.Intercept(func(string, object) herdrtest.Fault {
		_ = os.Remove(w.Socket)
		_ = os.WriteFile(w.Socket, nil, 0o600)
		return herdrtest.Fault{}
	})
	if snapshot, err := w.Snapshot(); err == nil || herdr.Down(err) {
		t.Errorf("got %v, %v", snapshot, err)
	}
}

func TestFaults(t *testing.T) {
	w, server := standInWorld(t, "")
	for _, step := range []struct {
		fault      herdrtest.Fault
		err, label string
	}{
		{herdrtest.Fault{Ignore: true}, "<nil>", ""},
		{herdrtest.Fault{Code: "timeout"}, "herdr pane.rename: refused for the test (timeout)", ""},
		{herdrtest.Fault{LoseReply: true}, "herdr pane.rename: EOF", "new"},
	} {
		server.Intercept(always(step.fault))
		w.same("error", fmt.Sprint(w.RenamePane(w.first.ID, "new")), step.err)
		calls := server.Calls()
		w.same("call", calls[len(calls)-1].Params, object{"pane_id": w.first.ID, "label": "new"})
		server.Intercept(nil)
		w.same("label", must(w.Pane(w.first.ID)).Label, step.label)
	}
}

func TestForcedStatusAndInput(t *testing.T) {
	w, server := standInWorld(t, "0.9.5")
	pane := w.launch("claude")
	server.ForceStatus(pane, "blocked")
	w.refused("agent_blocked", w.Prompt(pane, "one"))
	server.ForceStatus(pane, "")
	w.ok(w.Prompt(pane, "two"))
	w.ok(w.ClosePane(pane))
	w.same("0.9.5 answers after the Enter", string(server.Input(pane)), "claude\r\x1b[200~two\x1b[201~\r")
}

func TestColors(t *testing.T) {
	t.Parallel()
	k := standIn("", true)
	start := k.start
	k.start = func(options herdrtest.Options) (herdrtest.Herdr, error) {
		options.Colors = true
		return start(options)
	}
	w := newWorld(t, k)
	w.ok(w.RunLine(w.first.ID, `stty raw -echo; printf '\033]11;?\007'; dd bs=1 count=9 of=answer`))
	w.untilFile("answer", "\x1b]11;rgb:")
}

func TestOwnResumeCommand(t *testing.T) {
	w, server := standInWorld(t, "0.9.5")
	pane := w.launch("claude")
	w.ok(w.Call("pane.report_agent_session", object{"pane_id": pane, "source": "own", "agent": "claude", "resume_argv": []string{"claude", "--own"}}, nil))
	server.Down()
	w.ok(server.Up())
	w.untilFile("launches", "--own/\n")
}

func TestServersKeepToTheirOwnHomeAndSocket(t *testing.T) {
	w, _ := standInWorld(t, "")
	for _, options := range []herdrtest.Options{{Env: w.env}, {Socket: w.Socket + "2"}, {Socket: w.Socket, Env: w.env}} {
		if server, err := herdrtest.Start(options); err == nil {
			server.Close()
			t.Errorf("started with %+v", options)
		}
	}
}
