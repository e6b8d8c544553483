//go:build live

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	reader "maestro/profiles/harness"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestLiveTalkOfAnyShapeIsTyped(t *testing.T) {
	t.Parallel()
	realOnBoth(t, realHerdrTyped, func(t *testing.T, w *rig.World, _ string) {
		lead := realStart(w)
		said := 0
		talk := func(words string) {
			lead.Rest()
			said++
			end := fmt.Sprintf("end %d.", said)
			w.Seat("team-supervisor").Must("slp", "herdr", "agent", "prompt", "lead", words+" "+end)
			lead.WaitPrompt(end)
			lead.Must("work", "note", "w1", "Heard") // or max_talk would refuse the next
		}
		lead.Must("work", "take", "w1")
		talk("e\u0301 한글 漢字 👩‍👩‍👧 ❤️ a\u200bb ⠋ שלום नमस्ते @README $skill /model \\ press enter to confirm")
		talk(strings.Repeat("नमस्ते, स्त्री की श्रृंखला: x. ", 12))
		talk(strings.Repeat("น้ำสำหรับa مرحبًا لا ﷽b ｶﾞｷﾞc 1️⃣☝🏽🇩🇪d ", 8))
		for _, words := range []int{150, 180, 3000} { // whole, folded by one, and folded by both
			talk(strings.Repeat("word ", words))
		}

		for _, direction := range []string{"right", "right", "down"} {
			w.Check(w.Client.Call("pane.split", map[string]string{"target_pane_id": lead.ID, "direction": direction}, nil))
		}
		realAttach(t, w)
		w.Check(w.Client.Focus(lead.ID))
		w.Wait("a small pane", func() bool {
			return strings.Contains(lead.Screen(), "─\n") && !strings.Contains(lead.Screen(), strings.Repeat("─", 40))
		})
		talk(strings.Repeat("word ", 150))
		talk(strings.Repeat("漢字を数える。", 60))
	})
}

// This is what makes it safe to talk to a typed seat in its turn.
func TestLiveAnApprovalLeavesAPasteItsEnter(t *testing.T) {
	t.Parallel()
	realOnBoth(t, realHerdrTyped, func(t *testing.T, w *rig.World, _ string) {
		lead := realStart(w)
		ask := make(chan struct{})
		w.Use(model.Ready(func(r *model.Request) model.Reply {
			if r.Prompt() != "Think" || len(r.Ran()) > 0 {
				return model.Say("Done.")
			}
			<-ask
			return model.Ask()
		}))
		lead.Submit("Think")
		lead.WaitPrompt("Think")
		lead.WaitStatus("working")

		pastedAt := time.Now()
		w.Check(w.Client.Paste(lead.ID, "1"))
		var box reader.Reading
		w.Wait("the paste", func() bool {
			box = lead.Reading()
			return box.Draft == "1"
		})
		close(ask)
		inDialog := func() bool { return lead.Box() == reader.BoxDialog }
		waitsForBox := func() bool { return strings.Contains(lead.Screen(), "Send or clear your message") }
		w.Wait("the approval", func() bool { return inDialog() || waitsForBox() })
		took := time.Since(pastedAt)
		if waitsForBox() {
			w.Check(w.Client.PressEnter(lead.ID))
			w.Wait("the dialog", inDialog)
		} else if took < box.DialogDelay {
			t.Errorf("the dialog came %v after the paste", took)
		}

		// Nor does a paste answer it, once it takes keys. A fresh one ignores them, and shows no sign of that.
		lead.WaitStatus("blocked")
		time.Sleep(2 * time.Second)
		for _, text := range []string{"1", "y", "[from lead] yes "} {
			w.Check(w.Client.Paste(lead.ID, text))
		}
		lead.Type("\x1b")
		w.Wait("the dialog to close", func() bool { return lead.Box() != reader.BoxDialog })
		lead.WaitStatus("idle")
		if lead.Sh("test -e approved.txt").Exit == 0 {
			t.Error("the command was approved")
		}
	})
}
