package harness

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// maxSettingsFile is far above the size of any real settings file.
const maxSettingsFile = 16 << 20

// ConfigDir returns the folder that a variable names, or else the folder in the user's home.
func ConfigDir(getenv func(string) string, variable, inHome string) string {
	if dir := getenv(variable); dir != "" {
		return dir
	}
	if home := getenv("HOME"); home != "" {
		return filepath.Join(home, inHome)
	}
	return ""
}

var byteOrderMark = []byte("\uFEFF")

// ReadSettings returns a regular file of a sane size, with no byte order mark, or nothing.
// A project can hold anything under any name.
func ReadSettings(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsFile {
		return nil
	}
	content, _ := os.ReadFile(path)
	return bytes.TrimPrefix(content, byteOrderMark)
}

// Glob matches a pattern below dir, whose own name is not read as a pattern.
func Glob(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// WriteFile replaces a private file in one step.
func WriteFile(path string, content []byte) error {
	if err := files.Write(path, content, 0o600); err != nil {
		return fileError(err)
	}
	return nil
}

// RemoveFile removes a file, if it is there.
func RemoveFile(path string) error {
	err := os.Remove(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fileError(err)
	}
	return nil
}

func fileError(err error) error {
	return slp.Errorf(slp.InstallFailed, "%v", err).Hintf("check that you can write to that folder, and that its disk has room")
}
