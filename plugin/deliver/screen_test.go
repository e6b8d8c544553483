package deliver

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"maestro/plugin/herdr"
	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// A capturedPane shows a real harness's screen, under a status of Herdr's.
type capturedPane struct {
	Herdr
	herdr  herdr.Pane
	screen string
	typed  int
}

func (p *capturedPane) Pane(string) (herdr.Pane, error)     { return p.herdr, nil }
func (p *capturedPane) Agent(string) (herdr.Pane, error)    { return p.herdr, nil }
func (p *capturedPane) Screen(string, bool) (string, error) { return p.screen, nil }
func (p *capturedPane) Prompt(pane, text string) error      { return p.Paste(pane, text) }
func (p *capturedPane) Paste(string, string) error {
	p.typed++
	return errors.New("that will do")
}

func TestTheScreenCorrectsHerdr(t *testing.T) {
	for _, c := range []struct {
		agent, screen, status string
		want                  slp.Activity
		typed, offer          bool
	}{
		{agent: "claude", screen: "offer/teach-above-box-wide", status: "idle", want: slp.ActivityDialog, offer: true},
		{agent: "claude", screen: "offer/automode-wide", status: "idle", want: slp.ActivityDialog, offer: true},
		{agent: "claude", screen: "offer/weekly-menu-wide", status: "blocked", want: slp.ActivityDialog, offer: true},
		{agent: "codex", screen: "offer/workspace-limit-wide", status: "blocked", want: slp.ActivityDialog, offer: true},
		{agent: "claude", screen: "dialog/approval-wide", status: "blocked", want: slp.ActivityDialog},
		{agent: "claude", screen: "other/teach-wizard-wide", status: "idle", want: slp.ActivityIdle},
		{agent: "claude", screen: "empty/limit-waiting-wide", status: "idle", want: slp.ActivityIdle, typed: true},
		{agent: "claude", screen: "empty/background-idle-wide", status: "idle", want: slp.ActivityBackground, typed: true},
		{agent: "claude", screen: "empty/background-idle-wide", status: "working", want: slp.ActivityBackground, typed: true},
		{agent: "codex", screen: "empty/ultra-ruled", status: "unknown", want: slp.ActivityIdle, typed: true},
		{agent: "codex", screen: "empty/working-no-animations-ruled", status: "idle", want: slp.ActivityWorking},
	} {
		t.Run(c.agent+"/"+c.screen, func(t *testing.T) {
			screen, err := os.ReadFile("../../profiles/harness/" + c.agent + "/testdata/screens/" + c.screen + ".ansi")
			if err != nil {
				t.Fatal(err)
			}
			pane := &capturedPane{herdr: herdr.Pane{Agent: c.agent, Status: c.status}, screen: string(screen)}
			target := Target{Herdr: pane, CheckBox: true}
			typist := NewTypist(time.Now, nil, filepath.Join(t.TempDir(), "pastes"))

			state := typist.Look(target)
			if state.Activity != c.want {
				t.Errorf("a look finds it %s", state.Activity)
			}
			busy := c.want == slp.ActivityWorking || c.want == slp.ActivityBackground
			if got := typist.Glance(target, pane.herdr, attention.PaneState{Activity: c.want}); busy && got.Activity != c.want {
				t.Errorf("a glance then finds it %s", got.Activity)
			}
			typist.Send(t.Context(), target, Message{Text: "a notice"})
			if (pane.typed > 0) != c.typed {
				t.Errorf("%d notices were typed", pane.typed)
			}
			if got := ShowsOffer(target, c.agent); got != c.offer {
				t.Errorf("an offer: %v", got)
			}
			target.TerminalID = "another"
			if ShowsOffer(target, c.agent) {
				t.Error("a stranger's pane would get Esc")
			}
		})
	}
}

func TestABoxThatCannotBeReadIsTypedIntoOnlyOnRequest(t *testing.T) {
	for _, agent := range []string{"pi", "an-unknown-one"} {
		for _, urgent := range []bool{false, true} {
			pane := &capturedPane{herdr: herdr.Pane{Agent: agent, Status: "idle"}}
			message := Message{Text: "a notice", Urgent: urgent}
			typist := NewTypist(time.Now, nil, filepath.Join(t.TempDir(), "pastes"))
			result := typist.Send(t.Context(), Target{Herdr: pane, CheckBox: true}, message)
			if pane.typed != 0 || result.Obstacle != slp.ObstacleUnread {
				t.Errorf("%s was typed to %d times, with %+v", agent, pane.typed, result)
			}
			typist.Send(t.Context(), Target{Herdr: pane}, message)
			if pane.typed != 1 {
				t.Errorf("with no check of the box, %s was typed to %d times", agent, pane.typed)
			}
		}
	}
}
