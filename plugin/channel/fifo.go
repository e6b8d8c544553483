package channel

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A caller makes the FIFOs NAME.request and NAME.reply in the folder, and writes NAME on a line to the FIFO
// that the server listens on. The server opens both and removes their names.
const (
	listenerName  = "door" // running seats may have an older binary, so this never changes
	requestSuffix = ".request"
	replySuffix   = ".reply"
)

var errNotFIFO = errors.New("not a FIFO of this folder")

// newCallName is random because sandboxed processes share their ids.
func newCallName() string { return fmt.Sprintf("%016x", rand.Uint64()) }

func isCallName(name string) bool {
	return len(name) == 16 && strings.Trim(name, "0123456789abcdef") == ""
}

// openFIFO opens a FIFO without blocking. It refuses all else, and any link that could lead out of the folder.
func openFIFO(dir int, name string, access int) (*os.File, error) {
	fail := func(err error) (*os.File, error) { return nil, &os.PathError{Op: "open", Path: name, Err: err} }
	var named, opened unix.Stat_t
	if err := unix.Fstatat(dir, name, &named, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return fail(err)
	}
	if named.Mode&unix.S_IFMT != unix.S_IFIFO || named.Nlink != 1 {
		return fail(errNotFIFO)
	}
	fd, err := unix.Openat(dir, name, access|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return fail(err)
	}
	err = unix.Fstat(fd, &opened)
	if err != nil || !sameFile(&named, &opened) {
		unix.Close(fd)
		return fail(errNotFIFO)
	}
	// Unlike os.OpenFile, this gives a FIFO deadlines on macOS too.
	return os.NewFile(uintptr(fd), name), nil
}

func sameFile(a, b *unix.Stat_t) bool { return a.Dev == b.Dev && a.Ino == b.Ino && a.Mode == b.Mode }

// A fifoDialer is the caller's side of the handshake.
type fifoDialer struct {
	folder string
	made   []string // FIFOs that the server has not taken
	// serverEnds hold the server's ends until it comes, so that the caller can write ahead and reads no early end.
	serverEnds []*os.File
}

func (d *fifoDialer) dial() (conn, error) {
	listener, err := openFIFO(unix.AT_FDCWD, filepath.Join(d.folder, listenerName), unix.O_WRONLY)
	if errors.Is(err, unix.ENXIO) {
		return conn{}, errors.New("nobody listens")
	}
	if err != nil {
		return conn{}, err
	}
	defer listener.Close()
	name := newCallName()
	in, err := d.makeFIFO(name+replySuffix, unix.O_RDONLY)
	if err != nil {
		return conn{}, err
	}
	out, err := d.makeFIFO(name+requestSuffix, unix.O_WRONLY)
	if err != nil {
		in.Close()
		return conn{}, err
	}
	w := conn{in: in, out: out}
	// A write this short is atomic. Its first line break ends any junk before it.
	announce := conn{out: listener, idle: func(time.Duration, bool) error { return errSilent }}
	_, err = announce.Write([]byte("\n" + name + "\n"))
	if err != nil {
		w.close()
		return conn{}, err
	}
	return w, nil
}

func (d *fifoDialer) makeFIFO(name string, access int) (*os.File, error) {
	path := filepath.Join(d.folder, name)
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	d.made = append(d.made, path)
	serverEnd, err := openFIFO(unix.AT_FDCWD, path, unix.O_RDWR)
	if err != nil {
		return nil, err
	}
	d.serverEnds = append(d.serverEnds, serverEnd)
	return openFIFO(unix.AT_FDCWD, path, access)
}

// accepted lets go of the server's ends, so that its death shows at once.
func (d *fifoDialer) accepted() {
	d.made = nil
	d.close()
}

func (d *fifoDialer) close() {
	for _, path := range d.made {
		os.Remove(path)
	}
	for _, serverEnd := range d.serverEnds {
		serverEnd.Close()
	}
	d.made = nil
	d.serverEnds = nil
}
