package deliver

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/slp"
)

// A drawing is an agent whose screen shows each frame once, and then stays at the last.
type drawing struct {
	Herdr
	agent         herdr.Pane
	frames, typed []string
	// Each look takes lookTakes.
	now       time.Time
	lookTakes time.Duration
	file      string
}

func newDrawing(t *testing.T, agent, status string, frames ...string) *drawing {
	file := filepath.Join(t.TempDir(), "pastes")
	return &drawing{agent: herdr.Pane{Agent: agent, Status: status}, frames: frames, now: time.Now(), file: file}
}

func (d *drawing) newTypist() *Typist {
	return NewTypist(func() time.Time { return d.now }, nil, d.file)
}
func (d *drawing) target() Target {
	return Target{Herdr: d, Instance: "i1", TerminalID: d.agent.TerminalID, CheckBox: true}
}

func (d *drawing) Agent(string) (herdr.Pane, error) { return d.agent, nil }

func (d *drawing) Screen(string, bool) (string, error) {
	d.now = d.now.Add(d.lookTakes)
	frame := d.frames[0]
	if len(d.frames) > 1 {
		d.frames = d.frames[1:]
	}
	return frame, nil
}

func (d *drawing) Paste(_, text string) error {
	d.typed = append(d.typed, text)
	return nil
}

func (d *drawing) PressEnter(pane string) error { return d.Paste(pane, "Enter") }

const (
	rule     = "────────────────────────────────────────\n"
	approval = rule + " Do you want to proceed?\n ❯ 1. Yes\n"
)

func claudeBox(text string) string {
	return rule + "❯\u00a0" + text + "\n" + rule + "  ? for shortcuts"
}
func codexBox(text string) string {
	if text == "" {
		text = "\x1b[2mAsk Codex"
	}
	return "› " + text + "\n\n  model\n  ? for shortcuts"
}

func TestTalkIsPastedIntoAnEmptyBoxAndSentFromItsOwn(t *testing.T) {
	const half = "● Done.\n" + rule
	empty, own := claudeBox(""), claudeBox("a word")
	pasted, sent := []string{"a word"}, []string{"a word", "Enter"}
	for name, c := range map[string]struct {
		frames, typed []string
		status        Status
	}{
		"it becomes whole":      {[]string{half, "", empty, own}, sent, Sent},
		"it stays half drawn":   {[]string{half}, nil, Withheld},
		"it becomes a draft":    {[]string{half, claudeBox("wait"), empty}, nil, Withheld},
		"the paste is slow":     {[]string{empty, empty, half, own}, sent, Sent},
		"the paste is folded":   {[]string{empty, claudeBox("[Pasted text #1]")}, sent, Sent},
		"a dialog opens":        {[]string{empty, approval, own}, pasted, Doubtful},
		"a person types before": {[]string{empty, claudeBox("ha word"), approval}, pasted, Doubtful},
		"a person types after":  {[]string{empty, claudeBox("a word\n  語"), approval}, pasted, Doubtful},
		"and after a fold":      {[]string{empty, claudeBox("[Pasted text #1]h]"), approval}, pasted, Doubtful},
		"shell mode begins":     {[]string{empty, strings.Replace(own, "❯", "!", 1), approval}, pasted, Doubtful},
	} {
		pane := newDrawing(t, "claude", "working", c.frames...)
		result := pane.newTypist().Send(t.Context(), pane.target(), Message{Text: "a word", Urgent: true})
		if result.Status != c.status || !slices.Equal(pane.typed, c.typed) {
			t.Errorf("%s: result %+v, and %q typed", name, result, pane.typed)
		}
	}
}

func TestALateEnterWaitsForTheEndOfCodexsTurn(t *testing.T) {
	pane := newDrawing(t, "codex", "working", codexBox(""), codexBox("[Pasted Content 1200 chars]"))
	pane.lookTakes = time.Second
	typist := pane.newTypist()
	result := typist.Send(t.Context(), pane.target(), Message{Text: "a word", Urgent: true})
	typist.SendLeftover(pane.target())
	if result.Status != Doubtful || len(pane.typed) != 1 {
		t.Fatalf("result %+v, and %q typed", result, pane.typed)
	}
	pane.now = pane.now.Add(time.Hour)
	pane.agent.Status = "idle"
	typist.SendLeftover(pane.target())
	if !slices.Equal(pane.typed, []string{"a word", "Enter"}) {
		t.Errorf("%q typed", pane.typed)
	}
}

func TestALeftoverGetsOneEnterAfterACrash(t *testing.T) {
	for name, c := range map[string]struct {
		box   string
		after time.Duration
		want  Status
	}{
		"as it was":           {"take w1", time.Hour, Sent},
		"folded":              {"[Pasted text #1]", boxSettles, Sent},
		"maybe anyone's fold": {"[Pasted text #1]", time.Hour, Withheld},
		"with more":           {"take w1 and", boxSettles, Withheld},
		"maybe just sent":     {"take w1", 0, Busy},
	} {
		pane := newDrawing(t, "claude", "idle", claudeBox(""), approval, claudeBox(c.box))
		notice := Message{Text: "take w1"}
		if got := pane.newTypist().Send(t.Context(), pane.target(), notice); got.Status != Withheld {
			t.Fatalf("%s: a notice that has had no Enter is %+v", name, got)
		}
		typist := pane.newTypist()
		pane.agent.TerminalID = "after a handoff"
		pane.now = pane.now.Add(c.after)
		got := typist.Send(t.Context(), pane.target(), notice)
		if got.Status != c.want || slices.Contains(pane.typed, "Enter") != (c.want == Sent) {
			t.Errorf("%s: result %+v, and %q typed", name, got, pane.typed)
		}
		if c.want != Sent {
			continue
		}
		// The text stays, as it does where Enter is bound to something else.
		pane.now = pane.now.Add(time.Hour)
		if got := typist.Send(t.Context(), pane.target(), notice); got.Obstacle != slp.ObstacleUnsent {
			t.Errorf("%s: then %+v, and %q typed", name, got, pane.typed)
		}
		if _, err := os.Stat(pane.file); err == nil {
			t.Errorf("%s: the text is still on disk", name)
		}
	}
}

func TestABoxMayLoseLettersAndMustGainNone(t *testing.T) {
	const text = "[from x] cafe\u0301 नमस्ते, count the coins in the till before noon"
	for screen, want := range map[string]bool{
		"[from x] café नम count the coins in the till before noon": true,
		"count the coins in the till before noon":                  true,
		"before noon": false,
		"[from x] café नमस्ते, count the coins in the till before":       false,
		"[from x] café नमस्ते, count the coins in the till before noonn": false,
		"[from x] café नमस्ते, count the coins in the till before noon語": false,
		"[[from x] café नमस्ते, count the coins in the till before noon": false,
	} {
		if got := shows(legible(screen), legible(text)); got != want {
			t.Errorf("%q: %v", screen, got)
		}
	}
}

func TestAPasteIsKnownOnRealScreens(t *testing.T) {
	long := "[from x]"
	for i := range 111 {
		long += fmt.Sprint(" word", i)
	}
	for path, text := range map[string]string{
		"claude/testdata/screens/draft/approval-waits-wide": "[from x] y 1 yes ",
		"claude/testdata/screens/draft/scrolled-draft-tiny": long,
		"claude/testdata/screens/draft/draft-paste-narrow":  long,
		"codex/testdata/screens/draft/scrolled-draft-tiny":  long,
		"codex/testdata/screens/draft/draft-paste-narrow":   long,
	} {
		screen, err := os.ReadFile("../../profiles/harness/" + path + ".ansi")
		if err != nil {
			t.Fatal(err)
		}
		agent, _, _ := strings.Cut(path, "/")
		box, _ := profiles.ReadScreen(agent, string(screen))
		now := time.Now()
		own, another := paste{Text: text, At: now}, paste{Text: text + "!"}
		if !own.fills(box, now) || another.fills(box, now) {
			t.Errorf("%s is read as %+v", path, box)
		}
	}
}
