package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"maestro/runtime/slp"
)

// probeSize is more than any one write needs.
const probeSize = 1 << 20

// CheckDisk reports a disk that cannot take the team's next write. It finds out by writing, which
// also meets a quota, a limit on files and a disk that has turned read-only.
func (t *Team) CheckDisk() error {
	g := t.View()
	for _, path := range []string{g.StorePath, t.hub.file.path} {
		// A write makes the store's log longer.
		size := int64(probeSize)
		if log, err := os.Stat(path + "-wal"); err == nil {
			size += log.Size()
		}
		if err := probe(filepath.Dir(path), size); err != nil {
			return err
		}
	}
	return probe(g.Worktrees, probeSize)
}

// probe writes the last probeSize bytes of a file of the given size.
func probe(folder string, size int64) error {
	file, err := os.CreateTemp(folder, ".room")
	if errors.Is(err, fs.ErrNotExist) {
		return nil // a store that has gone is a fault of its own
	}
	if err == nil {
		_ = os.Remove(file.Name())
		_, err = file.WriteAt(make([]byte, probeSize), size-probeSize)
		err = errors.Join(err, file.Close())
	}
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return slp.Errorf(slp.StoreFailed, "the disk that holds %s is full, or cannot be written: %v", folder, err).
		Hintf("make room on it, and the team goes on by itself")
}
