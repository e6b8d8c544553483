package install

import (
	"bytes"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// holds reports whether a file has exactly this content.
func holds(path string, content []byte) bool {
	present, err := os.ReadFile(path)
	return err == nil && bytes.Equal(present, content)
}

// write gives a file its content and mode, and leaves alone one that has them.
func write(path string, content []byte, mode os.FileMode) error {
	info, err := os.Stat(path)
	if err == nil && info.Mode() == mode && holds(path, content) {
		return nil
	}
	return fileError(files.Write(path, content, mode))
}

// resolves is files.Exists, but false for a link to nothing.
func resolves(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// fileError adds a code and a hint to an error, if there is one.
func fileError(err error) error {
	if err == nil {
		return nil
	}
	return slp.Errorf(slp.InstallFailed, "%v", err).Hintf("check that this is a folder of yours with room on its disk, then run the command again")
}

// canWrite reports whether a file could be made at path, with any folders that it lacks.
func canWrite(path string) bool {
	folder := filepath.Dir(path)
	for !files.Exists(folder) {
		folder = filepath.Dir(folder)
	}
	return unix.Access(folder+"/.", unix.W_OK) == nil
}
