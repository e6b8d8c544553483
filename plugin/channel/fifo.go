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
// called door. The server opens both and removes their names.
const (
	doorName      = "door"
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
	if unix.Fstat(fd, &opened) != nil || !sameFile(&named, &opened) {
		unix.Close(fd)
		return fail(errNotFIFO)
	}
	// Unlike os.OpenFile, this gives a FIFO deadlines on macOS too.
	return os.NewFile(uintptr(fd), name), nil
}

func sameFile(a, b *unix.Stat_t) bool { return a.Dev == b.Dev && a.Ino == b.Ino && a.Mode == b.Mode }

// A visit is the caller's side of the handshake.
type visit struct {
	folder string
	made   []string // FIFOs that the server has not taken
	// standIns hold the server's ends until it comes, so that the caller can write ahead and reads no early end.
	standIns []*os.File
}

func (v *visit) knock() (wire, error) {
	door, err := openFIFO(unix.AT_FDCWD, filepath.Join(v.folder, doorName), unix.O_WRONLY)
	if errors.Is(err, unix.ENXIO) {
		return wire{}, errors.New("nobody listens")
	} else if err != nil {
		return wire{}, err
	}
	defer door.Close()
	name := newCallName()
	in, err := v.makeFIFO(name+replySuffix, unix.O_RDONLY)
	if err != nil {
		return wire{}, err
	}
	out, err := v.makeFIFO(name+requestSuffix, unix.O_WRONLY)
	if err != nil {
		in.Close()
		return wire{}, err
	}
	w := wire{in: in, out: out}
	// A write this short is atomic. Its first line break ends any junk before it.
	knocker := wire{out: door, idle: func(time.Duration, bool) error { return errSilent }}
	if _, err = knocker.Write([]byte("\n" + name + "\n")); err != nil {
		w.close()
	}
	return w, err
}

func (v *visit) makeFIFO(name string, access int) (*os.File, error) {
	path := filepath.Join(v.folder, name)
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	v.made = append(v.made, path)
	standIn, err := openFIFO(unix.AT_FDCWD, path, unix.O_RDWR)
	if err != nil {
		return nil, err
	}
	v.standIns = append(v.standIns, standIn)
	return openFIFO(unix.AT_FDCWD, path, access)
}

// admitted lets go of the server's ends, so that its death shows at once.
func (v *visit) admitted() {
	v.made = nil
	v.leave()
}

func (v *visit) leave() {
	for _, path := range v.made {
		os.Remove(path)
	}
	for _, standIn := range v.standIns {
		standIn.Close()
	}
	v.made, v.standIns = nil, nil
}
