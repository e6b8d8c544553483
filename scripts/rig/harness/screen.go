package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A look is how one harness draws itself. The words are those that Herdr and Maestro go by.
type look struct {
	marker, prompt, shellPrompt, placeholder string
	idleTitle, workingTitle, askingTitle     string
	working                                  string
	footers                                  map[mode]string
	dialogs                                  map[mode]dialog
	trusting                                 int // the choice that grants trust
}

type dialog struct {
	question string
	choices  [2]string
	keys     string
}

func dim(text string) string  { return "\x1b[2m" + text + "\x1b[0m" }
func bold(text string) string { return "\x1b[1m" + text + "\x1b[0m" }

func (f *fake) look() look {
	if f.name == "codex" {
		return codexLook(f.cwd, f.asked.Command)
	}
	return f.claudeLook()
}

func (f *fake) claudeLook() look {
	footer := "⏸ manual mode on · ? for shortcuts"
	if f.interrupt != nil {
		footer = "⏸ manual mode on · esc to interrupt"
	} else if f.background > 0 {
		footer = fmt.Sprintf("⏸ manual mode on · %d shell · ↓ to manage", f.background)
	}
	return look{
		marker: "❯", prompt: "❯\u00a0", shellPrompt: "!\u00a0", working: "✻ Working…", trusting: 1,
		idleTitle: "✳ Claude Code", workingTitle: "◐ Claude Code", askingTitle: "✳ Claude Code",
		footers: map[mode]string{inBox: footer, inShell: "! for shell mode", inSearch: "search prompts: " + f.draft},
		dialogs: map[mode]dialog{
			inTrust:    {"Trust this folder?\n" + f.cwd, [2]string{"No, exit", "Yes, I trust this folder"}, "Enter to confirm · Esc to cancel"},
			inApproval: {"Bash command\n" + f.asked.Command + "\nDo you want to proceed?", [2]string{"1. Yes", "2. No"}, "Esc to cancel · Tab to amend"},
			inMenu:     {"Select model", [2]string{"1. Default", "2. Other"}, "Enter to set as default · Esc to cancel"},
		},
	}
}

func codexLook(cwd, command string) look {
	footer := "Fake default · " + cwd + "\n  "
	return look{
		marker: "›", prompt: bold("›") + " ", shellPrompt: bold("!") + " ", placeholder: "Ask Codex to do anything",
		idleTitle: "codex", workingTitle: "⠋ codex", askingTitle: "[ ! ] Action Required", working: "• Working (0s • esc to interrupt)",
		footers: map[mode]string{inBox: footer + "? for shortcuts", inShell: footer + "Shell mode", inSearch: footer + "reverse-i-search:"},
		dialogs: map[mode]dialog{
			inTrust: {
				"Folder access\n" + cwd + "\nTrust this folder? Codex can read, edit, and run files here.",
				[2]string{"1. Trust and continue", "2. Quit"}, "enter continue · esc quit",
			},
			inApproval: {
				"Would you like to run the following command?\n$ " + command,
				[2]string{"1. Yes, proceed (y)", "2. No, and tell Codex what to do differently (esc)"}, "Press enter to confirm or esc to cancel",
			},
			inMenu: {"Select Model and Effort", [2]string{"1. Default", "2. Other"}, "enter select · esc back"},
		},
	}
}

func (f *fake) draw() {
	width, height, err := term.GetSize(0)
	if err != nil || width == 0 {
		width, height = 120, 40
	}
	look := f.look()
	title := look.idleTitle
	lines := slices.Concat([]string{"  " + f.name + " (fake)", ""}, f.history[max(0, len(f.history)-height):], []string{""})
	for _, text := range f.queued {
		lines = append(lines, "  ↳ "+strings.ReplaceAll(text, "\n", "\n    "))
	}
	if f.mode == inApproval {
		title = look.askingTitle
	} else if f.interrupt != nil {
		title, lines = look.workingTitle, append(lines, look.working, "")
	}
	lines = append(lines, f.foot(look, strings.Repeat("─", width))...)
	var rows []string
	for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
		if ansi.StringWidth(line) > width { // only the harness's own drawing starts in the first column
			line = strings.ReplaceAll(ansi.Wrap(line, width-2, ""), "\n", "\n  ")
		}
		rows = append(rows, strings.Split(line, "\n")...)
	}
	rows = rows[max(0, len(rows)-height):]
	// One write, and no clearing ahead of it, so that a reader never finds the screen blank.
	fmt.Print("\x1b]0;" + title + "\a\x1b[H\x1b[2K" + strings.Join(rows, "\r\n\x1b[2K") + "\x1b[J")
}

// foot returns the input box, or the dialog that stands in its place.
func (f *fake) foot(look look, rule string) []string {
	if d, open := look.dialogs[f.mode]; open {
		choices := []string{"  " + d.choices[0], "  " + d.choices[1]}
		choices[f.choice] = look.marker + " " + d.choices[f.choice]
		return slices.Concat([]string{rule, "  " + strings.ReplaceAll(d.question, "\n", "\n  "), ""}, choices, []string{"", "  " + d.keys})
	}
	prompt, text := look.prompt, strings.ReplaceAll(f.draft, "\n", "\n  ")
	if f.mode == inShell {
		prompt = look.shellPrompt
	}
	if text == "" || f.mode == inSearch {
		text = dim(look.placeholder)
	}
	return []string{rule, prompt + text, rule, "  " + look.footers[f.mode]}
}
