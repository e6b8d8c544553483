package herdrtest

import (
	"bytes"
	"strings"
)

// A titleFilter takes the title out of a program's output. The emulator cannot be given it: it
// ends a command string at the byte 0x9c, which is the middle of the star in Claude Code's title.
type titleFilter struct {
	colors bool // let questions about the colours through
	title  string
	held   []byte // the start of a command string whose end has not come yet
}

// pass returns the output without its command strings.
func (f *titleFilter) pass(output []byte) (passed []byte) {
	const opening = "\x1b]"
	for _, b := range output {
		f.held = append(f.held, b)
		switch {
		case len(f.held) == 2 && b == '\x1b':
			passed, f.held = append(passed, b), f.held[:1]
			continue
		case len(f.held) <= 2 && string(f.held) == opening[:len(f.held)]:
			continue
		case len(f.held) <= 2:
			passed = append(passed, f.held...)
		case b != '\a' && !bytes.HasSuffix(f.held, []byte("\x1b\\")):
			continue
		default:
			command := strings.TrimSuffix(string(f.held[len(opening):len(f.held)-1]), "\x1b")
			if number, text, _ := strings.Cut(command, ";"); number == "0" || number == "2" {
				f.title = text
			} else if f.colors && text == "?" {
				passed = append(passed, f.held...)
			}
		}
		f.held = f.held[:0]
	}
	return passed
}
