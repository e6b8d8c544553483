// Package swap replaces files in a folder that somebody may be editing, and loses no edit. It looks at
// each old file after moving it aside, and puts back one that is not the version it was told to replace.
package swap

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
	"maestro/store/files"
)

// A Version is a file or link, byte for byte. The zero version is no file.
type Version struct {
	Mode fs.FileMode `json:"mode"`
	Sum  string      `json:"sum"`
}

// A File replaces one version of a file with another.
type File struct {
	Path          string
	Before, After Version
}

// storedFile has the path as bytes, since a JSON string holds only UTF-8.
type storedFile struct {
	Path   []byte  `json:"path"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`
}

func (f File) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedFile{[]byte(f.Path), f.Before, f.After})
}

func (f *File) UnmarshalJSON(data []byte) error {
	var stored storedFile
	err := json.Unmarshal(data, &stored)
	*f = File{string(stored.Path), stored.Before, stored.After}
	return err
}

// ErrEdited is for a file that somebody has changed since it was read.
var ErrEdited = errors.New("keeps changing")

// All deletes files below top, and moves others there from staging/new. It stops with ErrEdited at a
// file that is not what it was meant to replace, and leaves that one as it is.
func All(top, staging string, swaps []File) error {
	for i, file := range swaps {
		if file.After.Sum != "" {
			continue
		}
		if err := remove(top, file, filepath.Join(staging, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	for _, file := range swaps {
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

func (f File) edited() error { return fmt.Errorf("%q %w", f.Path, ErrEdited) }

// holds reports whether the file at path is the version.
func holds(path string, want Version) bool {
	got, err := Read(filepath.Dir(path), filepath.Base(path))
	return err == nil && got == want
}

// remove moves the file aside and looks at it there, where nobody else can replace it.
func remove(top string, file File, aside string) error {
	path := filepath.Join(top, file.Path)
	if file.Before.Sum == "" {
		return nil
	}
	if !files.IsFile(top, file.Path) || !holds(path, file.Before) {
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
func place(top string, file File, staged string) error {
	path := filepath.Join(top, file.Path)
	if files.BlockedBy(top, file.Path) != "" {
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

func create(file File, staged, path string) error {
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

// Read returns the version of a file below top.
func Read(top, path string) (Version, error) {
	if !files.IsFile(top, path) {
		return Version{}, nil
	}
	path = filepath.Join(top, path)
	info, err := os.Lstat(path)
	if err != nil {
		return Version{}, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(path)
		return Version{fs.ModeSymlink, fmt.Sprintf("link %x", target)}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return Version{}, err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return Version{info.Mode().Perm(), fmt.Sprintf("%x", sum.Sum(nil))}, err
}
