//go:build harness || live

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"maestro/scripts/rig"
)

func TestHarnessAPeersTrustIsAskedForAtTheStart(t *testing.T) {
	t.Parallel()
	for _, harness := range []string{"claude", "codex", "pi", "copilot"} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			realPeersTrust(t, rig.Options{}, harness)
		})
	}
}

// realPeersTrust takes the step that a start names, once a first Peer has shown that it is needed.
// OpenCode, which never asks, fills the other seats.
func realPeersTrust(t *testing.T, options rig.Options, harness string) {
	options.Harnesses = []string{"opencode", harness}
	options.Untrusted = true
	w := realWorld(t, options, "harness: opencode\n")
	w.WriteConfig(realQuiet + "notify: echo \"$MAESTRO_BODY\" >>~/calls\n")
	w.WriteProfile("second", "harness: "+harness+"\n")
	w.Write(".copilot/config.json", "{}")
	w.Write("calls", "")
	w.Write("code/shop/.pi/settings.json", "{}")
	installSh(w, w.Hub.In(w.Project), "git config user.name Owner && git config user.email owner@localhost && git add -A && git commit -qm Settings")

	started := w.Hub.Must("team", "start", w.Project, "Fix the till", "--branch", "till")
	steps := regexp.MustCompile(`its trust question.*\n\s*(.*)`).FindAllStringSubmatch(started, -1)
	if len(steps) != 1 {
		t.Fatalf("the start names no single step:\n%s", started)
	}
	step := steps[0][1]
	treeSays(t, w.Hub.Must("status"), "but a Peer would", step)

	lead := w.SeatOf("shop-till", "lead")
	lead.Must("work", "add", "Price it", "--to", "early", "--worktree", "--profile", "second")
	w.Wait("the call", func() bool { return w.Read("calls") != "" })
	treeSays(t, w.Read("calls"), "peer-early waits in a dialog about trusting its folder. Go to pane "+w.Status("shop-till").Seat("peer-early").PaneID)

	realTakeTrustStep(w, harness, step)
	w.Wait("the warning to go", func() bool { return !strings.Contains(w.Hub.Must("status"), "warning") })
	lead.Must("work", "add", "Tax it", "--to", "tree", "--worktree", "--profile", "second")
	lead.Must("work", "add", "Ship it", "--to", "shared", "--profile", "second")
	w.SeatOf("shop-till", "peer-tree")
	w.SeatOf("shop-till", "peer-shared")
}

func realTakeTrustStep(w *rig.World, harness, step string) {
	pane := w.OpenPane("mine", w.Home)
	if harness == "codex" {
		step += " --no-daemon" // which spares a copy of 400 MB
	}
	w.Check(w.Client.RunLine(pane.ID, step))
	switch harness {
	case "pi":
		pane.WaitScreen("scripted")
		pane.Type("/trust")
		pane.WaitScreen("/trust")
		pane.Type("\r")
		pane.WaitScreen("Do not trust")
		pane.Type("\r")
	case "copilot":
		pane.WaitScreen("remember this folder")
		pane.Type("\x1b[B")
		pane.WaitScreen("  1. Yes") // the mark has left it
		pane.Type("\r")
	default:
		pane.Trust()
	}
}
