package profiles

import (
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles/harness"
)

// A capture is a real harness's screen as Herdr reads it, kept in harness/<name>/testdata/screens/<box>/.
type capture struct {
	path, harness, screen string
	box                   Box
}

func captures(t testing.TB) (all []capture) {
	for _, harness := range harnessNames() {
		for box, name := range []string{"empty", "draft", "dialog", "other", "loggedout"} {
			paths, _ := filepath.Glob("harness/" + harness + "/testdata/screens/" + name + "/*.ansi")
			if len(paths) == 0 && Box(box) != BoxLoggedOut {
				t.Fatalf("no %s screen of %s", name, harness)
			}
			for _, path := range paths {
				all = append(all, capture{path, harness, text(path), Box(box)})
			}
		}
	}
	return all
}

func TestCapturedScreens(t *testing.T) {
	for _, c := range captures(t) {
		if got, known := ReadBox(c.harness, c.screen); got != c.box || !known {
			t.Errorf("%s: got %v", c.path, got)
		}
	}
}

// A model may print any screen, and a harness indents what it prints.
func TestConversationCannotFoolTheReader(t *testing.T) {
	all := captures(t)
	for _, quoted := range all {
		if !strings.HasPrefix(filepath.Base(quoted.path), "approval-wide") && !strings.HasPrefix(filepath.Base(quoted.path), "idle-wide") {
			continue
		}
		conversation := "● Look:\n  " + strings.ReplaceAll(quoted.screen, "\n", "\n  ") + "\n"
		for _, c := range all {
			if got, _ := ReadBox(c.harness, conversation+c.screen); got != c.box {
				t.Errorf("%s below %s: got %v", c.path, quoted.path, got)
			}
		}
	}
}

func TestABoxLeftAboveAShellIsNotEmpty(t *testing.T) {
	for _, c := range captures(t) {
		if got, _ := ReadBox(c.harness, c.screen+"\r\n$ "); got == BoxEmpty || got == BoxLoggedOut {
			t.Errorf("%s reads as empty", c.path)
		}
	}
}

func TestStyles(t *testing.T) {
	for _, c := range []struct {
		input string
		want  Box
	}{
		{"\x1b[2mTry this", BoxEmpty},
		{"\x1b[38;5;7;2mTry this", BoxEmpty},
		{"\x1b[7mT\x1b[27;2mry this", BoxEmpty},
		{"\x1b[38;2;2;2;2mtyped", BoxDraft},
		{"\x1b[38;5;2mtyped", BoxDraft},
		{"\x1b[38:2::2:2:2mtyped", BoxDraft},
		{"\x1b[2m\x1b[22mtyped", BoxDraft},
		{"ty\x1b[7mp\x1b[0;2med", BoxDraft},
		{"\r\n  ──\r\n  ❯", BoxDraft},
	} {
		if got, _ := ReadBox("claude", "──\r\n❯\u00a0"+c.input+"\r\n──\r\n  ? for shortcuts"); got != c.want {
			t.Errorf("%q: got %v, want %v", c.input, got, c.want)
		}
	}
	if box, known := ReadBox("gemini", "──\n❯\n──\n"); known || box == BoxEmpty {
		t.Error("another agent's box was read")
	}
}

func FuzzReadBox(f *testing.F) {
	for _, seed := range []string{"", "\x1b[", "──\n❯ \x1b[7m \n──\n  a", "\n› \x1b[2mAsk\n\n  a\n  b", "› 1. a\n\n  enter confirm"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, screen string) {
		for agent, marker := range map[string]string{"claude": "❯", "codex": "›"} {
			box, _ := ReadBox(agent, screen)
			shown := false
			for line := range strings.Lines(screen) {
				shown = shown || strings.Contains(harness.Row(line).Solid(), marker)
			}
			if (box == BoxEmpty || box == BoxDraft) && !shown {
				t.Errorf("%s: a box with no marker", agent)
			}
		}
	})
}

func BenchmarkReadBox(b *testing.B) {
	for _, harness := range harnessNames() {
		screen := text("harness/" + harness + "/testdata/screens/empty/idle-wide.ansi")
		b.Run(harness, func(b *testing.B) {
			for b.Loop() {
				ReadBox(harness, screen)
			}
		})
	}
}
