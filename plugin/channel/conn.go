// Package channel carries opaque requests from a command to the plugin process, and replies back.
//
// It speaks go-plugin's net/rpc protocol, one call to a connection, on two carriers: a Unix socket, and
// FIFOs in a folder for sandboxes that deny every socket. Start at Client.Call and Server.
package channel

import (
	"errors"
	"io"
	"os"
	"time"
)

// tick is how long a read or write waits before it tries again. On macOS the poller
// misses events on FIFOs, such as the peer closing, so nothing here relies on it alone.
// A read that goes on waiting slows to slowTick, since a runtime pane waits all night.
const (
	tick     = 50 * time.Millisecond
	slowTick = 1500 * time.Millisecond
)

// An end is a socket or a non-blocking FIFO.
type end interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// A conn is one connection on either carrier.
type conn struct {
	in, out end
	// idle, if set, runs after each tick with no progress. Its error ends the wait.
	idle func(waited time.Duration, reading bool) error
}

func (w *conn) Read(p []byte) (int, error) {
	for wait := tick; ; wait = min(4*wait, slowTick) {
		_ = w.in.SetReadDeadline(time.Now().Add(wait))
		n, err := w.in.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
		if w.idle != nil {
			if err := w.idle(wait, true); err != nil {
				return 0, err
			}
		}
	}
}

func (w *conn) Write(p []byte) (int, error) {
	for written := 0; ; {
		_ = w.out.SetWriteDeadline(time.Now().Add(tick))
		n, err := w.out.Write(p[written:])
		written += n
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
		if w.idle != nil && n == 0 {
			if err := w.idle(tick, false); err != nil {
				return written, err
			}
		}
	}
}

func (w *conn) close() {
	w.in.Close()
	w.out.Close()
}
