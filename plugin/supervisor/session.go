package supervisor

import (
	"sync"
	"sync/atomic"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/herdr"
	"maestro/plugin/notify"
	"maestro/plugin/shell"
	"maestro/runtime/slp"
)

// Herdr is what a loop needs of a Herdr server.
type Herdr interface {
	deliver.Herdr
	notify.Herdr
	Snapshot() (herdr.Snapshot, error)
	Foreground(pane string) ([]int, error)
	InFront(pane string) (shell.Front, error)
	HasJob(pane string, harness slp.Run) (bool, error)
	CreateWorkspace(label, cwd string, env map[string]string) (herdr.Pane, error)
	CreateTab(workspace, label, cwd string, env map[string]string) (herdr.Pane, error)
	OpenPluginPane(plugin, entrypoint, beside string, env map[string]string) (herdr.Pane, error)
	RenamePane(id, label string) error
	RenameTab(id, label string) error
	RenameAgent(pane, name string) error
	RunLine(pane, line string) error
	PressEscape(pane string) error
	ClosePane(id string) error
	CloseWorkspace(id string) error
	MoveOut(pane, label string) (herdr.Pane, error)
}

// A session is one Herdr server. Its teams share one slow look at the layout.
type session struct {
	herdr    Herdr
	now      func() time.Time
	fetching sync.Mutex
	last     atomic.Pointer[fetch]
}

type fetch struct {
	layout layout
	err    error
	took   time.Duration
}

// layoutAge is how old a layout may be at a tick. A large server is slow to describe itself, and
// is asked seldom enough that this takes about a hundredth of its time.
func (s *session) layoutAge() time.Duration {
	const least, most = 4 * time.Second, 30 * time.Second
	if last := s.last.Load(); last != nil {
		return min(max(100*last.took, least), most)
	}
	return least
}

// layout returns the server's layout as it was at some time since notBefore.
func (s *session) layout(notBefore time.Time) (layout, error) {
	if last := s.cached(notBefore); last != nil {
		return last.layout, last.err
	}
	s.fetching.Lock()
	defer s.fetching.Unlock()
	// Another team may have fetched one meanwhile.
	if last := s.cached(notBefore); last != nil {
		return last.layout, last.err
	}
	began := s.now()
	snapshot, err := s.herdr.Snapshot()
	fetched := &fetch{layout: newLayout(snapshot, began), err: err, took: s.now().Sub(began)}
	s.last.Store(fetched)
	return fetched.layout, err
}

func (s *session) cached(notBefore time.Time) *fetch {
	last := s.last.Load()
	if last == nil || last.at().Before(notBefore) {
		return nil
	}
	if last.err != nil && s.now().Sub(last.at()) >= retryPause {
		return nil
	}
	return last
}

// at dates a failure from the call's end. Otherwise each team that has waited behind a call that
// hung would make its own, and check its budget only after them all.
func (f *fetch) at() time.Time {
	if f.err != nil {
		return f.layout.at.Add(f.took)
	}
	return f.layout.at
}
