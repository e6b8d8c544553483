// Package daemon is the plugin process: one for each Hub, the only one that opens a store or
// types into a pane. Start at routes.go.
package daemon

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"log/slog"
	"os"
	ossignal "os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"maestro/plugin/awake"
	"maestro/plugin/channel"
	"maestro/plugin/deliver"
	"maestro/plugin/deliver/linkserver"
	"maestro/plugin/herdr"
	"maestro/plugin/notify"
	"maestro/plugin/ops"
	"maestro/plugin/supervisor"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

const (
	// idleExit is how long the process outlives its last caller when no Herdr it knows is up.
	idleExit = 10 * time.Minute
	// tick is how often the process checks that it is still wanted.
	tick = 2 * time.Second
)

// A process serves one Hub until it is told to stop, replaced or no longer wanted.
type process struct {
	*engine
	routes []route
	// broken is why the Hub store could not be opened. Every caller is told.
	broken   error
	quit     context.CancelFunc
	binary   os.FileInfo
	replaced atomic.Bool
	calledAt atomic.Pointer[time.Time]
}

// Serve is the plugin process's main function. Only Start runs it.
func Serve(room slp.Room) error {
	if !holdsLock(room) {
		return slp.Errorf(slp.InvalidArgument, "the plugin process starts by itself").Hintf("maestro slp status")
	}
	ctx, quit := ossignal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer quit()
	p := &process{quit: quit}
	p.binary, _ = os.Stat(room.Binary())
	err := p.run(ctx, room)
	if err == nil && p.replaced.Load() {
		return spawn(room, os.Stdin)
	}
	return err
}

func (p *process) run(ctx context.Context, room slp.Room) error {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	server := channel.NewServer(p.handle)
	p.engine = &engine{room: room, now: time.Now, log: log}

	// If a socket is removed, the process leaves, and the next one makes it again.
	sockets := []string{room.Socket()}

	// Temporary folders without a Hub store mean that it has vanished under running teams.
	temporary, _ := os.ReadDir(room.Run())
	hub, err := store.OpenHub(room.Store(), len(temporary) == 0)
	if p.broken = err; err == nil {
		defer hub.Close()
		system := &supervisor.System{}
		defer system.Wait()
		p.hub = hub
		p.ops = &ops.Service{Hub: hub, Room: room, Now: p.now, Random: random}
		linkSocket := linkserver.SocketIn(room.Private())
		links := linkserver.New(linkSocket, p.now, log)
		p.outbox = notify.OpenOutbox(room, p.now, log)
		var notifying sync.WaitGroup
		notifying.Go(func() { p.outbox.Run(ctx) })
		defer notifying.Wait()
		p.supervisor = supervisor.New(ctx, supervisor.Env{
			Room: room, Hub: hub, Ops: p.ops, Carrier: deliver.NewRouter(p.now, deliver.NewTypist(p.now, system)), Links: links, Channels: server, Log: log,
			Now: p.now, Random: random, Processes: system, Outbox: p.outbox, Awake: awake.New(log),
			Herdr: func(socket string) supervisor.Herdr { return herdr.Client{Socket: socket} },
		})
		defer p.supervisor.Wait()
		// Without links every seat is typed to, which is no reason not to serve.
		stopLinks, err := links.Listen()
		if err == nil {
			defer stopLinks()
			sockets = append(sockets, linkSocket)
			err = p.supervisor.OpenHubLinks()
		}
		if err != nil {
			log.Warn("cannot serve links", "error", err)
		}
		p.supervisor.WakeChanged()
		go p.tidyTrees()
	}
	p.routes = p.routeTable()
	defer server.Close()
	defer p.quit()
	if err := errors.Join(server.Listen(room.Socket()), server.Serve(room.Channel())); err != nil {
		return err
	}
	for started := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(tick):
		}
		removed := slices.ContainsFunc(sockets, func(socket string) bool { return !files.Exists(socket) })
		if removed || !holdsLock(room) || p.hubFault() != nil || p.outdated(room) || p.unwanted(started) {
			return nil
		}
		_ = server.Serve(room.Channel())
		if err := rotateLog(os.Stderr, room.Log()); err != nil {
			log.Warn("cannot rotate the log", "error", err)
		}
	}
}

// outdated reports whether the installed binary has been replaced. If so the process drains
// and hands over, and callers send their requests again.
func (p *process) outdated(room slp.Room) bool {
	installed, err := os.Stat(room.Binary())
	if err == nil && (p.binary == nil || !os.SameFile(installed, p.binary) || !installed.ModTime().Equal(p.binary.ModTime())) {
		p.replaced.Store(true)
		p.quit()
	}
	return p.replaced.Load()
}

func (p *process) unwanted(started time.Time) bool {
	idle := time.Since(started)
	if called := p.calledAt.Load(); called != nil {
		idle = time.Since(*called)
	}
	// After an uninstall it only serves a look at the records.
	if p.binary == nil && idle > tick && len(p.hub.Active()) == 0 {
		return true
	}
	if idle < idleExit {
		return false
	}
	now := time.Now()
	p.calledAt.Store(&now)
	return !slices.ContainsFunc(p.supervisor.Sockets(), func(socket string) bool {
		_, err := herdr.Client{Socket: socket}.Version()
		return !herdr.Down(err)
	})
}

func random() string {
	var bytes [8]byte
	_, _ = rand.Read(bytes[:])
	return hex.EncodeToString(bytes[:])
}
