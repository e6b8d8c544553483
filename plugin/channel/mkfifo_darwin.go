package channel

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// mkfifoIn does without mkfifoat, which older macOS lacks. The folder's path could be swapped for
// a link at any moment, so the FIFO is made beside the folder and moved in.
func mkfifoIn(dir *os.File, name string) error {
	beside := filepath.Join(filepath.Dir(dir.Name()), "."+newCallName())
	if err := unix.Mkfifo(beside, 0o600); err != nil {
		return err
	}
	defer os.Remove(beside)
	return unix.Renameat(unix.AT_FDCWD, beside, int(dir.Fd()), name)
}
