package channel

import (
	"net"
	"os"
	"path/filepath"

	"maestro/store/files"
)

// withAddress calls use with an address for the socket, through a short-lived link if its path is too long.
func withAddress(socket string, use func(*net.UnixAddr) error) error {
	if len(socket) > files.MaxSocketPath {
		folder, err := filepath.Abs(filepath.Dir(socket))
		if err != nil {
			return err
		}
		private, err := os.MkdirTemp("/tmp", "maestro") // TMPDIR may be long too
		if err != nil {
			return err
		}
		defer os.RemoveAll(private)
		link := filepath.Join(private, "l")
		if err := os.Symlink(folder, link); err != nil {
			return err
		}
		socket = filepath.Join(link, filepath.Base(socket))
	}
	return use(&net.UnixAddr{Net: "unix", Name: socket})
}

func dial(socket string) (w conn, err error) {
	err = withAddress(socket, func(address *net.UnixAddr) error {
		unixConn, err := net.DialUnix("unix", nil, address)
		w = conn{in: unixConn, out: unixConn}
		return err
	})
	return w, err
}

func listen(socket string) (listener *net.UnixListener, err error) {
	if err := os.Remove(socket); err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	err = withAddress(socket, func(address *net.UnixAddr) (err error) {
		listener, err = net.ListenUnix("unix", address)
		return err
	})
	if err != nil {
		return nil, err
	}
	// By then the name may be a successor's.
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(socket, 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}
