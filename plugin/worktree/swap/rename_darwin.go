package swap

import "golang.org/x/sys/unix"

func renameSwap(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_SWAP) }

func renameNew(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
