package worktree

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"maestro/store/files"
)

// This file picks the ignored files that a return names, since a seat may have meant to deliver them.

// seatsIgnored returns the capture's ignored files and folders that a seat has written, less caches.
func (s state) seatsIgnored(c *capture) []string {
	return slices.DeleteFunc(slices.Clone(c.ignored), func(path string) bool {
		return isMaestros(path) || inCache(c.Dir, path) || !s.seatWrote(c.Dir, path)
	})
}

// seatWrote reports whether an ignored file or folder holds anything but caches, and what include or the setup left there.
func (s state) seatWrote(top, path string) (wrote bool) {
	fromSetup := slices.Contains(s.SetupIgnored, path)
	_ = filepath.WalkDir(filepath.Join(top, path), func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() && isCache(name) {
			return fs.SkipDir
		}
		if d.IsDir() {
			return nil
		}
		info, err := d.Info()
		if err != nil || fromSetup && !info.ModTime().After(s.SetupEnded) {
			return nil //nolint:nilerr // a file that has gone holds no work
		}
		if stamp(info) != s.Included[strings.TrimPrefix(name, top+"/")] {
			wrote = true
			return fs.SkipAll
		}
		return nil
	})
	return wrote
}

// isCache reports whether a folder says of itself that a tool fills it. Neither git nor a file's time can tell
// that, since seats run such tools too. CACHEDIR.TAG is the standard way, and the two names are reserved for caches.
func isCache(dir string) bool {
	name := filepath.Base(dir)
	return name == ".cache" || name == "__pycache__" || files.Exists(filepath.Join(dir, "CACHEDIR.TAG"))
}

// inCache reports whether a path below top lies in such a folder.
func inCache(top, path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if isCache(filepath.Join(top, dir)) {
			return true
		}
	}
	return false
}
