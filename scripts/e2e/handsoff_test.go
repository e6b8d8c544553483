package e2e

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestATeamFinishesHandsOff(t *testing.T) {
	t.Parallel()
	handsOff(t, rig.Options{}, "claude")
}

// These make Enter a new line, so that nothing pasted would ever be sent.
const (
	claudeKeys = `{"bindings": [{"context": "Chat", "bindings": {"enter": "chat:newline", "ctrl+s": "chat:submit"}}]}`
	codexKeys  = "[tui.keymap.composer]\nsubmit = \"f9\"\n[tui.keymap.editor]\ninsert_newline = \"enter\"\n"
)

func rebindEnter(w *rig.World) {
	w.Write(".claude/keybindings.json", claudeKeys)
	w.Write(".codex/config.toml", w.Read(".codex/config.toml")+codexKeys)
}

// handsOff has a team do its task and stop with a draft in every box and Enter rebound. It wants
// no key sent to any pane after the launch line.
func handsOff(t *testing.T, options rig.Options, castName string) {
	const draft = "half a thought"
	cast := journeyCasts[castName]
	options.Harnesses = slices.Compact(slices.Sorted(slices.Values(cast[:])))
	w := rig.New(t, options)
	w.Patience *= 2
	rebindEnter(w)
	for i, profile := range []string{"team-supervisor", "lead", "peer"} {
		w.WriteProfile(profile, "harness: "+cast[i+1]+"\n")
	}
	tap := realTapHerdr(t, w)

	// A launch's first request shows that its box is there, and that its launch line is through.
	var launchLines sync.Map // by pane
	task := rig.TaskTeam()
	w.Use(func(r *model.Request) model.Reply {
		for _, launch := range w.Launches() {
			if r.Instance == "" || launch.Getenv("MAESTRO_INSTANCE") != r.Instance {
				continue
			}
			pane := launch.Getenv("HERDR_PANE_ID")
			typed, _ := tap.counts(pane)
			if _, known := launchLines.LoadOrStore(pane, typed); !known {
				_ = w.Client.Call("pane.send_text", map[string]string{"pane_id": pane, "text": draft}, nil) // checked below
			}
		}
		return task(r)
	})

	// With no flags, a Hub Codex runs in the daemon through which it is linked.
	start := model.Run("maestro team start " + w.Project + ` "` + rig.TaskObjective + `"`)
	hub := w.StartAgentDoing(w.OpenPane("hub", w.Room), []model.Reply{start}, cast[0], "")
	hub.Type(draft)
	launchLines.Store(hub.ID, 0)
	hub.WaitPrompt("w1 DONE")
	w.Wait("the work to be done", func() bool { return w.Status(rig.Team).WorkCounts["DONE"] == 3 })
	w.Seat("peer-docs").WaitPrompt(rig.TaskThanks)
	for _, role := range w.Status(rig.Team).Roles {
		if role.Delivery != "link" {
			t.Errorf("%s is typed to: %s", role.Name, role.WhyTyped)
		}
		w.Pane(role.PaneID).WaitScreen(draft)
	}

	if r := w.Hub.Sh("./bin/herdr agent prompt " + w.Seat("team-supervisor").AgentName + ` "` + rig.TaskStop + `"`); r.Exit != 0 {
		w.Fatalf("%v", r)
	}
	w.Wait("the team to stop", func() bool { return w.Status(rig.Team).State == "STOPPED" })
	hub.WaitPrompt("STOPPED")
	hub.WaitScreen(draft)
	for pane, before := range launchLines.Range {
		if typed, _ := tap.counts(pane.(string)); typed != before {
			t.Errorf("pane %s was typed into %d times, of which %d were its launch line", pane, typed, before)
		}
	}
	if slices.ContainsFunc(w.Model.Log(), func(e model.Exchange) bool { return strings.Contains(e.Prompt(), draft) }) {
		t.Error("a draft was sent")
	}
}
