// Package dialer tells which process has dialed a Unix socket. The kernel says so, so no caller
// can pretend. A sandbox that allows the network also allows every socket.
package dialer

import (
	"context"
	"net"

	"maestro/plugin/proc"
)

// A Process is the other end of a connection. Zero is one that this process cannot see, such as
// one outside its container.
type Process int

// Of returns the process that has dialed the connection.
func Of(conn *net.UnixConn) Process {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0
	}
	var pid int
	_ = raw.Control(func(fd uintptr) { pid = otherEnd(int(fd)) })
	return Process(pid)
}

// Sandboxed reports whether the process is confined in a way that this one is not. One that has
// ended counts as sandboxed, since it may have left its connection to a child.
func (p Process) Sandboxed() bool { return p != 0 && sandboxed(int(p)) }

// DescendsFrom reports whether the process is the ancestor, or has been started by it.
func (p Process) DescendsFrom(ancestor int) bool {
	pid := int(p)
	for pid > 1 && pid != ancestor {
		current, _ := proc.Describe(pid)
		pid = current.Parent
	}
	return pid > 1
}

type contextKey struct{}

// NewContext returns a context that carries the process.
func NewContext(ctx context.Context, p Process) context.Context {
	return context.WithValue(ctx, contextKey{}, p)
}

// FromContext returns the process that a context carries, or zero.
func FromContext(ctx context.Context) Process {
	p, _ := ctx.Value(contextKey{}).(Process)
	return p
}
