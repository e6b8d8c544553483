package rig

import (
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A Board is maestro board, or another command, on a terminal of its own.
type Board struct {
	w        *World
	terminal *os.File
	screen   *vt.SafeEmulator
}

// Board opens the board, until the test ends.
func (c Caller) Board(columns, rows int) Board { return c.OnTerminal(columns, rows, "board") }

// OnTerminal starts a command as a person at a terminal does.
func (c Caller) OnTerminal(columns, rows int, args ...string) Board {
	cmd := c.Command(args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)})
	c.w.Check(err)
	b := Board{c.w, terminal, vt.NewSafeEmulator(columns, rows)}
	c.w.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		terminal.Close()
	})
	go func() { _, _ = io.Copy(b.screen, terminal) }()
	go func() { _, _ = io.Copy(terminal, b.screen) }()
	return b
}

// Render returns the screen with its colours.
func (b Board) Render() string { return b.screen.Render() }

// Shows reports whether the screen holds the text.
func (b Board) Shows(text string) bool { return strings.Contains(ansi.Strip(b.Render()), text) }

// Await waits for a text on the screen.
func (b Board) Await(text string) {
	b.w.t.Helper()
	if !within(b.w.Patience, func() bool { return b.Shows(text) }) {
		b.w.Fatalf("no %q on the board:\n%s", text, ansi.Strip(b.Render()))
	}
}

// Type sends keys.
func (b Board) Type(keys string) {
	_, err := b.terminal.WriteString(keys)
	b.w.Check(err)
}

// Press sends a key and waits for the text. It sends it again only when the board says that it
// came too soon, since any key takes the board's last remark away.
func (b Board) Press(key, text string) {
	b.w.t.Helper()
	tooSoon := func() bool { return b.Shows("ress again.") }
	pressed := func() bool {
		b.Type(key)
		within(b.w.Patience, func() bool { return b.Shows(text) || tooSoon() })
		if !tooSoon() {
			return b.Shows(text)
		}
		b.Type("#") // a key with no other effect
		within(b.w.Patience, func() bool { return !tooSoon() })
		return false
	}
	if !within(b.w.Patience, pressed) {
		b.w.Fatalf("%q brings no %q to the board:\n%s", key, text, ansi.Strip(b.Render()))
	}
}
