package profiles

import (
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles/harness"
)

// A capture is a real harness's screen as Herdr reads it, kept in harness/<name>/testdata/screens/<box>/.
type capture struct {
	path, agent, screen string
	box                 harness.Box
}

// named reports whether the file's name starts with one of the words.
func (c capture) named(words ...string) bool {
	return harness.HasAnyPrefix(filepath.Base(c.path), words...)
}

func captures(t testing.TB) []capture {
	var all []capture
	for _, h := range harnesses {
		if _, ok := h.(harness.ScreenReader); !ok {
			continue
		}
		paths := harness.Glob("harness", h.Info().Name+"/testdata/screens/*/*.ansi")
		if len(paths) == 0 {
			t.Fatalf("no screen of %s", h.Info().Name)
		}
		for _, path := range paths {
			all = append(all, capture{path, h.Info().Agent, text(path), harness.Box(filepath.Base(filepath.Dir(path)))})
		}
	}
	return all
}

func boxOf(agent, screen string) harness.Box {
	reading, _ := ReadScreen(agent, screen)
	return reading.Box
}

func TestCapturedScreens(t *testing.T) {
	for _, c := range captures(t) {
		got, known := ReadScreen(c.agent, c.screen)
		if got.Box != c.box || !known {
			t.Errorf("%s: got %v", c.path, got.Box)
		}
		if c.box != harness.BoxEmpty {
			continue
		}
		if want := c.named("working", "queued", "nocolor-queued"); got.Working != want {
			t.Errorf("%s: working is %v", c.path, got.Working)
		}
		// Codex is not woken by the end of a background command, so it is plainly idle.
		if want := c.named("background") && c.agent == "claude"; got.Background != want {
			t.Errorf("%s: background is %v", c.path, got.Background)
		}
	}
}

// A model may print any screen, and a harness indents what it prints.
func TestConversationCannotFoolTheReader(t *testing.T) {
	all := captures(t)
	for _, quoted := range all {
		if !quoted.named("approval-wide", "idle-wide", "working-wide", "background-wide") && quoted.box != harness.BoxOffer {
			continue
		}
		conversation := "● Look:\n  " + strings.ReplaceAll(quoted.screen, "\n", "\n  ") + "\n\n"
		for _, c := range all {
			want, _ := ReadScreen(c.agent, c.screen)
			if got, _ := ReadScreen(c.agent, conversation+c.screen); got != want {
				t.Errorf("%s below %s: got %+v", c.path, quoted.path, got)
			}
		}
	}
}

// Esc in an approval refuses the command, and a command or a question may hold an offer's words.
func TestOnlyTheHarnessMakesAnOffer(t *testing.T) {
	offers := []string{
		"Teach auto mode about your environment? enter to confirm · esc to cancel",
		"What do you want to do? Stop and wait for limit to reset. enter to confirm · esc to cancel",
		"Request increase? 1. Yes (y) 2. No (default) (n) enter select · esc back",
	}
	tried := 0
	for _, c := range captures(t) {
		if !c.named("approval-wide", "question-wide") {
			continue
		}
		for _, offer := range offers {
			screen := strings.NewReplacer("../note", offer, "Which store?", offer).Replace(c.screen)
			if screen != c.screen {
				tried++
			}
			if got := boxOf(c.agent, screen); got != harness.BoxDialog {
				t.Errorf("%s with %q: got %v", c.path, offer, got)
			}
		}
	}
	if tried != 9 {
		t.Errorf("the offers were put into %d screens", tried)
	}
}

func TestAnyPanelAboveClaudesBoxGetsTheKeys(t *testing.T) {
	screen := text("harness/claude/testdata/screens/offer/teach-above-box-wide.ansi")
	unknown := strings.ReplaceAll(screen, "Teach auto mode", "Something new")
	for name, c := range map[string]struct {
		screen string
		want   harness.Box
	}{
		"a new question":     {unknown, harness.BoxDialog},
		"a menu":             {strings.ReplaceAll(unknown, "confirm", "pick"), harness.BoxOther},
		"its top has gone":   {screen[strings.Index(screen, "Auto mode works"):], harness.BoxDialog},
		"above a spinner":    {"──\n  Go on?\n  enter to confirm\n✻ Baking…\n\n──\n❯\n──\n  a", harness.BoxDialog},
		"a divider, no keys": {"── compacted ──\n  a summary\n\n──\n❯\n──\n  a", harness.BoxEmpty},
	} {
		if got := boxOf("claude", c.screen); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCodexsLastWordsAreNotARunningTurn(t *testing.T) {
	screen := text("harness/codex/testdata/screens/empty/ultra-ruled.ansi")
	said := strings.ReplaceAll(screen, "FINISHED-None", "Working (1s • esc to interrupt)")
	if got, _ := ReadScreen("codex", said); said == screen || got.Working {
		t.Errorf("got %+v", got)
	}
}

func TestABoxLeftAboveAShellIsNotEmpty(t *testing.T) {
	for _, c := range captures(t) {
		switch got := boxOf(c.agent, c.screen+"\r\n$ "); got {
		case harness.BoxEmpty, harness.BoxLoggedOut, harness.BoxOffer:
			t.Errorf("%s reads as %s", c.path, got)
		}
	}
}

func TestStyles(t *testing.T) {
	for input, want := range map[string]harness.Box{
		"\x1b[2mTry this":           harness.BoxEmpty,
		"\x1b[38;5;7;2mTry this":    harness.BoxEmpty,
		"\x1b[7mT\x1b[27;2mry this": harness.BoxEmpty,
		"\x1b[38;2;2;2;2mtyped":     harness.BoxDraft,
		"\x1b[38;5;2mtyped":         harness.BoxDraft,
		"\x1b[38:2::2:2:2mtyped":    harness.BoxDraft,
		"\x1b[2m\x1b[22mtyped":      harness.BoxDraft,
		"ty\x1b[7mp\x1b[0;2med":     harness.BoxDraft,
		"\r\n  ──\r\n  ❯":           harness.BoxDraft,
	} {
		if got := boxOf("claude", "──\r\n❯\u00a0"+input+"\r\n──\r\n  ? for shortcuts"); got != want {
			t.Errorf("%q: got %v, want %v", input, got, want)
		}
	}
	if got, known := ReadScreen("gemini", "──\n❯\n──\n"); known || got.Box == harness.BoxEmpty {
		t.Error("another agent's box was read")
	}
}

func FuzzReadScreen(f *testing.F) {
	for _, seed := range []string{"", "\x1b[", "──\n❯ \x1b[7m \n──\n  a", "\n› \x1b[2mAsk\n\n  a\n  b", "› 1. a\n\n  enter confirm"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, screen string) {
		AboveInputBox(strings.Split(screen, "\n"))
		for agent, marks := range map[string]string{"claude": "❯", "codex": "›»"} {
			shown := false
			for line := range strings.Lines(screen) {
				shown = shown || strings.ContainsAny(harness.Row(line).Solid(), marks)
			}
			if box := boxOf(agent, screen); (box == harness.BoxEmpty || box == harness.BoxDraft) && !shown {
				t.Errorf("%s: a box with no mark", agent)
			}
		}
	})
}

func BenchmarkReadScreen(b *testing.B) {
	for _, c := range captures(b) {
		if !c.named("idle-wide") {
			continue
		}
		b.Run(c.agent, func(b *testing.B) {
			for b.Loop() {
				ReadScreen(c.agent, c.screen)
			}
		})
	}
}
