package daemon

import (
	"os"

	"golang.org/x/sys/unix"
)

const logLimit = 1 << 20

// rotateLog moves a full log to path.old, and points log at a new file. log is the process's
// standard error, to which the runtime writes a panic too.
func rotateLog(log *os.File, path string) error {
	info, err := log.Stat()
	if err != nil || info.Size() <= logLimit {
		return err
	}
	if err := os.Rename(path, path+".old"); err != nil && !os.IsNotExist(err) {
		return err
	}
	fresh, err := openLog(path)
	if err != nil {
		return err
	}
	defer fresh.Close()
	return unix.Dup2(int(fresh.Fd()), int(log.Fd()))
}

func openLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
}
