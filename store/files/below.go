package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// IsFile reports whether path is a file or a link, with only real folders between top and it.
func IsFile(top, path string) bool {
	if BlockedBy(top, path) != "" {
		return false
	}
	info, err := os.Lstat(filepath.Join(top, path))
	if err != nil {
		return errors.Is(err, fs.ErrPermission) // git will report it; it must not pass for deleted
	}
	return info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0
}

// BlockedBy returns the outermost file or link that stands where path needs a folder, or "".
func BlockedBy(top, path string) (blocker string) {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(top, dir)); err == nil && !info.IsDir() {
			blocker = dir
		}
	}
	return blocker
}

// Copy copies a file with its permissions, or a link as a link.
func Copy(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	os.Remove(to)
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Chmod(info.Mode().Perm()), copied.Close())
}
