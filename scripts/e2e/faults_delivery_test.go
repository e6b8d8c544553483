package e2e

import (
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"maestro/plugin/herdr/herdrtest"
	reader "maestro/profiles/harness"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// faultTeam starts a team whose Lead holds the card, and whose Peer api has been told of w2.
// The seats do nothing but what the test does for them.
func faultTeam(t *testing.T, options rig.Options) (w *rig.World, lead, peer rig.Agent) {
	t.Helper()
	t.Parallel()
	w = rig.New(t, options)
	w.Start("Fix the till")
	lead = w.Seat("lead")
	lead.Must("work", "take", "w1")
	lead.Must("work", "add", "Count the coins", "--to", "api")
	peer = w.Seat("peer-api")
	peer.WaitPrompt("[from lead][w2 OPEN] Count the coins; read: maestro status w2")
	return w, lead, peer
}

func faultHeld(w *rig.World, target, reason string) {
	w.Wait("a notice for "+target+" to be held: "+reason, func() bool {
		return slices.ContainsFunc(w.Hub.JSON("slp", "status").Pending, func(q rig.Queued) bool {
			return q.Target == target && strings.Contains(q.Reason, reason)
		})
	})
}

func faultNeeds(w *rig.World, seat, reason string) {
	w.Wait(seat+" to need the human: "+reason, func() bool {
		for _, need := range w.Status(rig.Team).NeedsHuman {
			if need.Seat == seat && strings.Contains(need.Reason, reason) {
				return true
			}
		}
		return false
	})
}

func faultNoNeeds(w *rig.World) {
	w.Wait("nothing to need the human", func() bool { return len(w.Status(rig.Team).NeedsHuman) == 0 })
}

func faultFlags(w *rig.World, id string) (flags []string) {
	for _, note := range w.Hub.JSON("status", id).Notes {
		if note.Actor == "runtime" {
			flags = append(flags, note.Flag)
		}
	}
	return flags
}

func faultCalls(w *rig.World, method string) (count int) {
	for _, call := range w.StandIn.Calls() {
		if call.Method == method {
			count++
		}
	}
	return count
}

func TestACycleTypesTwoPromptsAndFlipsTypeNone(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{Typed: true})
	peer.Must("work", "take", "w2")
	before := faultCalls(w, "pane.send_input")
	lead.Must("work", "add", "Count the notes", "--to", "api")
	peer.WaitPrompt("w3 OPEN")
	peer.Must("work", "take", "w3")
	for i := range 20 { // a hundred run on a fake clock, in package attention
		status := []string{"working", "idle"}[i%2]
		w.StandIn.ForceStatus(peer.ID, status)
		peer.WaitStatus(status)
	}
	w.StandIn.ForceStatus(peer.ID, "")
	peer.Must("work", "return", "w3", "counted")
	lead.WaitPrompt("[from peer-api][w3 RETURNED] counted; read: maestro status w3")
	lead.Must("work", "accept", "w3")
	w.Hub.Must("slp", "restore") // it returns after a whole pass
	if typed := faultCalls(w, "pane.send_input") - before; typed != 2 {
		t.Errorf("typed %d prompts, want 2: %q, %q", typed, lead.Prompts(), peer.Prompts())
	}
}

func TestADroppedPromptIsTypedAgainAndAnIgnoredOneGoesUp(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{Typed: true, Config: "redeliver_after: 100ms\n"})
	lead.WaitPrompt("[attention] peer-api has not answered on w2; read: maestro status w2")
	faultNeeds(w, "peer-api", "has not answered on w2")
	w.Wait("status to show the pane and its last lines", func() bool {
		status := w.Hub.Must("status")
		return strings.Contains(status, "│ ") && strings.Contains(status, peer.ID)
	})
	peer.Must("work", "take", "w2")
	faultNoNeeds(w)

	var dropped atomic.Bool
	w.StandIn.Intercept(func(method string, params map[string]any) herdrtest.Fault {
		text, _ := params["text"].(string)
		return herdrtest.Fault{Ignore: method == "pane.send_input" && strings.Contains(text, "RETURNED") && !dropped.Swap(true)}
	})
	peer.Must("work", "return", "w2", "counted")
	lead.WaitPrompt("w2 RETURNED")
	if !dropped.Load() {
		t.Error("no prompt was dropped")
	}
}

func TestNoByteGoesToAnUnsafePane(t *testing.T) {
	for _, harness := range []string{"claude", "codex"} {
		t.Run(harness, func(t *testing.T) {
			w, lead, peer := faultTeam(t, rig.Options{Typed: true, Herdr: "0.9.5", Harnesses: []string{harness}, Config: "dialog_after: 100ms\n"})
			peer.Must("work", "take", "w2")
			for _, c := range []struct{ name, open, reason, shut string }{
				{"draft", "half", "draft", "\x7f\x7f\x7f\x7f"},
				{"shell", "!", "shell mode", "\x7f"},
				{"menu", "/model\r", "menu", "\x1b"},
				{"dialog", "", "dialog", "\x1b"},
			} {
				w.Wait("an idle Peer", func() bool {
					return w.Status(rig.Team).Seat("peer-api").Activity == "idle" && peer.Status() != "working" && peer.Box() == reader.BoxEmpty
				})
				if peer.Type(c.open); c.open == "" {
					peer.Order(model.Ask())
					peer.WaitStatus("blocked")
				}
				want := map[string]reader.Box{"draft": reader.BoxDraft, "dialog": reader.BoxDialog, "shell": reader.BoxOther, "menu": reader.BoxOther}
				w.Wait("the "+c.name, func() bool { return peer.Box() == want[c.name] })
				before := len(w.StandIn.Input(peer.ID))
				lead.Must("work", "note", "w2", "/past the "+c.name+" \x1b[2J$(x)")
				faultHeld(w, "peer-api", c.reason)
				if talk := lead.Sh("herdr agent prompt " + peer.AgentName + " hello"); talk.Exit != 1 || !strings.Contains(talk.Stderr, c.reason) {
					t.Errorf("talk into a %s: %v", c.name, talk)
				}
				if c.open == "" {
					faultNeeds(w, "peer-api", "dialog")
					w.Wait("the stall's note", func() bool { return slices.Contains(faultFlags(w, "w2"), "stall:dialog") })
				}
				if input := w.StandIn.Input(peer.ID)[before:]; len(input) > 0 {
					t.Errorf("the %s received %q", c.name, input)
				}
				peer.Type(c.shut)
				if got := peer.WaitPrompt("past the " + c.name); strings.ContainsAny(got, "\x1b$") || !strings.HasPrefix(got, "[from lead]") {
					t.Errorf("the notice is not inert: %q", got)
				}
			}
		})
	}
}

func TestABusySeatSeesItsNoticesAtTheFootAndGetsOnePrompt(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{Typed: true, Harnesses: []string{"claude"}})
	peer.Must("work", "take", "w2")
	w.StandIn.ForceStatus(peer.ID, "working")
	peer.WaitStatus("working")
	for range 5 {
		lead.Must("work", "add", "More", "--to", "api")
	}
	faultHeld(w, "peer-api", "working")
	lead.Must("work", "accept", "w7", "--outcome", "cancelled")
	if out := peer.Must("work", "note", "w2", "half done"); !strings.Contains(out, "waiting: [from lead][w3 OPEN]") {
		t.Errorf("no notice at the foot:\n%s", out)
	}
	if out := peer.Must("status", "w3"); strings.Contains(out, "[w3 OPEN]") || !strings.Contains(out, "waiting: [from lead][w4 OPEN]") {
		t.Errorf("the foot must point at the other items, and not at this one:\n%s", out)
	}
	w.Wait("talk to reach the working seat", func() bool {
		talk := lead.Sh("herdr agent prompt " + peer.AgentName + " 'a word'")
		if talk.Exit == 0 {
			return true
		}
		// In a turn, a paste that shows late gets no Enter.
		if !strings.Contains(talk.Stderr, "may or may not") {
			w.Fatalf("talk to a working seat: %v", talk)
		}
		w.Wait("the paste", func() bool { return peer.Box() == reader.BoxDraft })
		peer.Type("\x15")
		w.Wait("an empty box", func() bool { return peer.Box() == reader.BoxEmpty })
		return false
	})
	peer.WaitPrompt("[from lead] a word")
	w.StandIn.ForceStatus(peer.ID, "")
	if got := peer.WaitPrompt("w3 OPEN"); strings.Count(got, "OPEN") != 4 || strings.Contains(got, "w7") {
		t.Errorf("want the four that stand in one prompt, got %q", got)
	}

	// A server left running keeps Claude "working" for good.
	peer.Order(model.Reply{Command: "sleep 600", Background: true})
	w.Wait("a background command", func() bool { return peer.Reading().Background })
	lead.Must("work", "note", "w2", "past the server")
	peer.WaitPrompt("past the server")
}

func TestAttentionGoesOnWithTheRuntimePaneOff(t *testing.T) {
	w, lead, peer := faultTeam(t, rig.Options{Config: "silence_after: 1500ms\n"})
	w.Check(syscall.Kill(lead.JSON("slp", "status").Runtime.PID, syscall.SIGKILL))
	w.Wait("the runtime pane to be off", func() bool { return w.Status(rig.Team).RuntimePane == "off" })
	peer.Must("work", "take", "w2")
	peer.WaitPrompt(`; stop and run: maestro work note w2 "<what you need>" --blocked`)
	w.Hub.Must("work", "note", "w1", "The copy comes with this")
	if copied := w.Seat("team-supervisor").WaitPrompt("[from runtime][w2 copy] stall:silence"); strings.Contains(copied, "stop and run") {
		t.Errorf("the copy gives an order: %q", copied)
	}
	if flags := faultFlags(w, "w2"); !slices.Equal(flags, []string{"stall:silence"}) {
		t.Errorf("w2 has %v", flags)
	}
	if team := w.Hub.JSON("team", "start", w.Project).Team; team.RuntimePane != "on" {
		t.Errorf("a repair left %+v", team)
	}
}

func TestTheHubIsTheAgentThatStartedTheTeamOrOneNamedSupervisor(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	hub := w.HubAgent("claude")
	hub.Must("team", "start", w.Project, "Fix the till")
	supervisor := w.Seat("team-supervisor")
	supervisor.Must("work", "note", "w1", "First?", "--blocked")
	hub.WaitPrompt("[from team-supervisor][shop:w1 BLOCKED] First?; read: maestro status shop:w1")

	// Another agent in the same pane is not the one that started the team.
	w.Wait("the receipt", func() bool {
		return !slices.ContainsFunc(w.Hub.JSON("slp", "status").Pending, func(q rig.Queued) bool { return strings.Contains(q.Line, "First?") })
	})
	hub.WaitStatus("idle")
	hub.Submit("/exit")
	hub.WaitStatus("")
	other := w.StartAgent(hub.Pane, "codex")
	supervisor.Must("work", "note", "w1", "Second?", "--blocked")
	w.Wait("an unreachable notice", func() bool {
		dropped := w.Hub.JSON("slp", "status").Unreachable
		if len(dropped) > 1 {
			w.Fatalf("more than the second question was dropped: %+v", dropped)
		}
		return len(dropped) == 1 && strings.Contains(dropped[0].Line, "Second?")
	})
	faultNeeds(w, "team-supervisor", "Second?")

	w.Check(w.Client.RenameAgent(other.ID, "supervisor"))
	supervisor.Must("work", "note", "w1", "Third?", "--blocked")
	other.WaitPrompt("Third?")
}
