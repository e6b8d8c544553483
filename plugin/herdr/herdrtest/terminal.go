package herdrtest

import (
	"fmt"
	"image/color"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// What the sidebar and the tab bar leave of a Herdr with no client attached.
const columns, rows = 94, 39

// A terminal is a process in an OS session of its own, and the screen that it draws on.
type terminal struct {
	pid       int
	master    *os.File
	keys      chan string
	drawn     chan struct{} // holds a token if there is output that nobody has looked at
	exited    chan struct{}
	bracketed atomic.Bool

	mu     sync.Mutex
	screen *vt.Emulator
	titles titleFilter
}

func openTerminal(cmd *exec.Cmd, colors bool) (*terminal, error) {
	blocking, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	// Closing interrupts a read only on a file that was non-blocking from the start.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	t := &terminal{
		pid: cmd.Process.Pid, master: os.NewFile(uintptr(fd), "pty"), screen: vt.NewEmulator(columns, rows),
		keys: make(chan string, 1024), drawn: make(chan struct{}, 1), exited: make(chan struct{}),
	}
	t.titles.colors = colors
	t.screen.SetScrollbackSize(1)
	mode := func(on bool) func(ansi.Mode) {
		return func(m ansi.Mode) {
			if m == ansi.ModeBracketedPaste {
				t.bracketed.Store(on)
			}
		}
	}
	t.screen.SetCallbacks(vt.Callbacks{EnableMode: mode(true), DisableMode: mode(false)})
	go func() {
		_ = cmd.Wait()
		close(t.exited)
	}()
	go t.draw()
	go t.answerQueries()
	go t.deliverKeys()
	return t, nil
}

func (t *terminal) draw() {
	defer t.screen.InputPipe().(io.Closer).Close()
	output := make([]byte, 16<<10)
	for {
		n, err := t.master.Read(output)
		if err != nil {
			return
		}
		t.mu.Lock()
		_, _ = t.screen.Write(t.titles.pass(output[:n]))
		t.mu.Unlock()
		t.lookAgain()
	}
}

func (t *terminal) lookAgain() {
	select {
	case t.drawn <- struct{}{}:
	default:
	}
}

func (t *terminal) answerQueries() {
	answer := make([]byte, 256)
	for {
		n, err := t.screen.Read(answer)
		if err != nil {
			return
		}
		t.write(string(answer[:n]))
	}
}

func (t *terminal) deliverKeys() {
	for {
		select {
		case keys := <-t.keys:
			_, _ = t.master.WriteString(keys)
		case <-t.exited:
			return
		}
	}
}

// write queues input, so that a process that does not read cannot hold up the server.
func (t *terminal) write(keys string) (queued bool) {
	select {
	case t.keys <- keys:
		return true
	default:
		return false
	}
}

// paste brackets text if the program asked for that. An end bracket inside it is left as it is.
func (t *terminal) paste(text string) string {
	if text == "" || !t.bracketed.Load() {
		return text
	}
	return ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd
}

func (t *terminal) end() {
	endSession(t.pid)
	_ = t.master.Close()
	<-t.exited
}

func (t *terminal) foregroundGroup() (group int) {
	if raw, err := t.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { group, _ = unix.IoctlGetInt(int(fd), unix.TIOCGPGRP) })
	}
	return group
}

func (t *terminal) view() view {
	t.mu.Lock()
	title := t.titles.title
	t.mu.Unlock()
	return view{title, strings.Split(t.text(), "\n")}
}

func (t *terminal) text() string {
	if lines := t.lines(false); len(lines) > 0 {
		return strings.Join(lines, "\n") + "\n"
	}
	return ""
}

func (t *terminal) styled() string { return strings.Join(t.lines(true), "\r\n") }

// lines returns the screen without its blank ends. Styles are spelt as Herdr spells them: a
// reset at each change, and then one sequence for each attribute.
func (t *terminal) lines(styled bool) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	lines, used := make([]string, rows), 0
	for y := range lines {
		var line strings.Builder
		var pen uv.Style
		for x := range columns {
			cell := t.screen.CellAt(x, y)
			if styled && cell.Width > 0 && cell.Style != pen {
				pen = cell.Style
				line.WriteString(sequences(pen))
			}
			line.WriteString(cell.Content)
		}
		if !pen.IsZero() {
			line.WriteString(sequences(uv.Style{}))
		}
		if lines[y] = strings.TrimRight(line.String(), " "); lines[y] != "" {
			used = y + 1
		}
	}
	return lines[:used]
}

func sequences(style uv.Style) string {
	text := "\x1b[0m"
	for _, attribute := range []struct {
		on   bool
		code int
	}{
		{style.Attrs&uv.AttrBold != 0, 1}, {style.Attrs&uv.AttrFaint != 0, 2}, {style.Attrs&uv.AttrItalic != 0, 3},
		{style.Underline != 0, 4}, {style.Attrs&uv.AttrReverse != 0, 7}, {style.Attrs&uv.AttrStrikethrough != 0, 9},
	} {
		if attribute.on {
			text += fmt.Sprintf("\x1b[%dm", attribute.code)
		}
	}
	return text + colorSequence(38, style.Fg) + colorSequence(48, style.Bg)
}

func colorSequence(layer int, c color.Color) string {
	switch c.(type) {
	case nil:
		return ""
	case ansi.BasicColor, ansi.IndexedColor:
		return fmt.Sprintf("\x1b[%d;5;%dm", layer, c)
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("\x1b[%d;2;%d;%d;%dm", layer, r>>8, g>>8, b>>8)
}
