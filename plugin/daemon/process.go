// Package daemon is the plugin process: one for each Hub, the only one that opens a store or
// types into a pane. Start at routes.go.
package daemon

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"maestro/plugin/awake"
	"maestro/plugin/channel"
	"maestro/plugin/deliver"
	"maestro/plugin/deliver/linkserver"
	"maestro/plugin/handlers"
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
	handlers.Handlers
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
	ctx, quit := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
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
	p.Handlers = handlers.Handlers{Room: room, Now: time.Now, Log: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	p.sockets = []string{room.Socket()}
	server := channel.NewServer(p.handle)

	// Temporary folders without a Hub store mean that it has vanished under running teams.
	temporary, _ := os.ReadDir(room.Run())
	hub, err := store.OpenHub(room.Store(), len(temporary) == 0)
	p.broken = err
	if err == nil {
		defer hub.Close()
		p.Hub = hub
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
	p.Ops = &ops.Service{Hub: p.Hub, Room: p.Room, Now: p.Now, Random: random}
	p.Outbox = notify.OpenOutbox(p.Room, p.Now, p.Log)
	var notifying sync.WaitGroup
	notifying.Go(func() { p.Outbox.Run(ctx) })

	system := &proc.System{}
	linkSocket := linkserver.SocketIn(p.Room.Private())
	links := linkserver.New(linkSocket, p.Now, p.Log)
	p.Supervisor = supervisor.New(ctx, supervisor.Env{
		Room:      p.Room,
		Hub:       p.Hub,
		Ops:       p.Ops,
		Carrier:   deliver.NewRouter(p.Now, deliver.NewTypist(p.Now, system, p.Room.Pastes())),
		Links:     links,
		Channels:  channels,
		Outbox:    p.Outbox,
		Awake:     awake.New(p.Log),
		Log:       p.Log,
		Now:       p.Now,
		Random:    random,
		Processes: system,
		Herdr:     func(socket string) supervisor.Herdr { return herdr.Client{Socket: socket} },
	})
	stopLinks := p.serveLinks(links, linkSocket)
	p.Supervisor.WakeChanged()
	go p.TidyTrees()

	return func() {
		stopLinks()
		p.Supervisor.Wait()
		notifying.Wait()
		system.Wait()
	}
}

// serveLinks only logs a failure, since a seat with no link can still be typed to.
func (p *process) serveLinks(links *linkserver.Server, socket string) (stop func()) {
	stop, err := links.Listen()
	if err != nil {
		p.Log.Warn("cannot serve links", "error", err)
		return func() {}
	}
	p.sockets = append(p.sockets, socket)
	if err := p.Supervisor.OpenHubLinks(); err != nil {
		p.Log.Warn("cannot serve the Hub's links", "error", err)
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
		if removed || !holdsLock(p.Room) || p.hubFault() != nil || p.outdated() || p.unwanted(started) {
			return
		}
		_ = server.Serve(p.Room.Channel()) // this mends a FIFO that has been removed
		if err := rotateLog(os.Stderr, p.Room.Log()); err != nil {
			p.Log.Warn("cannot rotate the log", "error", err)
		}
	}
}

// outdated reports whether the installed binary has been replaced. If so the process drains
// and hands over, and callers send their requests again.
func (p *process) outdated() bool {
	installed, err := os.Stat(p.Room.Binary())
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
	if p.binary == nil && idle > tick && len(p.Hub.NeedingLoops()) == 0 {
		return true
	}
	if idle < idleExit {
		return false
	}
	now := time.Now()
	p.calledAt.Store(&now)
	return !slices.ContainsFunc(p.Supervisor.Sockets(), func(socket string) bool {
		_, err := herdr.Client{Socket: socket}.Version()
		return !herdr.Down(err)
	})
}

func random() string {
	var bytes [8]byte
	_, _ = rand.Read(bytes[:])
	return hex.EncodeToString(bytes[:])
}
