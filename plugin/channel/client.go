package channel

import (
	"cmp"
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"maestro/runtime/slp"
)

const (
	// absentWait is how long a caller waits while there is no server at all. One that is there, but
	// starting, dying or silent, gets patience: a busy disk can hold it up for many seconds.
	absentWait = 5 * time.Second
	patience   = 30 * time.Second
	renewals   = 3 // of patience, so that a request which keeps killing the server ends too
	startEvery = 200 * time.Millisecond
)

// A Client calls the plugin process.
type Client struct {
	Socket string
	Folder string // the way in when a sandbox denies the socket
	// Start starts the plugin process, or reports that one is already there. It may be nil.
	Start func() (there bool, err error)

	// Tests play the sandbox here, and wait less.
	dial     func(socket string) (conn, error)
	patience time.Duration
}

// Call sends the request and returns the reply. It sends it again after a break, so it must be safe to repeat.
func (c Client) Call(ctx context.Context, request []byte) ([]byte, error) {
	if len(request) > slp.MaxRequest {
		return nil, slp.Errorf(slp.InvalidArgument, "the request has %d bytes, and the limit is %d", len(request), slp.MaxRequest).
			Hintf("put long text in a file, and send its path")
	}
	limit := cmp.Or(c.patience, patience)
	deadline := time.Now().Add(limit)
	seenAt := time.Now() // when a server was last known to exist
	var startedAt time.Time
	renewed := 0
	pause := time.Millisecond
	for ctx.Err() == nil {
		x := exchange{patience: limit}
		reply, sandboxed, err := c.try(ctx, &x, request)
		if err == nil {
			return reply, nil
		}
		if ctx.Err() != nil {
			break
		}
		if x.connected {
			seenAt = time.Now()
		}
		if !sandboxed && c.Start != nil && time.Since(startedAt) >= startEvery {
			running, err := c.Start()
			if err != nil {
				return nil, err
			}
			startedAt = time.Now()
			if running || x.connected {
				seenAt = startedAt
			}
		}
		if x.pingAnswered && renewed < renewals {
			deadline = time.Now().Add(limit - x.quiet)
			renewed++
			pause = time.Millisecond
		}
		noWayIn := sandboxed && (c.Folder == "" || denied(err))
		if noWayIn || time.Since(seenAt) > absentWait || time.Now().After(deadline) {
			return nil, c.unavailable(sandboxed, err)
		}
		time.Sleep(pause)
		pause = min(pause+pause/4, tick)
	}
	return nil, ctx.Err()
}

// try makes one attempt: on the socket or, if a sandbox denies that, on FIFOs.
func (c Client) try(ctx context.Context, x *exchange, request []byte) (reply []byte, sandboxed bool, err error) {
	if c.dial == nil {
		c.dial = dial
	}
	x.conn, err = c.dial(c.Socket)
	sandboxed = denied(err)
	if sandboxed && c.Folder != "" {
		d := fifoDialer{folder: c.Folder}
		defer d.close()
		x.conn, err = d.dial()
		x.onFirstByte = d.accepted
	}
	if err != nil {
		return nil, sandboxed, err
	}
	defer x.close()
	x.connected = true
	reply, err = x.run(ctx, request)
	return reply, sandboxed, err
}

func denied(err error) bool { return errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.EROFS) }

func (c Client) unavailable(sandboxed bool, cause error) error {
	switch {
	case !sandboxed:
		return slp.Errorf(slp.PluginUnavailable, "the plugin process does not answer on %s: %v", c.Socket, cause)
	case c.Folder == "":
		return slp.Errorf(slp.PluginUnavailable, "this sandbox denies the socket, and no channel folder is set: %v", cause).
			Hintf("run the command from a seat or the Hub room, or outside the sandbox")
	case denied(cause):
		return slp.Errorf(slp.PluginUnavailable, "this sandbox denies the socket, and the channel folder is not writable: %v", cause).
			Hintf("let the sandbox write to %s, or run the command outside it", c.Folder)
	}
	return slp.Errorf(slp.PluginUnavailable, "the plugin process does not answer in %s, and a sandboxed command cannot start it: %v", c.Folder, cause).
		Hintf("run `maestro status` outside the sandbox to start it, then try again")
}
