package harness

import (
	"context"
	"errors"
	"os"
	"strings"
	"unicode/utf8"

	"maestro/runtime/link"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

	keyEnter, keyEsc, keyBackspace = "\r", "\x1b", "\x7f"
	keyUp, keyDown                 = "\x1b[A", "\x1b[B"
	ctrlC, ctrlD, ctrlR, ctrlU     = "\x03", "\x04", "\x12", "\x15"
)

// readKeys hands input to the loop, each paste in one piece.
func (f *fake) readKeys() {
	buffer, input := make([]byte, 64<<10), ""
	for {
		n, err := os.Stdin.Read(buffer)
		if err != nil {
			f.events <- func() { f.quit = true }
			return
		}
		if input += string(buffer[:n]); strings.LastIndex(input, pasteStart) <= strings.LastIndex(input, pasteEnd) {
			whole := input
			f.events <- func() { f.feed(whole) }
			input = ""
		}
	}
}

func (f *fake) feed(input string) {
	for input != "" {
		if rest, ok := strings.CutPrefix(input, pasteStart); ok {
			var text string
			text, input, _ = strings.Cut(rest, pasteEnd)
			f.write(strings.ReplaceAll(text, "\r", "\n"))
			continue
		}
		_, size := utf8.DecodeRuneInString(input)
		if rest, ok := strings.CutPrefix(input, "\x1b["); ok {
			size = 3 + strings.IndexFunc(rest, func(r rune) bool { return r >= '@' })
		}
		f.press(input[:size])
		input = input[size:]
	}
}

// write takes text, which a dialog or menu swallows.
func (f *fake) write(text string) {
	if rest, ok := strings.CutPrefix(text, "!"); ok && f.mode == inBox && f.draft == "" {
		f.mode, text = inShell, rest
	}
	if f.mode < inMenu {
		f.draft += text
	}
}

func (f *fake) press(key string) {
	switch key {
	case keyEnter:
		f.enter()
	case keyEsc:
		f.escape()
	case ctrlC:
		f.draft = ""
		f.escape()
	case ctrlD:
		f.quit = f.draft == ""
	case ctrlU:
		f.draft = ""
	case ctrlR:
		if f.mode == inBox {
			f.mode = inSearch
		}
	case keyUp:
		f.choice = 0
	case keyDown:
		f.choice = 1
	case keyBackspace:
		if f.draft == "" && f.mode == inShell {
			f.mode = inBox
		}
		_, size := utf8.DecodeLastRuneInString(f.draft)
		f.draft = f.draft[:len(f.draft)-size]
	default:
		if key == "\n" || key[0] >= ' ' {
			f.write(key)
		}
	}
}

func (f *fake) escape() {
	was := f.mode
	f.mode = inBox
	switch {
	case was == inTrust:
		f.check(errors.New("the folder is not trusted"))
	case was == inShell || was == inSearch:
		f.draft = ""
	case was != inMenu && f.interrupt != nil:
		f.show("■", "Interrupted")
		if was != inApproval {
			f.link.ending = link.Stopped
		}
		f.endTurn()
	}
}

func (f *fake) enter() {
	was, text := f.mode, f.draft
	if was == inTrust && f.choice != f.look().trusting || was == inApproval && f.choice != 0 {
		f.escape()
		return
	}
	if f.mode = inBox; was < inMenu {
		f.draft = ""
	}
	switch was {
	case inTrust:
		f.check(f.trust())
		f.dial()
		f.prompt(f.line.prompt)
	case inApproval:
		f.run(f.asked)
	case inMenu:
		f.show("●", "Model changed")
	case inShell:
		f.show("!", text+"\n"+shell(context.Background(), f.name, f.talk.id, text).Output)
	case inBox:
		f.submit(text)
	}
}

func (f *fake) submit(text string) {
	switch strings.TrimSpace(text) {
	case "/model":
		f.mode, f.choice = inMenu, 0
	case "/clear":
		f.talk, f.history = newConversation(f.name, f.cwd), nil
		f.link.ending = ""
	case "/compact":
		f.check(f.talk.compact())
		f.show("●", "Context compacted")
	case "/hang-up":
		f.hangUp()
		f.show("●", "Hung up")
	case "/dial":
		f.dial()
	case "/exit", "/quit":
		f.quit = true
	default:
		f.prompt(text)
	}
}
