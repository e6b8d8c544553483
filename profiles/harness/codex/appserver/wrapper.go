package appserver

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/term"

	"maestro/profiles/harness/linkclient"
)

// A Launch says how to run one seat's Codex.
type Launch struct {
	Program    string
	Version    string
	ServerArgs []string
	// TUIArgs returns the TUI's arguments, given the address of the relay.
	TUIArgs func(remote string) []string
	Socket  string // of the relay, where no sandbox can write
	Cwd     string
	// AddedFolders are writable beside Cwd, as by the TUI's --add-dir.
	AddedFolders []string
	Pin          Pin
}

// An Ending says how a linked Codex came to end.
type Ending struct {
	// Doubt is why the seat cannot stay linked. It is nil if the person or the pane ended it.
	Doubt error
	// Conversation is the last one that passed its check. It is "" if the first prompt is still owed.
	Conversation string
}

const (
	// reconnectTime is how long the TUI has to come back after its server has ended.
	reconnectTime = 15 * time.Second
	// exitTime is how long a process has to end before it is killed.
	exitTime = 2 * time.Second
)

// A wrapper owns a seat's TUI, and one server for each connection that the TUI makes. All share
// its process group, so Ctrl+Z and fg reach them together.
type wrapper struct {
	Launch
	guard   *guard
	session *session
	doubts  chan error
	// serving is held while a connection and its server last.
	serving sync.Mutex

	mutex        sync.Mutex
	conversation string
	watchdog     *time.Timer
}

// Run runs Codex on this process's terminal until it ends or can no longer be linked.
func Run(launch Launch, stream *linkclient.Stream) Ending {
	w := &wrapper{
		Launch:  launch,
		guard:   newGuard(launch.Pin, launch.Cwd, launch.AddedFolders...),
		session: newSession(stream.Post, launch.Version, true),
		doubts:  make(chan error, 1),
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go stream.Run(ctx, w.session.obey)

	restore := saveTerminal()
	doubt := w.runTUI()
	if doubt != nil {
		restore()
	}
	flush(stream)
	if !w.session.wasPrompted() {
		return Ending{Doubt: doubt}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return Ending{Doubt: doubt, Conversation: w.conversation}
}

// flush gives the last receipts and tokens a moment to arrive.
func flush(stream *linkclient.Stream) {
	ctx, cancel := context.WithTimeout(context.Background(), exitTime)
	defer cancel()
	stream.Flush(ctx)
}

// saveTerminal returns a function that undoes the raw mode in which a killed TUI leaves the terminal.
func saveTerminal() (restore func()) {
	state, err := term.GetState(syscall.Stdin)
	if err != nil {
		return func() {}
	}
	return func() { _ = term.Restore(syscall.Stdin, state) }
}

func (w *wrapper) runTUI() (doubt error) {
	// A child that is to end with its parent ends with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGTERM)
	defer signal.Stop(signals)
	// The terminal gives these to the TUI too, which decides what they mean.
	keys := make(chan os.Signal, 1)
	signal.Notify(keys, syscall.SIGINT, syscall.SIGQUIT)
	defer signal.Stop(keys)

	listener, err := listen(w.Socket)
	if err != nil {
		return err
	}
	defer listener.Close()

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	tui, err := w.startTUI(ctx)
	if err != nil {
		return err
	}
	listener.owner = tui.Process.Pid
	accept := func(response http.ResponseWriter, request *http.Request) { w.accept(ctx, response, request) }
	go func() { _ = http.Serve(listener, http.HandlerFunc(accept)) }()

	exited := make(chan error, 1)
	go func() { exited <- tui.Wait() }()
	select {
	case err := <-exited:
		doubt = w.doubtOfExit(err)
		exited <- err
	case doubt = <-w.doubts:
	case <-signals:
	}
	_ = listener.Close()
	cancel()
	<-exited
	w.serving.Lock() // for good: the last server has ended, and no other may start
	return doubt
}

func (w *wrapper) startTUI(ctx context.Context) (*exec.Cmd, error) {
	tui := w.command(ctx, w.TUIArgs("unix://"+w.Socket))
	tui.Stdin, tui.Stdout, tui.Stderr = os.Stdin, os.Stdout, os.Stderr
	endWithParent(tui)
	return tui, tui.Start()
}

// doubtOfExit blames the link for a TUI that fails before it has a conversation.
func (w *wrapper) doubtOfExit(err error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var exit *exec.ExitError
	if w.conversation == "" && errors.As(err, &exit) && exit.Exited() {
		return fmt.Errorf("its TUI did not start on an app-server: %w", err)
	}
	return nil
}

// command asks a process to end before it kills it, since npm's codex is a script that must pass that on.
func (w *wrapper) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, w.Program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = exitTime
	return cmd
}

func (w *wrapper) doubt(err error) {
	select {
	case w.doubts <- err:
	default:
	}
}

func (w *wrapper) entered(conversation string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.conversation = conversation
	if w.watchdog != nil {
		w.watchdog.Stop()
		w.watchdog = nil
	}
}

// awaitReconnect gives up on the link unless the TUI soon has its conversation again.
func (w *wrapper) awaitReconnect() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.watchdog == nil {
		w.watchdog = time.AfterFunc(reconnectTime, func() { w.doubt(errors.New("its app-server ended and did not come back")) })
	}
}

func (w *wrapper) accept(ctx context.Context, response http.ResponseWriter, request *http.Request) {
	w.serving.Lock()
	defer w.serving.Unlock()
	tui, err := websocket.Accept(response, request, nil)
	if err != nil {
		return
	}
	defer func() { _ = tui.CloseNow() }()
	tui.SetReadLimit(-1) // a message can hold an image
	if err := w.serve(ctx, tui); err != nil {
		w.doubt(err)
	}
	w.session.disconnect()
	w.awaitReconnect()
}

// serve runs a server for one connection, until either ends. The server speaks on its standard
// input and output: so it has no socket to guard, and it ends even if this process is killed.
func (w *wrapper) serve(ctx context.Context, tui *websocket.Conn) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	process := w.command(ctx, w.ServerArgs)
	input, output, err := startPiped(process)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() {
		_ = input.Close()
		_ = output.Close()
	})

	server := newClient()
	w.session.connect(server)
	r := newRelay(server, w.guard, w.session, w.doubt, w.entered)
	var both sync.WaitGroup
	both.Go(func() {
		server.writeTo(ctx, func(data []byte) error {
			_, err := input.Write(append(data, '\n'))
			return err
		})
	})
	both.Go(func() {
		defer cancel()
		w.passToServer(ctx, r, tui)
	})
	w.passToTUI(ctx, r, bufio.NewReader(output), tui)
	cancel()
	both.Wait()
	_ = process.Wait()
	return nil
}

// startPiped starts a server, and returns its standard input and output.
func startPiped(server *exec.Cmd) (io.WriteCloser, io.ReadCloser, error) {
	input, err := server.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	output, err := server.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	return input, output, server.Start()
}

func (w *wrapper) passToServer(ctx context.Context, r *relay, tui *websocket.Conn) {
	for {
		_, data, err := tui.Read(ctx)
		if err != nil {
			return
		}
		err = r.fromTUI(ctx, data)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			w.doubt(err)
			return
		}
	}
}

func (w *wrapper) passToTUI(ctx context.Context, r *relay, server *bufio.Reader, tui *websocket.Conn) {
	for {
		data, err := server.ReadBytes('\n')
		if err != nil {
			return
		}
		forTUI, err := r.fromServer(ctx, data)
		if err != nil {
			w.doubt(err)
			return
		}
		if !forTUI {
			continue
		}
		if err := tui.Write(ctx, websocket.MessageText, data); err != nil {
			return
		}
	}
}
