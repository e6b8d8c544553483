package channel

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"time"
)

const (
	pingAfter     = 2 * time.Second // of quiet; a live server answers even while its handler is busy
	firstByteWait = time.Second     // for the first byte on FIFOs, since a dying server may have swallowed the call's name
)

var errSilent = errors.New("it is silent")

// An exchange is one try at a call, on one connection and with no goroutine.
type exchange struct {
	conn
	patience     time.Duration
	onFirstByte  func() // on FIFOs, set until the server's first byte, at which it runs
	connected    bool
	pingAnswered bool          // the server has answered a ping, so it held the call for a while
	quiet        time.Duration // counted in ticks, so that a suspended caller does not blame the server
}

func (x *exchange) run(ctx context.Context, request []byte) ([]byte, error) {
	x.idle = func(wait time.Duration, reading bool) error { return x.waited(ctx, wait, reading) }
	in := bufio.NewReader(&x.conn)
	out := opening()
	unsent := encodeCall(request)
	window := firstWindow
	var received []byte
	for {
		if n := min(window, len(unsent)); n > 0 {
			out = appendData(out, callStream, unsent[:n])
			unsent = unsent[n:]
			window -= n
		}
		if len(out) > 0 {
			if _, err := x.Write(out); err != nil {
				return nil, err
			}
			out = out[:0]
		}

		var f frame
		if _, err := io.ReadFull(in, f[:]); err != nil {
			return nil, err
		}
		if x.onFirstByte != nil {
			x.onFirstByte()
		}
		x.onFirstByte = nil
		x.quiet = 0

		switch {
		case f[0] != 0 || f.kind() >= frameGoAway || f.flags()&(flagClose|flagReset) != 0:
			return nil, errProtocol
		case f.kind() == framePing && f.flags() == flagOpen:
			out = appendFrame(out, framePing, flagAck, 0, f.length())
		case f.kind() == framePing:
			x.pingAnswered = true
		case f.kind() == frameWindow && f.stream() == callStream:
			window += int(f.length())
		case f.kind() == frameData && f.stream() == callStream:
			from, to := len(received), len(received)+int(f.length())
			received = slices.Grow(received, to-from)[:to]
			if _, err := io.ReadFull(in, received[from:]); err != nil {
				return nil, err
			}
			if reply, err := decodeReply(received); reply != nil || err != nil {
				return reply, err
			}
		case f.kind() == frameData:
			if _, err := in.Discard(int(f.length())); err != nil {
				return nil, err
			}
		}
	}
}

// waited tells a slow call from a stopped server.
func (x *exchange) waited(ctx context.Context, wait time.Duration, reading bool) error {
	x.quiet += wait
	if x.quiet >= x.patience || x.onFirstByte != nil && x.quiet >= firstByteWait {
		return errSilent
	}
	if reading && x.quiet >= pingAfter {
		if _, err := x.Write(appendFrame(nil, framePing, flagOpen, 0, 0)); err != nil {
			return err
		}
	}
	return ctx.Err()
}
