// Package herdrtest runs a Herdr server for tests and the demo: a stand-in inside this process,
// with real terminals and processes, or the real one from PATH.
//
// The stand-in keeps every unkind habit of Herdr's that Maestro has to survive. The contract
// tests in package herdr run against both, so that it cannot drift. It has no geometry: every
// pane is 94 by 39, as in a Herdr with no client attached.
package herdrtest

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// The versions that the stand-in can play.
const (
	oldVersion = "0.8.2"
	newVersion = "0.9.5"
)

// Options describe a server. The real one has its own version and speed.
type Options struct {
	Socket  string
	Env     []string // the server's whole environment, with HOME and SHELL
	Version string   // 0.8.2 by default, or 0.9.5, which behaves as its documentation says
	Fast    bool     // shrinks Herdr's waits to tens of milliseconds

	// Colors has panes tell their colours when asked, as Herdr does once a client is attached.
	// Codex then shades its input box and draws no rules around it. The real server ignores it.
	Colors bool
}

// check refuses options that would reach the Herdr of the person who runs the tests.
func (o Options) check() error {
	if o.Socket == "" || o.getenv("HOME") == "" || o.getenv("HOME") == os.Getenv("HOME") {
		return errors.New("herdrtest: a server needs a socket and a HOME of its own")
	}
	if _, err := os.Lstat(o.Socket); err == nil {
		return fmt.Errorf("herdrtest: %s exists already", o.Socket)
	}
	return nil
}

func (o Options) getenv(name string) string {
	for _, entry := range slices.Backward(o.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Herdr is what the stand-in and the real server have in common.
type Herdr interface {
	Close()         // ends the server and its panes for good
	Down()          // the first half of a restart: the layout survives, the processes do not
	Up() error      // the second half
	Handoff() error // a live handoff: a new server takes over the running panes
}

// A Call is a request that reached the stand-in.
type Call struct {
	Method string
	Params map[string]any
	Time   time.Time
}

// A Fault says how a call goes wrong. The zero Fault lets it through.
type Fault struct {
	Ignore    bool   // answer ok and do nothing
	Code      string // refuse with this code
	Hang      bool   // do nothing and never answer
	LoseReply bool   // do it, and hang up without answering
}

type timing struct {
	look   time.Duration // between looks at a pane that has drawn something
	grace  time.Duration // for which a new agent is unknown
	enter  time.Duration // from a prompt to its Enter
	resume time.Duration // from a restart to Herdr's own resume of an agent
	events time.Duration // between a subscription's rounds
}

// A Server is the stand-in.
type Server struct {
	options  Options
	wait     timing
	registry registry
	ending   sync.WaitGroup // panes whose processes are being ended

	mu        sync.Mutex
	run       *run // nil while down
	spaces    []*workspace
	focused   *workspace
	inputs    map[string]*[]byte // by pane id, kept after the pane has gone
	hooks     []*hook
	calls     []Call
	intercept func(string, map[string]any) Fault
}

// A run is what Herdr forgets in both a restart and a live handoff.
type run struct {
	listener      net.Listener
	over          chan struct{}
	aliases       map[string]*pane
	lastWorkspace int
	events        []event
	emitted       chan struct{} // closed and replaced at each event
}

// Start starts a stand-in with no workspace.
func Start(options Options) (*Server, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options.Version = cmp.Or(options.Version, oldVersion)
	if options.Version != oldVersion && options.Version != newVersion {
		return nil, fmt.Errorf("herdrtest: the version is %s or %s, not %s", oldVersion, newVersion, options.Version)
	}
	const ms = time.Millisecond
	s := &Server{
		options:  options,
		wait:     timing{look: 300 * ms, grace: 3000 * ms, enter: 300 * ms, resume: 750 * ms, events: 100 * ms},
		registry: registry{options.getenv},
		inputs:   map[string]*[]byte{},
	}
	if options.Fast {
		s.wait = timing{look: 15 * ms, grace: 60 * ms, enter: 30 * ms, resume: 80 * ms, events: 5 * ms}
	}
	if err := s.Up(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) old() bool { return s.options.Version == oldVersion }

// Close ends the server, its panes and its hooks. Like Herdr, it cannot reach a process that
// has moved to an OS session of its own.
func (s *Server) Close() {
	s.Down()
	s.mu.Lock()
	for _, h := range s.hooks {
		if h.Status == "running" {
			s.ending.Go(func() { endSession(h.pid) })
		}
	}
	s.mu.Unlock()
	s.ending.Wait()
}

// Down stops the server and every pane's processes. Hooks that are running live on.
func (s *Server) Down() {
	s.mu.Lock()
	s.stopListening()
	for _, p := range s.panes() {
		p.cwd = p.presentCwd()
		s.endTerminal(p)
		p.agent = agent{session: p.agent.session}
		p.display, p.announced = "", ""
	}
	s.mu.Unlock()
	s.ending.Wait()
}

// Up starts the server again. Every pane comes back as a plain shell. Where an agent had
// reported its session, a bare resume command follows the startup hooks.
func (s *Server) Up() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.listen(); err != nil {
		return err
	}
	for _, p := range s.panes() {
		if p.agent.session != nil {
			s.resumeLater(p)
		} else if err := s.startShell(p, nil); err != nil {
			return err
		}
	}
	s.fireStartup()
	return nil
}

// Handoff plays a live handoff: processes and names stay, while connections, aliases and
// terminal ids do not.
func (s *Server) Handoff() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run == nil {
		return errors.New("herdrtest: the server is down")
	}
	s.stopListening()
	if err := s.listen(); err != nil {
		return err
	}
	for _, p := range s.panes() {
		p.display = ""
		p.shellOnExit = p.command
	}
	s.fireStartup()
	return nil
}

func (s *Server) listen() error {
	listener, err := net.Listen("unix", s.options.Socket)
	if err != nil {
		return err
	}
	// A file's own time is too coarse to tell two runs apart that start as quickly as these.
	if err := errors.Join(os.Chmod(s.options.Socket, 0o600), os.Chtimes(s.options.Socket, time.Time{}, time.Now())); err != nil {
		return errors.Join(err, listener.Close())
	}
	s.run = &run{listener: listener, over: make(chan struct{}), aliases: map[string]*pane{}, emitted: make(chan struct{})}
	for _, w := range s.spaces {
		s.run.lastWorkspace = max(s.run.lastWorkspace, w.number)
	}
	for _, p := range s.panes() {
		p.terminalID = newTerminalID()
	}
	go s.accept(s.run)
	return nil
}

func (s *Server) stopListening() {
	if s.run != nil {
		_ = s.run.listener.Close()
		close(s.run.over)
		s.run = nil
	}
}

// Intercept has decide choose the fate of every later call. It may block, and may call the
// server. Nil ends it.
func (s *Server) Intercept(decide func(method string, params map[string]any) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = decide
}

// Calls returns every request so far, oldest first.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Input returns every byte written on a caller's behalf to the last pane that had the id.
func (s *Server) Input(pane string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if input := s.inputs[pane]; input != nil {
		return slices.Clone(*input)
	}
	return nil
}

// ForceStatus makes Herdr report a status whatever the pane shows, until status is "" or the
// agent exits. It panics if there is no such pane, which is a mistake in the test.
func (s *Server) ForceStatus(pane, status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, err := s.pane(pane)
	if err != nil {
		panic("herdrtest: " + err.Error())
	}
	p.agent.forced = status
	s.announce(p)
}
