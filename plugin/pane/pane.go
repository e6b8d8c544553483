// Package pane draws running teams for the human: one team in its runtime pane, or all of them
// on the board. Both are the same view, but only the board acts.
//
// model.go holds the state, and keys.go and actions.go say what a key does. needs.go, teams.go and
// edges.go make the rows, which layout.go fits to the terminal. A page (page.go) covers them.
package pane

import (
	"context"
	"os"
	"os/signal"
	"reflect"
	"sync/atomic"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"maestro/plugin/herdr"
	"maestro/runtime/api"
)

const (
	retryAfter = time.Second
	// burst is how long changes gather before the next look or the next picture.
	burst = 200 * time.Millisecond
)

// A Source is the view's way to the plugin process.
type Source struct {
	// Watch blocks until the board's version differs from seen, or some seconds pass.
	Watch func(ctx context.Context, seen string) (api.Board, error)
	// Item returns an item in full, as plain inert text.
	Item func(ctx context.Context, team, id string) (string, error)
	// Record returns the same as data.
	Record func(ctx context.Context, team, id string) (api.ItemRecord, error)
	// Diff returns an item's patch, or the team's if id is empty.
	Diff func(ctx context.Context, team, id string) (api.Diff, error)
	// Act sends a request as the Hub. It is nil for a view that only looks.
	Act func(ctx context.Context, r api.Request) error
	// Look tells the plugin process to look at the team again. Only the runtime pane calls it.
	Look func(ctx context.Context)
}

// Runtime shows one team until its terminal is gone or a signal arrives.
// Meanwhile it holds the team's subscription to Herdr's events.
func Runtime(ctx context.Context, s Source) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var team atomic.Pointer[api.BoardTeam]
	refocused := new(atomic.Bool)
	watch := s.Watch
	s.Watch = func(ctx context.Context, seen string) (api.Board, error) {
		board, err := watch(ctx, seen)
		if err != nil || len(board.Teams) == 0 {
			return board, err
		}
		// The first board says which Herdr server to subscribe to.
		previous := team.Swap(&board.Teams[0])
		if previous == nil {
			go relay(ctx, team.Load, s.Look, refocused)
		}
		return board, nil
	}
	return run(ctx, &model{source: s}, refocused)
}

// Board shows all running teams until the human quits.
func Board(ctx context.Context, s Source) error {
	return run(ctx, &model{source: s, all: true, overlay: os.Getenv("HERDR_PLUGIN_ENTRYPOINT_ID") != ""}, nil)
}

func run(ctx context.Context, m *model, refocused *atomic.Bool) error {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	m.ctx = ctx
	m.now = time.Now
	m.readRequests = make(chan readRequest, 1)
	m.own = place{herdr.SocketPath(os.Getenv), os.Getenv("HERDR_PANE_ID")}
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(keyboard{os.Stdin, stop}), tea.WithoutSignalHandler(), tea.WithFPS(30))
	// Any message wakes the renderer for half a second, so these two send only what has changed.
	go follow(ctx, m.source, program.Send)
	go (&reader{own: m.own, refocused: refocused}).run(ctx, m.readRequests, program.Send)
	_, err := program.Run()
	if ctx.Err() != nil {
		return nil // a signal, or the end of the terminal
	}
	return err
}

// A keyboard reports the end of its terminal, which Bubble Tea would outlive.
type keyboard struct {
	*os.File
	gone func()
}

func (k keyboard) Read(p []byte) (int, error) {
	n, err := k.File.Read(p)
	if err != nil {
		k.gone()
	}
	return n, err
}

// follow sends each new board, and each failure to get one.
func follow(ctx context.Context, s Source, send func(tea.Msg)) {
	var sent *api.Board
	var seen string
	var pause time.Duration
	for sleep(ctx, pause) {
		board, err := s.Watch(ctx, seen)
		if err != nil {
			seen = ""
			sent = nil
			pause = retryAfter
			send(lost{err})
			continue
		}
		seen = board.Version
		pause = burst
		if !reflect.DeepEqual(&board, sent) {
			sent = &board
			send(board)
		}
	}
}

// sleep reports whether ctx has outlasted the pause.
func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}
