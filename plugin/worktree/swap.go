package worktree

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"maestro/store/failpoint"
)

// A version is a file or link, byte for byte. The zero version is no file.
type version struct {
	Mode fs.FileMode `json:"mode"`
	Sum  string      `json:"sum"`
}

// A fileSwap replaces one version of a file with another.
type fileSwap struct {
	Path          string
	Before, After version
}

// storedSwapping has the path as bytes, since a JSON string holds only UTF-8.
type storedSwapping struct {
	Path   []byte  `json:"path"`
	Before version `json:"before,omitzero"`
	After  version `json:"after,omitzero"`
}

func (s fileSwap) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedSwapping{[]byte(s.Path), s.Before, s.After})
}

func (s *fileSwap) UnmarshalJSON(data []byte) error {
	var stored storedSwapping
	err := json.Unmarshal(data, &stored)
	*s = fileSwap{string(stored.Path), stored.Before, stored.After}
	return err
}

var errEdited = errors.New("keeps changing")

// swapAll deletes files below top, and moves others there from staging/new. It stops with errEdited at a
// file that is not what it was meant to replace, and leaves that one as it is.
func swapAll(top, staging string, files []fileSwap) error {
	for i, file := range files {
		if file.After.Sum != "" {
			continue
		}
		if err := remove(top, file, filepath.Join(staging, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	for _, file := range files {
		if file.After.Sum == "" {
			continue
		}
		if err := place(top, file, filepath.Join(staging, "new", file.Path)); err != nil {
			return err
		}
		failpoint.Hit("after merging a file")
	}
	return nil
}

func (s fileSwap) edited() error { return fmt.Errorf("%q %w", s.Path, errEdited) }

// holds reports whether the file at path is the version.
func holds(path string, want version) bool {
	got, err := readVersion(filepath.Dir(path), filepath.Base(path))
	return err == nil && got == want
}

// remove moves the file aside and looks at it there, where nobody else can replace it.
func remove(top string, file fileSwap, aside string) error {
	path := filepath.Join(top, file.Path)
	if file.Before.Sum == "" {
		return nil
	}
	if !isFile(top, file.Path) || !holds(path, file.Before) {
		return file.edited()
	}
	if err := os.Rename(path, aside); err != nil {
		return err
	}
	if !holds(aside, file.Before) {
		return errors.Join(file.edited(), os.Rename(aside, path))
	}
	for dir := filepath.Dir(path); dir != top && syscall.Rmdir(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

// place has the staged file and the old one change places in one step, and then looks at what came out.
func place(top string, file fileSwap, staged string) error {
	path := filepath.Join(top, file.Path)
	if blockedBy(top, file.Path) != "" {
		return file.edited()
	}
	if file.Before.Sum == "" {
		return create(file, staged, path)
	}
	if !holds(path, file.Before) {
		return file.edited()
	}
	if err := exchange(staged, path); err != nil {
		return err
	}
	if !holds(staged, file.Before) {
		return errors.Join(file.edited(), exchange(staged, path))
	}
	return nil
}

func create(file fileSwap, staged, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil { // the person's own folder, so their umask decides
		return err
	}
	removeHollow(path)
	err := renameNew(staged, path)
	if unsupported(err) {
		if _, err := os.Lstat(path); err == nil {
			return file.edited()
		}
		return os.Rename(staged, path)
	}
	if errors.Is(err, fs.ErrExist) {
		return file.edited()
	}
	return err
}

// removeHollow removes a folder that holds only folders, which git does not see.
func removeHollow(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		removeHollow(filepath.Join(dir, entry.Name()))
	}
	_ = syscall.Rmdir(dir)
}

// exchange has two files change places, in one step where the disk can.
func exchange(staged, path string) error {
	if err := renameSwap(staged, path); !unsupported(err) {
		return err
	}
	aside := staged + ".maestro-old"
	if err := os.Rename(path, aside); err != nil {
		return err
	}
	if err := os.Rename(staged, path); err != nil {
		return errors.Join(err, os.Rename(aside, path))
	}
	return os.Rename(aside, staged)
}

func unsupported(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL)
}

func readVersion(top, path string) (version, error) {
	if !isFile(top, path) {
		return version{}, nil
	}
	path = filepath.Join(top, path)
	info, err := os.Lstat(path)
	if err != nil {
		return version{}, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return version{fs.ModeSymlink, fmt.Sprintf("link %x", target)}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return version{}, err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return version{info.Mode().Perm(), fmt.Sprintf("%x", sum.Sum(nil))}, err
}

// copyFile copies a file with its permissions, or a link as a link.
func copyFile(from, to string) error {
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

// stamp changes when a file is written.
func stamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }
