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
	maxFolderCalls = 64   // at once; further callers wait
	maxSweep       = 1024 // names read in one sweep
)

// A fifoListener is the server's side of a channel folder. A seat can write anything there, so the folder is held
// open, every name is resolved against it, and no link is followed.
type fifoListener struct {
	dir           *os.File
	dirFD         int
	fifo          *os.File
	closing, done chan struct{}
}

func listenFIFO(folder string) (*fifoListener, error) {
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
	l := &fifoListener{dir: dir, dirFD: int(dir.Fd()), closing: make(chan struct{}), done: make(chan struct{})}
	if err := dir.Chmod(0o700); err != nil {
		dir.Close()
		return nil, err
	}
	l.fifo, err = l.openFIFO()
	if err != nil {
		dir.Close()
		return nil, err
	}
	return l, nil
}

// openFIFO replaces whatever has the listening FIFO's name. It opens for writing too, so that reading never meets an end.
func (l *fifoListener) openFIFO() (*os.File, error) {
	if err := unix.Unlinkat(l.dirFD, listenerName, 0); err != nil && !errors.Is(err, unix.ENOENT) {
		// A folder may hold anything: move it aside.
		_ = unix.Renameat(l.dirFD, listenerName, l.dirFD, "junk-"+newCallName())
	}
	if err := mkfifoIn(l.dir, listenerName); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: filepath.Join(l.dir.Name(), listenerName), Err: err}
	}
	return openFIFO(l.dirFD, listenerName, unix.O_RDWR)
}

// intact reports whether the folder and its FIFO are still the ones held open. It makes both private again.
func (l *fifoListener) intact() bool {
	return stillAt(l.dir.Name(), l.dir, 0o700) && stillAt(filepath.Join(l.dir.Name(), listenerName), l.fifo, 0o600)
}

func stillAt(path string, file *os.File, perm os.FileMode) bool {
	held, err := file.Stat()
	if err != nil {
		return false
	}
	if held.Mode().Perm() != perm {
		if err := file.Chmod(perm); err != nil {
			return false
		}
	}
	named, err := os.Lstat(path)
	return err == nil && os.SameFile(held, named) && (held.IsDir() || held.Sys().(*syscall.Stat_t).Nlink == 1)
}

// sweep removes the FIFOs of callers that died before they were let in.
func (l *fifoListener) sweep() {
	_, _ = l.dir.Seek(0, io.SeekStart)
	names, _ := l.dir.Readdirnames(maxSweep)
	for _, name := range names {
		if !isCallName(strings.TrimSuffix(name, filepath.Ext(name))) {
			continue
		}
		var stat unix.Stat_t
		err := unix.Fstatat(l.dirFD, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
		if err == nil && time.Since(time.Unix(stat.Mtim.Unix())) > absentWait {
			_ = unix.Unlinkat(l.dirFD, name, 0)
		}
	}
}

// accept lets callers in until the listener closes. answer must not block, and calls done when its call is over.
func (l *fifoListener) accept(answer func(w conn, done func())) {
	defer close(l.done)
	slots := make(chan struct{}, maxFolderCalls)
	readCallNames(l.fifo, func(name string) {
		select {
		case slots <- struct{}{}:
		case <-l.closing:
			return
		}
		w, err := l.openCall(name)
		if err == nil {
			answer(w, func() { <-slots })
		} else {
			<-slots
		}
		_ = unix.Unlinkat(l.dirFD, name+requestSuffix, 0)
		_ = unix.Unlinkat(l.dirFD, name+replySuffix, 0)
	})
}

// readCallNames passes on each line that is a call's name, and holds no more of any other than a small buffer.
func readCallNames(r io.Reader, found func(name string)) {
	lines := bufio.NewReaderSize(r, 1024)
	whole := true // false while the rest of an overlong line is read
	for {
		line, err := lines.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
		if name := string(line[:len(line)-1]); whole && isCallName(name) {
			found(name)
		}
		whole = err == nil
	}
}

func (l *fifoListener) openCall(name string) (conn, error) {
	in, err := openFIFO(l.dirFD, name+requestSuffix, unix.O_RDONLY)
	if err != nil {
		return conn{}, err
	}
	out, err := openFIFO(l.dirFD, name+replySuffix, unix.O_WRONLY)
	if err != nil {
		in.Close()
		return conn{}, err
	}
	return conn{in: in, out: out}, nil
}

func (l *fifoListener) close() {
	close(l.closing)
	l.fifo.Close()
	<-l.done
	l.dir.Close()
}
