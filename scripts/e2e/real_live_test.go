//go:build live

package e2e

import (
	"encoding/json"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"maestro/plugin/herdr"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

var realHerdr = rig.Options{Herdr: rig.Real}

var realHerdrTyped = rig.Options{Herdr: rig.Real, Typed: true}

func TestLiveTrust(t *testing.T) {
	t.Parallel()
	realTrust(t, realHerdr)
}

func TestLivePersonAroundATeam(t *testing.T) { personAround(t, realHerdr) }

func TestLiveUnsafePanes(t *testing.T) {
	t.Parallel()
	realOnBoth(t, realHerdrTyped, func(t *testing.T, w *rig.World, harness string) { realUnsafe(t, w, harness, nil) })
}

func TestLiveUnsafePanesInView(t *testing.T) {
	t.Parallel()
	realOnBoth(t, realHerdrTyped, func(t *testing.T, w *rig.World, harness string) {
		client := realAttach(t, w)
		realUnsafe(t, w, harness, func(lead rig.Agent) {
			w.Check(w.Client.Focus(lead.ID))
			w.Wait("the client to show the Lead and the sidebar", func() bool {
				return strings.Contains(client.Render(), "w1 OPEN") && strings.Contains(client.Render(), "lead · w1")
			})
			if harness == "codex" && strings.Contains(lead.Screen(), "────") {
				w.Fatalf("Codex does not shade its box")
			}
		})
	})
}

// realAttach runs Herdr's client on a terminal that tells its colours.
func realAttach(t *testing.T, w *rig.World) *vt.SafeEmulator {
	client := exec.Command(filepath.Join(w.Dir, "bin", "herdr"))
	client.Dir, client.Env = w.Home, w.Hub.With("HERDR_CONFIG_PATH="+filepath.Join(w.Home, ".config", "herdr", "herdrtest.toml")).Env
	w.OpenPane("person", w.Home)
	terminal, err := pty.StartWithSize(client, &pty.Winsize{Cols: 150, Rows: 45})
	w.Check(err)
	t.Cleanup(func() { _ = client.Process.Kill(); _ = client.Wait(); terminal.Close() })
	emulator := vt.NewSafeEmulator(150, 45)
	go func() { _, _ = io.Copy(emulator, terminal) }()
	go func() { _, _ = io.Copy(terminal, emulator) }()
	w.Wait("the client to draw", func() bool { return strings.Contains(emulator.Render(), "person") })
	return emulator
}

// realMixed starts a team with a Peer on each harness, each holding its item.
func realMixed(w *rig.World) []rig.Agent {
	w.WriteProfile("lead", "harness: codex\n")
	w.WriteProfile("other", "harness: codex\n")
	seats := []rig.Agent{realStart(w), w.Seat("team-supervisor"), realPeer(w, "api"), realPeer(w, "docs", "--profile", "other")}
	for seat, item := range map[int]string{0: "w1", 2: "w2", 3: "w3"} {
		realDo(w, seats[seat], "maestro work take "+item)
	}
	for _, seat := range seats {
		seat.Rest()
	}
	return seats
}

// realCheckSurfaces waits for one pane a seat, with its name, its tab's label and its text in the sidebar.
func realCheckSurfaces(w *rig.World) {
	want := map[string]string{"team-supervisor": "team-supervisor", "lead": "lead · w1", "peer-api": "peer-api · w2", "peer-docs": "peer-docs · w3"}
	w.Wait("the labels, the sidebar and the runtime pane", func() bool {
		var reply struct {
			Agents []struct {
				Name    string
				Tab     string `json:"tab_id"`
				Display string `json:"display_agent"`
			}
		}
		var raw json.RawMessage
		w.Check(w.Client.Call("agent.list", nil, &raw))
		w.Check(json.Unmarshal(raw, &reply))
		snapshot, err := w.Client.Snapshot()
		w.Check(err)
		team, got := w.Status(rig.Team), map[string]string{}
		for _, agent := range reply.Agents {
			for _, tab := range snapshot.Tabs {
				if tab.ID == agent.Tab && agent.Name == team.Seat(tab.Label).AgentName {
					got[tab.Label] = agent.Display
				}
			}
		}
		return maps.Equal(got, want) && len(snapshot.Panes) == len(want)+1 && team.RuntimePane == "on" &&
			len(snapshot.Workspaces) == 1 && snapshot.Workspaces[0].Label == "shop g1"
	})
}

// realCheckHeard sends each seat below the Team Supervisor a notice, and has it answer.
func realCheckHeard(w *rig.World, word string) {
	for seat, item := range map[string]string{"lead": "w1", "peer-api": "w2", "peer-docs": "w3"} {
		w.Seat("team-supervisor").Must("work", "note", item, word)
		realDo(w, realTold(w, seat, word), "maestro status "+item)
	}
}

func TestLiveMishaps(t *testing.T) {
	t.Parallel()
	w := realWorld(t, realHerdr, "harness: claude\n")
	seats := realMixed(w)
	lead := seats[0]
	realCheckSurfaces(w)

	prompts := func() (n int) {
		for _, seat := range seats {
			n += len(seat.Prompts())
		}
		return n
	}
	before := prompts()
	w.Check(w.Server.Handoff())
	realCheckSurfaces(w)
	realCheckHeard(w, "After the handoff")
	if notes := w.Hub.JSON("status", "shop:w1").Notes; len(w.Launches()) != len(seats) || prompts() != before+3 || len(notes) != 1 {
		w.Fatalf("the handoff left %d launches, %d prompts and the notes %+v", len(w.Launches()), prompts()-before, notes)
	}

	for item, peer := range map[string]rig.Agent{"w2": seats[2], "w3": seats[3]} {
		peer.Rest()
		last := peer.Last()
		realKill(w, peer)
		lead.WaitPrompt("[attention] " + peer.Name + " pane exited")
		realDo(w, lead, "maestro work note "+item+" 'Come back'")
		realCheckResumed(t, realAgain(w, peer), last)
		peer.WaitPrompt("Come back")
	}
	realCheckSurfaces(w)

	api := w.Seat("peer-api")
	api.Rest()
	api.Order(model.Reply{Command: "sleep 600", Background: true})
	w.Wait("Claude to end its turn over a background command", func() bool {
		return api.Reading().Background
	})
	lead.Must("work", "note", "w2", "Over the background")
	api.WaitPrompt("Over the background")

	var split struct{ Pane herdr.Pane }
	w.Check(w.Client.Call("pane.split", map[string]string{"target_pane_id": lead.ID, "direction": "down", "cwd": w.Project}, &split))
	w.Check(w.Client.RunLine(split.Pane.ID, "mine=alive"))
	w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "Closing time")
	snapshot, err := w.Client.Snapshot()
	w.Check(err)
	if len(snapshot.Panes) != 1 || snapshot.Panes[0].TerminalID != split.Pane.TerminalID || snapshot.Panes[0].WorkspaceID == split.Pane.WorkspaceID {
		t.Fatalf("want only the person's pane, in another workspace; got %+v", snapshot.Panes)
	}
	w.Check(w.Client.RunLine(snapshot.Panes[0].ID, "echo still-$mine"))
	w.Pane(snapshot.Panes[0].ID).WaitScreen("still-alive")
	w.Wait("the harnesses and their commands to end", func() bool {
		living := w.Processes()
		return !slices.Contains(slices.Collect(maps.Values(living)), "sleep 600 ") &&
			!slices.ContainsFunc(seats, func(a rig.Agent) bool { return living[a.Launch.PID] != "" }) && living[api.Launch.PID] == ""
	})
}

func TestLiveRestart(t *testing.T) {
	t.Parallel()
	for name, integrated := range map[string]bool{"plain": false, "with Herdr's integration": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := realWorld(t, realHerdr, "harness: claude\n")
			if integrated {
				realIntegrate(w)
			}
			seats := realMixed(w)
			var before []*model.Exchange
			for _, seat := range seats {
				before = append(before, seat.Last())
				if pane, _ := w.Client.Agent(seat.ID); (pane.Session != "") != integrated {
					t.Errorf("Herdr knows the conversation of %s as %q", seat.Name, pane.Session)
				}
			}
			w.Server.Down()
			w.Check(w.Server.Up())
			for i, seat := range seats {
				realCheckResumed(t, realAgain(w, seat), before[i])
			}
			realCheckSurfaces(w)
			realCheckHeard(w, "After the restart")
			living := w.Processes()
			for _, l := range w.Launches() {
				if l.Getenv("MAESTRO_INSTANCE") == "" && living[l.PID] != "" {
					t.Errorf("Herdr's own resume lives on: %s", living[l.PID])
				}
			}
		})
	}
}

// realIntegrate installs Herdr's hooks, and has the human review Codex's once.
func realIntegrate(w *rig.World) {
	if r := w.Hub.Sh("herdr integration install claude && herdr integration install codex"); r.Exit != 0 {
		w.Fatalf("%v", r)
	}
	pane := w.OpenPane("person", w.Project)
	w.Check(w.Client.RunLine(pane.ID, "codex --no-daemon"))
	pane.WaitScreen("Hooks need review")
	w.Wait("the hooks to be trusted", func() bool {
		if pane.Type("2"); strings.Contains(pane.Screen(), "› 2. Trust all") {
			pane.Type("\r")
		}
		return strings.Contains(w.Read(".codex/config.toml"), "trusted_hash")
	})
	w.Check(w.Client.ClosePane(pane.ID))
}

// One spell meets a new Peer's first prompt, and another a reviewer's notice. Each lasts until
// Maestro has given up asking and told the human, who does nothing.
func TestLiveRateLimit(t *testing.T) {
	t.Parallel()
	options := realHerdr
	options.Config = "redeliver_after: 500ms\nescalate_after: 8s\nready_timeout: 15s\n"
	// With no colours, what Claude puts in its box after an error looks most like a draft.
	options.Env = []string{"CLAUDE_CODE_MAX_RETRIES=1", "NO_COLOR=1"}
	realOnBoth(t, options, func(_ *testing.T, w *rig.World, _ string) {
		w.Patience *= 2
		var limited atomic.Bool
		var beginning atomic.Value // the command that begins the next spell
		beginning.Store("--to docs")
		task, started := rig.TaskTeam(), make(chan struct{})
		w.Use(func(r *model.Request) model.Reply {
			if limited.Load() {
				return model.Fail(429)
			}
			reply := task(r)
			if strings.Contains(reply.Command, beginning.Load().(string)) {
				select { // the Lead may be this far before the Team Supervisor is ready
				case <-started:
				case <-r.Done:
				}
				limited.Store(true)
			}
			return reply
		})
		w.Start(rig.TaskObjective)
		close(started)
		realNeedsHuman(w, "peer-docs", "429")
		beginning.Store("work return w1")
		limited.Store(false)
		w.Seat("team-supervisor").WaitPrompt("w1 RETURNED")
		w.Wait("the review to need the human", func() bool {
			needs := w.Status(rig.Team).NeedsHuman
			return len(needs) == 1 && needs[0].Seat == "team-supervisor" && needs[0].WorkID == "w1"
		})
		realNeedsHuman(w, "team-supervisor", "429")
		limited.Store(false)
		w.Wait("the work to be done", func() bool {
			team := w.Status(rig.Team)
			return team.WorkCounts["DONE"] == 3 && len(team.NeedsHuman) == 0
		})
	})
}

// A handoff drops the screen of a pane whose conversation Herdr knows, and of any Codex.
func TestLiveHandoffAtWork(t *testing.T) {
	t.Parallel()
	realOnBoth(t, realHerdr, func(t *testing.T, w *rig.World, harness string) {
		realIntegrate(w)
		hub := w.HubAgent(harness)
		realDo(w, hub, "maestro team start "+w.Project+" 'Fix the till'")
		lead, supervisor := realTold(w, "lead", "w1 OPEN"), w.Seat("team-supervisor")
		hub.Rest()
		handedOver := make(chan struct{})
		w.Use(func(r *model.Request) model.Reply {
			select {
			case <-handedOver:
			case <-r.Done:
			}
			return model.Reply{}
		})
		supervisor.Must("work", "note", "w1", "Before the handoff")
		lead.WaitPrompt("Before the handoff")
		lead.WaitStatus("working")
		w.Check(w.Server.Handoff())
		supervisor.Must("work", "note", "w1", "After the handoff")
		close(handedOver)
		lead.WaitPrompt("After the handoff")
		supervisor.Must("work", "note", "w1", "Which till?", "--blocked")
		hub.WaitPrompt("Which till?")
		if again := w.Seat("lead"); again.Launch.PID != lead.Launch.PID {
			t.Error("the Lead was launched again")
		}
	})
}

func TestLiveWorktrees(t *testing.T) {
	t.Parallel()
	realConflict(t, realWorld(t, realHerdr, claudeEditing), "codex")
}

func TestLiveBranches(t *testing.T) {
	t.Parallel()
	realBranches(t, realWorld(t, realHerdr, claudeEditing))
}

// In a Peer's narrow pane, real Herdr calls Copilot's dialog idle.
func TestLiveAPeersTrustIsAskedForAtTheStart(t *testing.T) {
	t.Parallel()
	realPeersTrust(t, rig.Options{Herdr: rig.Real}, "copilot")
}

func TestLiveStrayCellsInABoxHoldNoNotice(t *testing.T) {
	t.Parallel()
	realOnBoth(t, realHerdrTyped, realStrayCells)
}
