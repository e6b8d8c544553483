// Package daemon is the plugin process: one for each Hub, the only one that opens a store or
// types into a pane. Start at routes.go.
package daemon

import (
	"context"
	"crypto/rand"
	"encoding/hex"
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
	"maestro/plugin/proc"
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
	// sockets are those that it listens on. If one is removed it leaves, and the next process makes it again.
	sockets []string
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
	p.engine = &engine{room: room, now: time.Now, log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	p.sockets = []string{room.Socket()}
	server := channel.NewServer(p.handle)

	// Temporary folders without a Hub store mean that it has vanished under running teams.
	temporary, _ := os.ReadDir(room.Run())
	hub, err := store.OpenHub(room.Store(), len(temporary) == 0)
	p.broken = err
	if err == nil {
		defer hub.Close()
		p.hub = hub
		finish := p.startSupervising(ctx, server)
		defer finish()
	}

	p.routes = p.routeTable()
	defer server.Close()
	defer p.quit()
	if err := server.Listen(room.Socket()); err != nil {
		return err
	}
	if err := server.Serve(room.Channel()); err != nil {
		return err
	}
	p.serveWhileWanted(ctx, server)
	return nil
}

// startSupervising starts the teams' loops, and all that they work with. Once ctx has ended, finish waits for them.
func (p *process) startSupervising(ctx context.Context, channels supervisor.Channels) (finish func()) {
	p.ops = &ops.Service{Hub: p.hub, Room: p.room, Now: p.now, Random: random}
	p.outbox = notify.OpenOutbox(p.room, p.now, p.log)
	var notifying sync.WaitGroup
	notifying.Go(func() { p.outbox.Run(ctx) })

	system := &proc.System{}
	linkSocket := linkserver.SocketIn(p.room.Private())
	links := linkserver.New(linkSocket, p.now, p.log)
	p.supervisor = supervisor.New(ctx, supervisor.Env{
		Room:      p.room,
		Hub:       p.hub,
		Ops:       p.ops,
		Carrier:   deliver.NewRouter(p.now, deliver.NewTypist(p.now, system)),
		Links:     links,
		Channels:  channels,
		Outbox:    p.outbox,
		Awake:     awake.New(p.log),
		Log:       p.log,
		Now:       p.now,
		Random:    random,
		Processes: system,
		Herdr:     func(socket string) supervisor.Herdr { return herdr.Client{Socket: socket} },
	})
	stopLinks := p.serveLinks(links, linkSocket)
	p.supervisor.WakeChanged()
	go p.tidyTrees()

	return func() {
		stopLinks()
		p.supervisor.Wait()
		notifying.Wait()
		system.Wait()
	}
}

// serveLinks only logs a failure, since a seat with no link can still be typed to.
func (p *process) serveLinks(links *linkserver.Server, socket string) (stop func()) {
	stop, err := links.Listen()
	if err != nil {
		p.log.Warn("cannot serve links", "error", err)
		return func() {}
	}
	p.sockets = append(p.sockets, socket)
	if err := p.supervisor.OpenHubLinks(); err != nil {
		p.log.Warn("cannot serve the Hub's links", "error", err)
	}
	return stop
}

// serveWhileWanted returns when the process is to leave. Until then it tidies up at each tick.
func (p *process) serveWhileWanted(ctx context.Context, server *channel.Server) {
	started := time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
		}
		removed := slices.ContainsFunc(p.sockets, func(socket string) bool { return !files.Exists(socket) })
		if removed || !holdsLock(p.room) || p.hubFault() != nil || p.outdated(p.room) || p.unwanted(started) {
			return
		}
		_ = server.Serve(p.room.Channel()) // this mends a FIFO that has been removed
		if err := rotateLog(os.Stderr, p.room.Log()); err != nil {
			p.log.Warn("cannot rotate the log", "error", err)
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
	if p.binary == nil && idle > tick && len(p.hub.NeedingLoops()) == 0 {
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
