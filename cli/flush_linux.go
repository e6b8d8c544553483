package cli

import "golang.org/x/sys/unix"

// flushInput throws away what has been typed at the terminal and not yet read.
func flushInput() { _ = unix.IoctlSetInt(0, unix.TCFLSH, unix.TCIFLUSH) }
