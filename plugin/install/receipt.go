package install

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"maestro/packs"
	"maestro/profiles"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// A receipt tells what installs have added to a home from what was there, or is the user's.
type receipt struct {
	path    string
	Added   []string          `json:"added"`   // files and folders that were not there before
	Seeded  map[string]string `json:"seeded"`  // the digest of each editable file, as it was written
	Renders []profiles.Dirs   `json:"renders"` // the environment may name others by the time of an uninstall
}

// receipt returns the room's receipt, or an empty one and false.
func (h Host) receipt() (*receipt, bool) {
	r := &receipt{path: filepath.Join(h.Room.Private(), "installed.json"), Seeded: map[string]string{}}
	b, err := os.ReadFile(r.path)
	_ = json.Unmarshal(b, r) // a damaged receipt only makes uninstall keep more
	return r, err == nil || files.Exists(h.Room.Launcher())
}

func (r *receipt) save() error {
	b, _ := json.MarshalIndent(r, "", "  ")
	return write(r.path, b, 0o600)
}

// expect notes which of the paths, and of the folders above them, do not exist yet.
func (r *receipt) expect(paths ...string) {
	for _, path := range append(paths, r.path) {
		for ; !files.Exists(path) && !slices.Contains(r.Added, path); path = filepath.Dir(path) {
			r.Added = append(r.Added, path)
		}
	}
	slices.Sort(r.Added)
}

func (r *receipt) rendersInto(dirs profiles.Dirs) {
	if !slices.ContainsFunc(r.Renders, func(known profiles.Dirs) bool { return maps.Equal(known, dirs) }) {
		r.Renders = append(r.Renders, dirs)
	}
}

// edited reports whether a seeded file holds anything but what this or an earlier version ships.
func (r *receipt) edited(path string, shipped []byte) bool {
	b, _ := os.ReadFile(path)
	return files.Exists(path) && !bytes.Equal(b, shipped) && packs.Digest(b) != r.Seeded[path]
}

// sweep removes what was added and now holds nothing, the deepest first.
func (r *receipt) sweep() {
	for _, path := range slices.Backward(r.Added) {
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			_ = os.Remove(path)
		}
	}
}

func holds(path string, content []byte) bool {
	b, err := os.ReadFile(path)
	return err == nil && bytes.Equal(b, content)
}

// write gives a file its content and mode, and leaves alone one that has them.
func write(path string, content []byte, mode os.FileMode) error {
	if info, err := os.Stat(path); err == nil && info.Mode() == mode && holds(path, content) {
		return nil
	}
	return fileError(files.Write(path, content, mode))
}

func fileError(err error) error {
	if err == nil {
		return nil
	}
	return slp.Errorf(slp.InstallFailed, "%v", err).Hintf("check that this is a folder of yours with room on its disk, then run the command again")
}
