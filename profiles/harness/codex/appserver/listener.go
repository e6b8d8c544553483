package appserver

import (
	"net"
	"os"

	"maestro/plugin/dialer"
)

// An ownerListener takes connections only from one process and its descendants. Whoever reaches
// an app-server can run commands outside the sandbox, and a sandbox that allows the network
// allows every socket. A seat's commands descend from the server, not from the TUI.
type ownerListener struct {
	*net.UnixListener
	owner int
}

func listen(socket string) (*ownerListener, error) {
	_ = os.Remove(socket) // left by a process that was killed
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return nil, err
	}
	return &ownerListener{UnixListener: listener}, nil
}

// Accept implements net.Listener.
func (l *ownerListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptUnix()
		if err != nil {
			return nil, err
		}
		if dialer.Of(conn).DescendsFrom(l.owner) {
			return conn, nil
		}
		_ = conn.Close()
	}
}
