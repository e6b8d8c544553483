package channel

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"maestro/plugin/dialer"
)

// drainWait is shorter than a caller waits for an absent server, so that one who arrives meanwhile reaches the successor.
const drainWait = 3 * time.Second

// A Handler answers one request. folder is "" for the socket, else the channel folder that the call came through.
// On the socket, ctx carries the dialer.Process. It ends when the caller hangs up or the server drains.
// A nil reply hangs up, and the caller retries.
type Handler func(ctx context.Context, folder string, request []byte) []byte

// A Server answers calls on sockets and in channel folders.
type Server struct {
	handler       Handler
	drainWait     time.Duration
	draining, cut context.Context
	drain, cutOff context.CancelFunc
	running       sync.WaitGroup

	mu            sync.Mutex
	listeners     []net.Listener
	fifoListeners map[string]*fifoListener
}

// NewServer returns a server that listens nowhere yet.
func NewServer(h Handler) *Server {
	s := &Server{handler: h, drainWait: drainWait, fifoListeners: map[string]*fifoListener{}}
	s.draining, s.drain = context.WithCancel(context.Background())
	s.cut, s.cutOff = context.WithCancel(context.Background())
	return s
}

// Listen serves calls on a private socket. It replaces a stale one, so the caller must be the only server.
func (s *Server) Listen(socket string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining.Err() != nil {
		return net.ErrClosed
	}
	listener, err := listen(socket)
	if err != nil {
		return err
	}
	s.listeners = append(s.listeners, listener)
	s.running.Go(func() {
		for {
			unixConn, err := listener.AcceptUnix()
			switch {
			case err == nil:
				ctx := dialer.NewContext(s.draining, dialer.Of(unixConn))
				s.running.Go(func() { s.serveConn(ctx, conn{in: unixConn, out: unixConn}, "", new(atomic.Int64)) })
			case errors.Is(err, net.ErrClosed):
				return
			default:
				time.Sleep(tick) // out of descriptors, for now
			}
		}
	})
	return nil
}

// Serve makes the folder and serves calls in it. A repeat is cheap: it mends the FIFO and sweeps up after dead callers.
func (s *Server) Serve(folder string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining.Err() != nil {
		return net.ErrClosed
	}
	if l := s.fifoListeners[folder]; l == nil || !l.intact() {
		s.drop(folder)
		l, err := listenFIFO(filepath.Clean(folder)) // a final slash would follow a link
		if err != nil {
			return err
		}
		s.fifoListeners[folder] = l
		var load atomic.Int64
		go l.accept(func(w conn, done func()) {
			s.running.Go(func() {
				defer done()
				s.serveConn(s.draining, w, folder, &load)
			})
		})
	}
	s.fifoListeners[folder].sweep()
	return nil
}

// Drop stops serving the folder. Calls in flight finish.
func (s *Server) Drop(folder string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drop(folder)
}

func (s *Server) drop(folder string) {
	if l := s.fifoListeners[folder]; l != nil {
		l.close()
		delete(s.fifoListeners, folder)
	}
}

// Close takes no new call, ends the handlers' contexts, and gives calls in flight a few seconds to reply.
func (s *Server) Close() {
	s.mu.Lock()
	s.drain()
	for _, listener := range s.listeners {
		listener.Close()
	}
	for folder := range s.fifoListeners {
		s.drop(folder)
	}
	s.mu.Unlock()
	defer time.AfterFunc(s.drainWait, s.cutOff).Stop()
	s.running.Wait()
}
