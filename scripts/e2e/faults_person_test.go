package e2e

import (
	"slices"
	"syscall"
	"testing"

	"maestro/plugin/herdr"
	"maestro/scripts/rig"
)

func TestAPersonAroundATeam(t *testing.T) { personAround(t, rig.Options{}) }

// personAround runs what a person does in Herdr beside a team. None of it may come to harm.
func personAround(t *testing.T, options rig.Options) {
	t.Parallel()
	options.Shell = "bash"
	for name, scenario := range map[string]func(*testing.T, rig.Options){
		"opens a worktree and zooms":  personOpensAWorktreeAndZooms,
		"types beside a seat":         personTypesBesideASeat,
		"suspends a seat":             personSuspendsASeat,
		"suspends a job":              personSuspendsAJob,
		"moves the Hub and hands off": personMovesTheHub,
	} {
		t.Run(name, func(t *testing.T) { scenario(t, options) })
	}
}

// Herdr groups the worktree under the team's workspace, and moves no pane out of a zoomed tab.
func personOpensAWorktreeAndZooms(t *testing.T, options rig.Options) {
	w, lead, _ := faultTeam(t, options)
	var worktree struct {
		Pane herdr.Pane `json:"root_pane"`
	}
	var split struct{ Pane herdr.Pane }
	w.Check(w.Client.Call("worktree.create", map[string]any{"cwd": w.Project, "branch": "mine", "focus": false}, &worktree))
	w.Check(w.Client.Call("pane.split", map[string]string{"target_pane_id": lead.ID, "direction": "down"}, &split))
	w.Check(w.Client.Call("pane.zoom", map[string]string{"pane_id": split.Pane.ID, "mode": "on"}, nil))
	w.Check(w.Client.Focus(worktree.Pane.ID))

	w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "enough")
	if left := faultPanes(w); len(left) != 2 || left[0].ID != worktree.Pane.ID || !left[0].Focused || left[1].TerminalID != split.Pane.TerminalID {
		t.Errorf("want the worktree's pane, in focus, and the zoomed one; got %+v", left)
	}
}

func personTypesBesideASeat(t *testing.T, options rig.Options) {
	w, lead, _ := faultTeam(t, options)
	w.OpenPane("another", w.Home)
	var split struct{ Pane herdr.Pane }
	w.Check(w.Client.Call("pane.split", map[string]any{"target_pane_id": lead.ID, "direction": "down", "focus": true}, &split))
	w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "enough")
	if left := faultPanes(w); !slices.ContainsFunc(left, func(p herdr.Pane) bool { return p.TerminalID == split.Pane.TerminalID && p.Focused }) {
		t.Errorf("the person's pane has lost the focus: %+v", left)
	}
}

func personSuspendsASeat(t *testing.T, options rig.Options) {
	w, lead, peer := faultTeam(t, options)
	peer.Must("work", "take", "w2")
	peer.Rest()
	w.Check(syscall.Kill(-peer.Launch.PID, syscall.SIGSTOP))
	peer.WaitStatus("")
	peer.Type("printf '\\033[H\\033[2J'\r")
	own := w.StartAgent(peer.Pane, "claude")
	lead.Must("work", "note", "w2", "not for the person's agent")
	faultHeld(w, "peer-api", "suspended")
	if seen, _ := w.Client.Agent(own.ID); len(own.Prompts()) > 0 || seen.Name != "" {
		t.Errorf("the person's agent was sent %q, and is named %q", own.Prompts(), seen.Name)
	}
}

func personSuspendsAJob(t *testing.T, options rig.Options) {
	w, lead, peer := faultTeam(t, options)
	w.Check(syscall.Kill(peer.Launch.PID, syscall.SIGKILL))
	faultGone(w, "peer-api")
	peer.Type("sh -c 'kill -STOP $$'\r")
	peer.WaitScreen("Stopped")
	lead.Must("work", "note", "w2", "go on")
	w.Wait("the old pane to become the person's", func() bool {
		return slices.ContainsFunc(faultPanes(w), func(p herdr.Pane) bool { return p.ID == peer.ID && p.Label == "was peer-api" })
	})
}

func personMovesTheHub(t *testing.T, options rig.Options) {
	t.Parallel()
	w := rig.New(t, options)
	hub := w.HubAgent("claude")
	hub.Must("team", "start", w.Project, "Fix the till")
	supervisor := w.Seat("team-supervisor")
	_, err := w.Client.MoveOut(hub.ID, "elsewhere")
	w.Check(err)
	w.Check(w.Server.Handoff())
	w.Hub.Must("slp", "restore") // it returns after a whole pass
	supervisor.Must("work", "note", "w1", "Which till?", "--blocked")
	hub.WaitPrompt("Which till?")
}
