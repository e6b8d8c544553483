package channel

import (
	"os"

	"golang.org/x/sys/unix"
)

func mkfifoIn(dir *os.File, name string) error { return unix.Mkfifoat(int(dir.Fd()), name, 0o600) }
