// Package files holds the few things that several packages need of plain files.
package files

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// MaxSocketPath is what a socket address holds on macOS, the tighter target.
const MaxSocketPath = 103

// Exists reports whether anything has the name, a link to nothing included.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Same reports whether two paths name one file. It asks the disk, which knows of links and of letter case.
func Same(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// Real returns a path with its links resolved, or as it is if it leads nowhere.
func Real(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
}

// Within reports whether an absolute path is a folder, or lies below it, however each is spelled.
func Within(path, folder string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if Same(path, folder) {
			return true
		}
	}
	return false
}

// Write replaces a file, as Replace does.
func Write(path string, content []byte, mode os.FileMode) error {
	return Replace(path, func(temp string) error {
		file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		defer file.Close()
		if _, err := file.Write(content); err != nil {
			return err
		}
		// The umask has had its say in the mode so far.
		if err := file.Chmod(mode); err != nil {
			return err
		}
		return file.Close()
	})
}

// Replace puts what create makes at path in one step, so that nobody meets half of it, and never
// through a link that stands there. Missing folders are made, and are private.
func Replace(path string, create func(temp string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(path), ".maestro-"+rand.Text())
	defer os.Remove(temp)
	if err := create(temp); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
