package linkserver

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"maestro/plugin/dialer"
	"maestro/runtime/link"
	"maestro/store/files"
)

// SocketIn returns the path of the socket that belongs in a folder. A script can dial only a
// short path, so a deep folder's socket stands elsewhere. That is not /tmp, which sandboxes may write.
func SocketIn(folder string) string {
	socket := filepath.Join(folder, "link.sock")
	if len(socket) <= files.MaxSocketPath {
		return socket
	}
	sum := sha256.Sum256([]byte(folder))
	return fmt.Sprintf("/var/tmp/maestro-%d/%x.sock", os.Getuid(), sum[:12])
}

// Listen serves the socket until stop is called. Once that returns, no request writes to a file.
func (s *Server) Listen() (stop func(), err error) {
	if err := makeOwnFolder(filepath.Dir(s.socket)); err != nil {
		return nil, err
	}
	_ = os.Remove(s.socket) // a killed process's
	listener, err := net.Listen("unix", s.socket)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(s.socket, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	open, cancel := context.WithCancel(context.Background())
	var answering sync.RWMutex // each request reads
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			answering.RLock()
			defer answering.RUnlock()
			if open.Err() == nil {
				s.ServeHTTP(w, r)
			}
		}),
		BaseContext:       func(net.Listener) context.Context { return open },
		ReadHeaderTimeout: link.SilentAfter,
		ReadTimeout:       2 * link.PollTime,
		WriteTimeout:      2 * link.PollTime,
		MaxHeaderBytes:    16 << 10,
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return dialer.NewContext(ctx, dialer.Of(conn.(*net.UnixConn)))
		},
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	go func() { _ = server.Serve(listener) }()
	return func() {
		server.Close()
		listener.Close() // Serve may not have begun
		cancel()         // only now, when no caller can take silence for a reply
		answering.Lock()
		defer answering.Unlock()
	}, nil
}

// makeOwnFolder refuses a folder in which another user could put a socket of theirs.
func makeOwnFolder(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
		return fmt.Errorf("%s belongs to another user", folder)
	}
	return nil
}

// request has the fields of a Batch, a Poll and a Question.
type request struct {
	link.Batch
	After    int    `json:"after"`
	Approval string `json:"approval"`
}

// ServeHTTP answers one request of the protocol.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A sandboxed command can read any launch's key. No harness runs its link in its commands' sandbox.
	if dialer.FromContext(r.Context()).Sandboxed() {
		http.Error(w, "a link is not for a sandboxed process", http.StatusForbidden)
		return
	}
	var body request
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, link.MaxBody)).Decode(&body)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil || body.First < 0 || len(body.Stream) > maxPaneID {
		http.Error(w, "not a request of the link's protocol", http.StatusBadRequest)
		return
	}
	l, err := s.linkOf(body.Sender)
	if err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}

	ctx, cancel := context.WithDeadline(r.Context(), time.Now().Add(link.PollTime))
	defer cancel()
	var reply any = struct{}{}
	switch r.URL.Path {
	case link.PathEvents:
		err = l.Post(body.Batch)
	case link.PathOrders:
		var orders []link.Order
		orders, err = l.Orders(ctx, link.Poll{Sender: body.Sender, After: body.After})
		reply = link.Orders{Orders: append([]link.Order{}, orders...)}
	case link.PathAnswer:
		reply = l.Verdict(ctx, body.Approval)
	case link.PathStep:
		reply = link.Step{EndTurn: l.NextStep(), Paused: l.isHalted()}
	default:
		http.Error(w, "no such path", http.StatusBadRequest)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	_ = json.NewEncoder(w).Encode(reply)
}
