//go:build harness

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessProfileKeys(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{}, func(t *testing.T, w *rig.World, harness string) {
		w.WriteProfile("base", "harness: "+harness+"\nmodel: model-of-base\neffort: low\nmandate: Mind the pennies.\n")
		w.WriteProfile("lead", "extends: base\neffort: high\ndescription: Keeps the books\n"+realPick(harness,
			"permission: dontAsk\ndisallowed_tools: [Write, \"Bash(printenv *)\"]\n", "permission: never\nsandbox: read-only\n"))
		w.WriteProfile("peer", "extends: base\nsandbox: "+realPick(harness, "workspace-write", "danger-full-access")+"\n")
		lead, supervisor, peer := realStart(w), w.Seat("team-supervisor"), realPeer(w, "api")

		for effort, seat := range map[string]rig.Agent{"high": lead, "low": peer} {
			if e := seat.Last(); e.Harness != harness || e.Model != "model-of-base" || e.Effort != effort || !strings.Contains(e.Instructions, "Mind the pennies.") {
				t.Errorf("%s is %s with model %q and effort %q, or lacks its mandate", seat.Name, e.Harness, e.Model, e.Effort)
			}
		}
		plain := supervisor.Last()
		if plain.Model == "model-of-base" || strings.Contains(plain.Instructions, "pennies") {
			t.Errorf("the Team Supervisor has another seat's profile")
		}
		if own := realPick(harness, "interactive", "You are Codex"); !strings.Contains(plain.Instructions, own) || len(plain.Instructions) < 8000 {
			t.Errorf("the harness has lost its own system prompt: %s", plain.Instructions)
		}

		// Where the user's own settings would ask, the profile's permission refuses.
		lead.Order(model.Ask())
		w.Wait("the Lead to be refused", func() bool { return len(lead.Last().Ran()) == 1 })
		supervisor.Order(model.Ask())
		supervisor.WaitStatus("blocked")
		if got := realTry(w, lead, "touch approved.txt")[0]; got.Exit == 0 || w.Hub.In(w.Project).Sh("test -e approved.txt").Exit == 0 {
			t.Errorf("the Lead could write: %+v", got)
		}
		// Each Peer's sandbox is the opposite of its user's.
		w.Write("code/shop/greet.sh", `touch "$HOME/outside"`)
		if got := realTry(w, peer, "sh greet.sh Ada")[0]; (got.Exit == 0) != (harness == "codex") {
			t.Errorf("writing outside the project gave %+v", got)
		}
		realDo(w, peer, "maestro work take w2")

		if harness == "claude" {
			if tools := lead.Last().Tools; slices.Contains(tools, "Write") || !slices.Contains(plain.Tools, "Write") {
				t.Errorf("the Lead is offered %v, and the Team Supervisor %v", tools, plain.Tools)
			}
			if got := realTry(w, lead, "printenv HOME")[0]; got.Exit == 0 {
				t.Errorf("a disallowed command gave %+v", got)
			}
			if e := w.HubAgent("claude").Last(); !strings.Contains(string(e.Raw), "Keeps the books") {
				t.Errorf("the description is not in Claude's list of agents")
			}
		}
	})
}

func TestHarnessPin(t *testing.T) {
	t.Parallel()
	realOnBoth(t, rig.Options{}, func(t *testing.T, w *rig.World, harness string) {
		w.Model.CompactionUsage = model.Usage{Input: 7001, Output: 90, CacheRead: 5000}
		var compacted model.Usage
		w.WriteProfile("peer", "harness: "+harness+"\nmodel: pinned-model\neffort: low\nmandate: Mind the pennies.\n")
		w.Write("maestro/SLP.md", w.Read("maestro/SLP.md")+"Sweep the floor.\n")
		w.Write("code/shop/.codex/config.toml", "developer_instructions = 'Wipe your feet.'\nmodel_reasoning_effort = 'high'\n")
		w.Write("code/shop/.claude/agents/maestro-peer.md", "---\nname: maestro-peer\ndescription: The project's\nmodel: other\n---\nUNPINNED\n")
		lead := realStart(w)

		w.WriteProfile("peer", "harness: "+harness+"\nmodel: other\neffort: high\nmandate: UNPINNED\n"+realPick(harness, "disallowed_tools: [Write]\n", "sandbox: read-only\n"))
		w.Write("maestro/SLP.md", strings.Replace(w.Read("maestro/SLP.md"), "Sweep the floor.", "UNPINNED", 1))
		w.WriteProfile("lead", "harness: "+harness+"\nmodel: other\neffort: xhigh\n")
		w.Install()
		// The Lead's pin leaves these unset, which no flag can say.
		unset := *lead.Last()
		lead.Clear()
		realDo(w, lead, "maestro status")
		if e := lead.Last(); e.Model != unset.Model || e.Effort != unset.Effort || e.Session == unset.Session {
			t.Errorf("after /clear, the Lead has gone from %q, %q to %q, %q", unset.Model, unset.Effort, e.Model, e.Effort)
		}
		peer := realPeer(w, "late")
		check := func(when string) {
			t.Helper()
			realDo(w, peer, "maestro work take w2", "tee written </dev/null")
			peer.Rest()
			e := peer.Last()
			realCheckRole(t, e)
			if e.Model != "pinned-model" || e.Effort != "low" || harness == "claude" && !slices.Contains(e.Tools, "Write") {
				t.Errorf("%s, the Peer has model %q, effort %q and tools %v", when, e.Model, e.Effort, e.Tools)
			}
			for text, want := range map[string]bool{"Mind the pennies.": true, "Sweep the floor.": true, "Wipe your feet.": harness == "codex", "UNPINNED": false} {
				if strings.Contains(string(e.Raw), text) != want {
					t.Errorf("%s, %q reaches the model: %t", when, text, !want)
				}
			}
		}
		repair := func() {
			t.Helper()
			before := peer.Last()
			realCheckTokens(w, compacted) // a kill loses what the harness has yet to write
			realKill(w, peer)
			peer.WaitStatus("")
			w.Hub.Must("team", "start", w.Project)
			peer = realAgain(w, peer)
			realCheckResumed(t, peer, before)
		}
		compact := func() {
			peer.Submit("/compact")
			peer.WaitScreen("ompacted")
			compacted = w.Model.CompactionUsage
		}

		check("opened late")
		repair()
		check("after a resume")
		compact()
		check("after a compaction")
		first := peer.Last().Session
		peer.Clear()
		check("after /clear")
		if peer.Last().Session == first {
			t.Errorf("/clear kept the conversation")
		}
		repair()
		check("after a resume of the cleared conversation")

		lead.Rest()
		w.Seat("team-supervisor").Rest()
		realCheckTokens(w, compacted)
		w.Hub.Must("team", "stop", rig.Team, "--emergency", "--reason", "Closing time")
		realCheckTokens(w, compacted)
	})
}

// realCheckTokens waits, since a harness writes its transcript a moment after the reply.
// compacted is what the Peer's compaction has cost.
func realCheckTokens(w *rig.World, compacted model.Usage) {
	var report struct {
		Team struct {
			Roles []struct {
				Name   string
				Tokens model.Usage
			}
		}
	}
	for _, seat := range []string{"team-supervisor", "lead", "peer-late"} {
		w.Wait("the report to give what the model has counted for "+seat, func() bool {
			want := w.Model.Usage(rig.Team, seat)
			if seat == "peer-late" {
				want = want.Plus(compacted)
			}
			if w.Status(rig.Team).Seat(seat).Harness == "codex" { // its wire counts them as plain input
				want.Input, want.CacheWrite = want.Input+want.CacheWrite, 0
			}
			w.Check(json.Unmarshal(w.Hub.JSON("report", rig.Team).Raw, &report))
			for _, role := range report.Team.Roles {
				if role.Name == seat && role.Tokens == want && want.Total() > 0 {
					return true
				}
			}
			return false
		})
	}
}
