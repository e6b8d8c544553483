package deliver

import (
	"slices"
	"testing"
	"time"

	"maestro/plugin/herdr"
)

// A drawing is a working Claude whose screen shows each frame once, and then stays at the last.
type drawing struct {
	Herdr
	frames, typed []string
}

func (*drawing) Agent(string) (herdr.Pane, error) {
	return herdr.Pane{Agent: "claude", Status: "working"}, nil
}

func (d *drawing) Screen(string, bool) (string, error) {
	frame := d.frames[0]
	if len(d.frames) > 1 {
		d.frames = d.frames[1:]
	}
	return frame, nil
}

func (d *drawing) Prompt(_, text string) error {
	d.typed = append(d.typed, text)
	return nil
}

func TestTalkOutwaitsAHalfDrawnScreenOnly(t *testing.T) {
	const rule = "────────────────────────────────────────\n"
	const half, empty, draft = "● Done.\n" + rule, rule + "❯\u00a0\n" + rule + "  ? for shortcuts", rule + "❯\u00a0wait\n" + rule + "  ? for shortcuts"
	for name, c := range map[string]struct {
		frames, typed []string
		status        Status
	}{
		"it becomes whole":   {[]string{half, "", empty}, []string{"a word"}, Sent},
		"it stays so":        {[]string{half}, nil, Withheld},
		"it becomes a draft": {[]string{half, draft, empty}, nil, Withheld},
	} {
		pane := &drawing{frames: c.frames}
		result := NewTypist(time.Now, nil).Send(t.Context(), Target{Herdr: pane, CheckBox: true}, Message{Text: "a word", Urgent: true})
		if result.Status != c.status || !slices.Equal(pane.typed, c.typed) {
			t.Errorf("%s: result %+v, and %q typed", name, result, pane.typed)
		}
	}
}
