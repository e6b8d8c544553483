//go:build harness

package e2e

import (
	"strings"
	"testing"
	"time"

	reader "maestro/profiles/harness"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessOfferIsClosedAndNothingIsAgreedTo(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"link: true", "link: false"} {
		t.Run(link, func(t *testing.T) {
			t.Parallel()
			w := realWorld(t, rig.Options{}, "harness: claude\n"+link+"\n")
			const seen = "hasSeenAutoDefaultNudge"
			w.Write(".claude.json", strings.Replace(w.Read(".claude.json"), seen, "unused", 1))
			settings := w.Read(".claude/settings.json")

			lead := realStart(w)
			w.Seat("team-supervisor").Must("work", "note", "w1", "Still there?")
			lead.WaitPrompt("Still there?")
			w.Wait("the offer to have been made and declined", func() bool { return strings.Contains(w.Read(".claude.json"), seen) })
			if got := w.Read(".claude/settings.json"); got != settings {
				t.Errorf("the user's settings are now %s", got)
			}
		})
	}
}

func TestHarnessTypedCodexAtUltraWithNoAnimations(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{Config: "silence_after: 4s\nredeliver_after: 1h\n"}, "harness: codex\nlink: false\neffort: ultra\n")
	w.Write(".codex/config.toml", w.Read(".codex/config.toml")+"[tui]\nanimations = false\n")
	realStart(w)
	peer := realPeer(w, "api")
	peer.WaitScreen("»")

	w.Use(model.Ready(func(r *model.Request) model.Reply {
		if r.Prompt() == "think it over" {
			<-r.Done
		}
		return model.Say("Done.")
	}))
	peer.Submit("think it over")
	w.Wait("a turn that Herdr does not see", func() bool { return peer.Reading().Working && peer.Status() == "idle" })
	peer.Must("work", "take", "w2")

	screenClock(w)
	if flags := faultFlags(w, "w2"); len(flags) > 0 || strings.Contains(peer.Screen(), "stall:silence") {
		t.Errorf("w2 has %v, and its holder shows:\n%s", flags, peer.Screen())
	}
}

func TestHarnessStartsBelowAnRcFilesOldQuestion(t *testing.T) {
	t.Parallel()
	files := map[string]string{".bashrc": "echo 'Would you like to update? [y/n] yes'\n", ".bash_profile": ". ~/.profile; . ~/.bashrc\n"}
	for _, harness := range []string{"claude", "codex"} {
		t.Run(harness, func(t *testing.T) {
			t.Parallel()
			w := realWorld(t, rig.Options{Files: files}, "harness: "+harness+"\nlink: false\n")
			// Neither harness takes a screen of its own, so what the shell wrote would stay in sight.
			w.Write(".claude/settings.json", strings.Replace(w.Read(".claude/settings.json"), "{", `{"tui": "default",`, 1))
			w.Write(".codex/config.toml", w.Read(".codex/config.toml")+"[tui]\nalternate_screen = 'never'\n")
			w.OpenPane("shell", w.Home).WaitScreen("Would you like to update?")
			if lead := realStart(w); strings.Contains(lead.Screen(), "Would you like") {
				t.Errorf("the question still shows:\n%s", lead.Screen())
			}
		})
	}
}

func TestHarnessWeeklyLimitMenuIsClosed(t *testing.T) {
	t.Parallel()
	weekly := model.Limit(time.Now().Add(72 * time.Hour))
	weekly.Header["Anthropic-Ratelimit-Unified-Representative-Claim"] = "seven_day"
	subscription := []string{"ANTHROPIC_AUTH_TOKEN=", "CLAUDE_CODE_OAUTH_TOKEN=for-loopback-only", "CLAUDE_CODE_MAX_RETRIES=0"}
	for _, link := range []string{"link: true", "link: false"} {
		t.Run(link, func(t *testing.T) {
			t.Parallel()
			w := realWorld(t, rig.Options{Env: subscription}, "harness: claude\n"+link+"\n")
			w.Use(model.Ready(func(r *model.Request) model.Reply {
				if strings.Contains(r.Prompt(), "Over the limit") {
					return weekly
				}
				return model.Reply{}
			}))
			lead := realStart(w)
			w.Seat("team-supervisor").Must("work", "note", "w1", "Over the limit")
			w.Wait("the menu to open", func() bool {
				closedAlready := strings.Contains(w.Read("maestro/.maestro/plugin.log"), `"pressed Esc on an offer" seat=lead`)
				return closedAlready || strings.Contains(lead.Screen(), "Stop and wait for limit to reset")
			})
			w.Wait("the menu to be closed", func() bool { return lead.Box() == reader.BoxEmpty })
			if strings.Contains(lead.Screen(), "Continuing automatically") {
				t.Errorf("something was chosen:\n%s", lead.Screen())
			}
		})
	}
}
