package worktree

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"maestro/runtime/slp"
)

// A swap changes the files below top by steps that can each be taken back.
type swap struct {
	top, temp string
	undo      []func() error
}

// swapIn deletes paths below top and moves others there from temp/new. If a step fails, it takes back the rest.
func swapIn(top, temp string, deleted, written []string) (err error) {
	w := swap{top: top, temp: temp}
	defer func() {
		if err != nil {
			for _, undo := range slices.Backward(w.undo) {
				if failed := undo(); failed != nil {
					err = fmt.Errorf("%s; and a file could not be put back: %w", err.Error(), failed)
				}
			}
		}
	}()
	for _, path := range deleted {
		if err := w.setAside(path); err != nil {
			return err
		}
		for dir := filepath.Dir(path); dir != "." && w.removeEmpty(dir); {
			dir = filepath.Dir(dir)
		}
	}
	for _, path := range written {
		if err := w.place(path); err != nil {
			return err
		}
	}
	return nil
}

func (w *swap) move(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		w.undo = append(w.undo, func() error { return os.Rename(to, from) })
	}
	return err
}

func (w *swap) aside() string { return filepath.Join(w.temp, "old-"+strconv.Itoa(len(w.undo))) }

func (w *swap) setAside(path string) error { return w.move(filepath.Join(w.top, path), w.aside()) }

// replace leaves no moment at which a kill would find the file missing, if the disk has hard links.
func (w *swap) replace(from, path string) error {
	to, aside := filepath.Join(w.top, path), w.aside()
	if unix.Linkat(unix.AT_FDCWD, to, unix.AT_FDCWD, aside, 0) != nil {
		if err := os.Rename(to, aside); err != nil {
			return err
		}
	}
	w.undo = append(w.undo, func() error { return os.Rename(aside, to) })
	return os.Rename(from, to)
}

func (w *swap) removeEmpty(dir string) bool {
	dir = filepath.Join(w.top, dir)
	info, err := os.Lstat(dir)
	if err != nil || unix.Rmdir(dir) != nil {
		return false
	}
	w.undo = append(w.undo, func() error { return os.Mkdir(dir, info.Mode().Perm()) })
	return true
}

// removeHollow removes a folder that holds only folders, which git does not see.
func (w *swap) removeHollow(dir string) bool {
	entries, _ := os.ReadDir(filepath.Join(w.top, dir))
	for _, entry := range entries {
		if !entry.IsDir() || !w.removeHollow(filepath.Join(dir, entry.Name())) {
			return false
		}
	}
	return w.removeEmpty(dir)
}

func (w *swap) place(path string) error {
	if err := w.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	from, to := filepath.Join(w.temp, "new", path), filepath.Join(w.top, path)
	fresh, err := os.Lstat(from)
	if err != nil {
		return err
	}
	switch old, err := os.Lstat(to); {
	case err != nil:
	case old.IsDir():
		if !w.removeHollow(path) {
			return inTheWay(path, "a folder", "a file")
		}
	default:
		if old.Mode().IsRegular() && fresh.Mode().IsRegular() {
			if err := os.Chmod(from, keptPermissions(old.Mode(), fresh.Mode())); err != nil {
				return err
			}
		}
		return w.replace(from, path)
	}
	return w.move(from, to)
}

// keptPermissions keeps a private file private. Git decides only whether it is executable.
func keptPermissions(old, fresh fs.FileMode) fs.FileMode {
	if old &= 0o666; fresh&0o100 != 0 {
		return old | old&0o444>>2
	}
	return old
}

func (w *swap) makeFolder(dir string) error {
	if dir == "." {
		return nil
	}
	if err := w.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	full := filepath.Join(w.top, dir)
	if info, err := os.Lstat(full); err == nil && info.IsDir() {
		return nil
	} else if err == nil {
		return inTheWay(dir, "a file or link", "a folder")
	}
	err := os.Mkdir(full, 0o777) // the project's own folder, so the user's umask decides
	if err == nil {
		w.undo = append(w.undo, func() error { return os.Remove(full) })
	}
	return err
}

func inTheWay(path, ours, theirs string) error {
	return slp.Errorf(slp.ApplyConflict, "nothing was changed: %q is %s in the project and %s in this return", path, ours, theirs).
		Hintf("move %s out of the way, and run the same command again", slp.ShellQuote(path))
}
