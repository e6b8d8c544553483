package channel

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxFolderCalls = 64   // at once; further knocks wait
	maxSweep       = 1024 // names read in one sweep
)

// A door is the server's side of a channel folder. A seat can write anything there, so the folder is held
// open, every name is resolved against it, and no link is followed.
type door struct {
	dir           *os.File
	dirFD         int
	fifo          *os.File
	closing, done chan struct{}
}

func openDoor(folder string) (*door, error) {
	if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
		os.Remove(folder)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.OpenFile(folder, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	d := &door{dir: dir, dirFD: int(dir.Fd()), closing: make(chan struct{}), done: make(chan struct{})}
	if err = dir.Chmod(0o700); err == nil {
		d.fifo, err = d.openFIFO()
	}
	if err != nil {
		dir.Close()
		return nil, err
	}
	return d, nil
}

// openFIFO replaces whatever has the door's name. It opens for writing too, so that reading never meets an end.
func (d *door) openFIFO() (*os.File, error) {
	if err := unix.Unlinkat(d.dirFD, doorName, 0); err != nil && !errors.Is(err, unix.ENOENT) {
		// A folder may hold anything: move it aside.
		_ = unix.Renameat(d.dirFD, doorName, d.dirFD, "junk-"+newCallName())
	}
	if err := mkfifoIn(d.dir, doorName); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: filepath.Join(d.dir.Name(), doorName), Err: err}
	}
	return openFIFO(d.dirFD, doorName, unix.O_RDWR)
}

// intact reports whether the folder and its door are still the ones held open. It makes both private again.
func (d *door) intact() bool {
	return heldAt(d.dir.Name(), d.dir, 0o700) && heldAt(filepath.Join(d.dir.Name(), doorName), d.fifo, 0o600)
}

func heldAt(path string, file *os.File, perm os.FileMode) bool {
	held, err := file.Stat()
	if err != nil || held.Mode().Perm() != perm && file.Chmod(perm) != nil {
		return false
	}
	named, err := os.Lstat(path)
	return err == nil && os.SameFile(held, named) && (held.IsDir() || held.Sys().(*syscall.Stat_t).Nlink == 1)
}

// sweep removes the FIFOs of callers that died before they were let in.
func (d *door) sweep() {
	_, _ = d.dir.Seek(0, io.SeekStart)
	names, _ := d.dir.Readdirnames(maxSweep)
	for _, name := range names {
		var stat unix.Stat_t
		if isCallName(strings.TrimSuffix(name, filepath.Ext(name))) &&
			unix.Fstatat(d.dirFD, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil &&
			time.Since(time.Unix(stat.Mtim.Unix())) > absence {
			_ = unix.Unlinkat(d.dirFD, name, 0)
		}
	}
}

// admit lets callers in until the door closes. answer must not block, and calls left when its call is over.
func (d *door) admit(answer func(w wire, left func())) {
	defer close(d.done)
	room := make(chan struct{}, maxFolderCalls)
	readKnocks(d.fifo, func(name string) {
		select {
		case room <- struct{}{}:
		case <-d.closing:
			return
		}
		if w, err := d.openCall(name); err == nil {
			answer(w, func() { <-room })
		} else {
			<-room
		}
		_ = unix.Unlinkat(d.dirFD, name+requestSuffix, 0)
		_ = unix.Unlinkat(d.dirFD, name+replySuffix, 0)
	})
}

// readKnocks passes on each line that is a call's name, and holds no more of any other than a small buffer.
func readKnocks(r io.Reader, knock func(name string)) {
	lines := bufio.NewReaderSize(r, 1024)
	for whole := true; ; {
		line, err := lines.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
		if name := string(line[:len(line)-1]); whole && isCallName(name) {
			knock(name)
		}
		whole = err == nil
	}
}

func (d *door) openCall(name string) (wire, error) {
	in, err := openFIFO(d.dirFD, name+requestSuffix, unix.O_RDONLY)
	if err != nil {
		return wire{}, err
	}
	out, err := openFIFO(d.dirFD, name+replySuffix, unix.O_WRONLY)
	if err != nil {
		in.Close()
		return wire{}, err
	}
	return wire{in: in, out: out}, nil
}

func (d *door) close() {
	close(d.closing)
	d.fifo.Close()
	<-d.done
	d.dir.Close()
}
