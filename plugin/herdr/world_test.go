package herdr_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"maestro/plugin/herdr"
	"maestro/plugin/herdr/herdrtest"
)

type object = map[string]any

const pluginID = "test.recorder"

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "herdr" {
		os.Exit(herdrtest.CLI(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// A kind of server: how to start it, and its herdr command.
type kind struct {
	start   func(herdrtest.Options) (herdrtest.Herdr, error)
	command string
}

func standIn(version string, fast bool) kind {
	self, _ := os.Executable()
	return kind{command: self, start: func(options herdrtest.Options) (herdrtest.Herdr, error) {
		options.Version, options.Fast = version, fast
		return herdrtest.Start(options)
	}}
}

// A world is one server with a home of its own, and a workspace "first" that has the focus.
type world struct {
	*testing.T
	herdr.Client
	server herdrtest.Herdr
	home   string
	env    []string
	first  herdr.Pane
	old    bool // before 0.9
}

func newWorld(t *testing.T, k kind, env ...string) *world {
	w := &world{T: t}
	// A socket's path must be shorter than t.TempDir's can be.
	dir, err := os.MkdirTemp("/var/tmp", "herdr")
	w.ok(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	w.home = must(filepath.EvalSymlinks(dir))
	w.Socket = filepath.Join(w.home, "h.sock")
	bin, agent := filepath.Join(w.home, "bin"), must(filepath.Abs("testdata/agent"))
	w.ok(os.Mkdir(bin, 0o700))
	for name, target := range map[string]string{"claude": agent, "codex": agent, "herdr": k.command} {
		w.ok(os.Symlink(target, filepath.Join(bin, name)))
	}
	w.env = append([]string{
		"HOME=" + w.home, "SHELL=/bin/sh", "PATH=" + bin + ":/usr/bin:/bin", "HERDR_SOCKET_PATH=" + w.Socket,
		"FROM_SERVER=yes", "GORACE=atexit_sleep_ms=0",
	}, env...)
	w.server, err = k.start(herdrtest.Options{Socket: w.Socket, Env: w.env})
	w.ok(err)
	t.Cleanup(w.server.Close)
	w.old = strings.HasPrefix(must(w.Version()), "0.8.")
	w.first = must(w.CreateWorkspace("first", w.home, nil))
	return w
}

// must is for steps that set a test up. Its panic fails the test with a trace.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) same(what string, got, want any) {
	w.Helper()
	if !reflect.DeepEqual(got, want) {
		w.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func (w *world) refused(code string, err error) {
	w.Helper()
	if !herdr.Is(err, code) || herdr.Down(err) {
		w.Errorf("got %v, want the refusal %s", err, code)
	}
}

func errOf[T any](_ T, err error) error { return err }

// until waits for what get returns to hold the text.
func (w *world) until(text string, get func() any) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		got := fmt.Sprint(get())
		if strings.Contains(got, text) {
			return
		}
		if time.Now().After(deadline) {
			w.Fatalf("waited for %q, and still have %q", text, got)
		}
	}
}

func (w *world) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.home, name))
	return string(text)
}

func (w *world) untilFile(name, text string) {
	w.Helper()
	w.until(text, func() any { return w.file(name) })
}

func (w *world) untilScreen(pane, text string) {
	w.Helper()
	w.until(text, func() any { return fmt.Sprint(w.Screen(pane, false)) })
}

func (w *world) untilStatus(pane, status string) {
	w.Helper()
	w.until("<"+status+">", func() any {
		agent, err := w.Agent(pane)
		screen, _ := w.Screen(pane, false)
		return fmt.Sprint("<", agent.Status, "> ", err, screen)
	})
}

func (w *world) untilRefused(code string, call func() error) {
	w.Helper()
	w.until("("+code+")", func() any { return call() })
}

func (w *world) untilEnded(pid string) {
	w.Helper()
	w.until("ended", func() any {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		if len(state) == 0 || state[0] == 'Z' {
			return "ended"
		}
		return string(state)
	})
}

// sleeper leaves a process in the pane's background that ignores a hang-up, and returns its id.
func (w *world) sleeper(pane string) string {
	w.ok(w.RunLine(pane, `sh -c 'trap "" HUP; echo $$ >"$HOME/sleeper"; exec sleep 300' &`))
	w.untilFile("sleeper", "\n")
	return strings.TrimSpace(w.file("sleeper"))
}

func (w *world) tab(label string) herdr.Pane {
	return must(w.CreateTab(w.first.WorkspaceID, label, w.home, map[string]string{"FROM_CALLER": "yes"}))
}

// launch types the line into a new tab that is out of view, and waits for an idle agent.
func (w *world) launch(line string) string {
	w.Helper()
	pane := w.tab("seat").ID
	w.ok(w.RunLine(pane, line))
	w.untilStatus(pane, "idle")
	// Herdr calls an agent idle before it has drawn its box, or asked for bracketed paste.
	w.until("true", func() any { return strings.ContainsAny(must(w.Screen(pane, false)), "❯›") })
	return pane
}

func (w *world) link() string {
	root := must(filepath.EvalSymlinks(must(filepath.Abs("testdata/plugin"))))
	w.ok(w.Call("plugin.link", object{"path": root}, nil))
	return root
}

// recorded checks the environment that one of the plugin's commands was given.
func (w *world) recorded(name string, want ...string) {
	w.Helper()
	w.untilFile(name+".env", "HERDR_PLUGIN_ID="+pluginID)
	env := strings.Split(w.file(name+".env"), "\n")
	for _, entry := range append(want, "HERDR_ENV=1", "FROM_SERVER=yes", "HERDR_SOCKET_PATH="+w.Socket) {
		if !slices.Contains(env, entry) {
			w.Errorf("%s lacks %s in %q", name, entry, env)
		}
	}
}

type subscription struct {
	sync.Mutex
	events []herdr.Event
	ended  chan error
	cancel func()
}

func (s *subscription) seen() any {
	s.Lock()
	defer s.Unlock()
	return slices.Clone(s.events)
}

// subscribe returns once events flow, which it proves by closing workspaces of its own.
func (w *world) subscribe() *subscription {
	ctx, cancel := context.WithCancel(w.Context())
	s := &subscription{ended: make(chan error, 1), cancel: cancel}
	go func() {
		s.ended <- w.Subscribe(ctx, func(e herdr.Event) {
			s.Lock()
			defer s.Unlock()
			s.events = append(s.events, e)
		})
	}()
	w.until("workspace_closed", func() any {
		w.ok(w.Call("workspace.close", object{"workspace_id": must(w.CreateWorkspace("probe", w.home, nil)).WorkspaceID}, nil))
		time.Sleep(50 * time.Millisecond)
		return s.seen()
	})
	return s
}

func event(name, pane, workspace string) string {
	return fmt.Sprint(herdr.Event{Name: name, PaneID: pane, WorkspaceID: workspace})
}
