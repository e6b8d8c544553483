package pane

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"maestro/runtime/api"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// TestMain also serves as the view's process, on a board that the test keeps in a file.
func TestMain(m *testing.M) {
	view := map[string]func(context.Context, Source) error{"board": Board, "runtime": Runtime}[os.Getenv("VIEW")]
	if view == nil {
		os.Exit(m.Run())
	}
	err := view(context.Background(), Source{
		Watch: func(context.Context, string) (board api.Board, err error) {
			data, err := os.ReadFile(os.Getenv("BOARD"))
			if err != nil {
				return board, errors.New("the plugin process is away")
			}
			return board, json.Unmarshal(data, &board)
		},
		Item: func(_ context.Context, team, id string) (string, error) {
			return team + ":" + id + " in full\n" + strings.Repeat("a note\n", 100) + "the last note", nil
		},
		Look: func(context.Context) {},
	})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// A session records the calls to Herdr's socket, and passes events to subscribers.
type session struct {
	socket string
	hidden atomic.Bool
	events chan string // an empty one breaks the subscription

	mu    sync.Mutex
	calls []string
}

func newSession(t *testing.T) *session {
	dir, err := os.MkdirTemp("", "pane") // t.TempDir is too long for a socket.
	must(t, err)
	s := &session{socket: filepath.Join(dir, "s"), events: make(chan string)}
	listener, err := net.Listen("unix", s.socket)
	must(t, err)
	t.Cleanup(func() { listener.Close(); os.RemoveAll(dir) })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.answer(t.Context(), conn)
		}
	}()
	return s
}

func (s *session) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	var request struct {
		Method string
		Params struct {
			Pane string `json:"pane_id"`
		}
	}
	_ = json.NewDecoder(conn).Decode(&request)
	s.mu.Lock()
	s.calls = append(s.calls, strings.TrimSpace(request.Method+" "+request.Params.Pane))
	s.mu.Unlock()
	fmt.Fprintf(conn, `{"result":{"tab":{"focused":%t},"read":{"text":"said in %s"}}}`+"\n", !s.hidden.Load(), request.Params.Pane)
	for request.Method == "events.subscribe" {
		select {
		case event := <-s.events:
			if event == "" {
				return
			}
			fmt.Fprintln(conn, event)
		case <-ctx.Done():
			return
		}
	}
}

func (s *session) called(call string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.calls), func(c string) bool { return c != call }))
}

// A terminal runs a view on a PTY.
type terminal struct {
	*testing.T
	herdr  *session
	board  string
	pty    *os.File
	screen *vt.SafeEmulator
	cmd    *exec.Cmd
	ended  chan error
}

func start(t *testing.T, view string, board api.Board, env ...string) *terminal {
	t.Parallel()
	term := &terminal{T: t, herdr: newSession(t), board: filepath.Join(t.TempDir(), "board"), screen: vt.NewSafeEmulator(90, 50), ended: make(chan error, 1)}
	term.publish(board)
	term.cmd = exec.Command(os.Args[0])
	term.cmd.Env = append(env, "VIEW="+view, "BOARD="+term.board, "TERM=xterm-256color", "GORACE=atexit_sleep_ms=0",
		"HERDR_SOCKET_PATH="+term.herdr.socket, "HERDR_PANE_ID=w9:p9")
	// It is not the controlling terminal, so no SIGHUP tells of its end.
	blocking, err := pty.StartWithAttrs(term.cmd, &pty.Winsize{Cols: 90, Rows: 50}, &syscall.SysProcAttr{Setsid: true})
	must(t, err)
	// A blocked read would keep the terminal open after Close.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	must(t, errors.Join(err, blocking.Close(), unix.SetNonblock(fd, true)))
	term.pty = os.NewFile(uintptr(fd), "pty")
	go func() { _, _ = io.Copy(term.screen, term.pty) }()
	go func() { _, _ = io.Copy(term.pty, term.screen) }()
	go func() { term.ended <- term.cmd.Wait() }()
	t.Cleanup(func() { _ = term.cmd.Process.Kill(); term.pty.Close() })
	return term
}

func (t *terminal) publish(board api.Board) {
	for i := range board.Teams {
		board.Teams[i].Socket = t.herdr.socket
	}
	data, err := json.Marshal(board)
	must(t.T, errors.Join(err, os.WriteFile(t.board+".new", data, 0o600), os.Rename(t.board+".new", t.board)))
}

// press types keys, and waits for the screen to show the texts.
func (t *terminal) press(keys string, texts ...string) {
	t.Helper()
	_, err := t.pty.WriteString(keys)
	must(t.T, err)
	for _, text := range texts {
		if !soon(func() bool { return strings.Contains(ansi.Strip(t.screen.Render()), text) }) {
			t.Fatalf("after %q, no %q in:\n%s", keys, text, ansi.Strip(t.screen.Render()))
		}
	}
}

func (t *terminal) ends() {
	t.Helper()
	select {
	case err := <-t.ended:
		must(t.T, err)
	case <-time.After(patience):
		t.Fatal("the view goes on")
	}
}

const patience = 30 * time.Second

func soon(holds func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBoardByKeys(t *testing.T) {
	term := start(t, "board", fiveTeams())
	term.press("", "2 teams need you", "▌ ! shop · peer-api w3", "said in w1:p2")
	term.press("?", "a cache read")
	term.press("\x1b", "TEAMS")
	term.press("o", "shop:w3 in full")
	term.press("G", "the last note", "100%")
	term.press("q", "TEAMS")
	term.press("\x1b[B", "▌ ! billing · team-supervisor", "billing g1")
	term.press("c", "Copied")
	term.press("jjj", "▌ ● docs", "said in docs:p2")
	term.press("\x1b[Cj", "▌ ● lead")
	term.press("\r")
	if !soon(func() bool { return term.herdr.called("pane.focus docs:p2") == 1 }) {
		t.Fatal("Enter did not go to the Lead's pane")
	}
	term.press("j\r", "docs:w1 in full")
	term.press("hh", "▌ ● docs")
	term.press("q")
	term.ends()
}

func TestEnterGoesToTheNeedAndClosesAnOverlay(t *testing.T) {
	term := start(t, "board", fiveTeams(), "HERDR_PLUGIN_ENTRYPOINT_ID=board", "NO_COLOR=1")
	term.press("", "2 teams need you", "q quit")
	if screen := term.screen.Render(); strings.Contains(screen, "31m") || strings.Contains(screen, "[31;") {
		t.Errorf("colour despite NO_COLOR: %q", screen)
	}
	term.press("\r")
	term.ends()
	if term.herdr.called("pane.focus w1:p3") != 1 || term.herdr.called("pane.zoom w9:p9") != 1 {
		t.Error("Enter did not end the zoom and go to the pane that needs the human")
	}
}

func TestRuntimePaneOutlivesKeysAndThePluginProcess(t *testing.T) {
	term := start(t, "runtime", api.Board{Teams: []api.BoardTeam{shop()}})
	term.press("", "shop g2")
	term.press("q\x03\x04\x1a\x1c?", "a cache read")
	must(t, os.Remove(term.board))
	term.press("?", "Not live, trying again: the plugin process is away", "peer-api")
	changed := shop()
	changed.Objective = "Something else"
	term.publish(api.Board{Teams: []api.BoardTeam{changed}})
	term.press("", "Something else", "? help")
	must(t, term.cmd.Process.Signal(syscall.SIGTERM))
	term.ends()
}

func TestRuntimePaneEndsWithItsTerminal(t *testing.T) {
	term := start(t, "runtime", api.Board{})
	term.press("", "This team has stopped.")
	term.pty.Close()
	term.ends()
}

func TestRelayLooksOnlyForItsTeamAndAfterABreak(t *testing.T) {
	t.Parallel()
	herdr, team := newSession(t), shop()
	team.Socket, team.Roles[3].PaneID = herdr.socket, "w7:p1"
	var looks, judged atomic.Int64
	go relay(t.Context(), func() *api.BoardTeam { judged.Add(1); return &team }, func(context.Context) { looks.Add(1) }, new(atomic.Bool))
	send := func(n int, workspace, pane string) {
		for range n {
			herdr.events <- fmt.Sprintf(`{"event":"pane_closed","data":{"workspace_id":%q,"pane_id":%q}}`, workspace, pane)
		}
	}
	expect := func(n int64, after string) {
		t.Helper()
		if !soon(func() bool { return looks.Load() >= n }) || looks.Load() != n {
			t.Fatalf("%d looks after %s, want %d", looks.Load(), after, n)
		}
	}
	send(50, "w2", "w2:p1")
	soon(func() bool { return judged.Load() > 50 })
	expect(0, "a stranger's events")
	send(1, "w7", "w7:p1")
	expect(1, "an event about a moved seat")
	herdr.events <- ""
	expect(2, "a break")
	send(200, "w1", "w1:p9")
	if !soon(func() bool { return judged.Load() > 252 && looks.Load() > 2 }) || looks.Load() > 100 {
		t.Errorf("%d looks after a burst in the workspace", looks.Load())
	}
}

func TestAViewOutOfSightReadsRarely(t *testing.T) {
	herdr := newSession(t)
	r, panes := &reader{own: place{herdr.socket, "w1:p9"}}, []place{{herdr.socket, "w1:p1"}}
	var last reading
	now := noon
	reads := func(minutes time.Duration, version string) int {
		before := herdr.called("pane.read w1:p1")
		for end := now.Add(minutes * time.Minute); now.Before(end); now = now.Add(readEvery) {
			last = r.read(readRequest{panes, version}, now)
		}
		return herdr.called("pane.read w1:p1") - before
	}
	inSight := reads(1, "1")
	herdr.hidden.Store(true)
	if quiet, changed := reads(3, "1"), reads(3, "2"); inSight < int(time.Minute/staleAfter) || quiet != 0 || changed != 1 {
		t.Errorf("reads: %d in seen, %d while hidden, %d after a change", inSight, quiet, changed)
	}
	if last.stale != "as of 12:04:00" {
		t.Errorf("old output is marked %q", last.stale)
	}
}
