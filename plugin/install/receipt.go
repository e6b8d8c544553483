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
	content, err := os.ReadFile(r.path)
	_ = json.Unmarshal(content, r) // a damaged receipt only makes uninstall keep more
	return r, err == nil || files.Exists(h.Room.Launcher())
}

func (r *receipt) save() error {
	content, _ := json.MarshalIndent(r, "", "  ")
	return write(r.path, content, 0o600)
}

// noteMissing records which of the paths, and of the folders above them, install is about to add.
func (r *receipt) noteMissing(paths []string) {
	for _, path := range append(paths, r.path) {
		for !files.Exists(path) && !slices.Contains(r.Added, path) {
			r.Added = append(r.Added, path)
			path = filepath.Dir(path)
		}
	}
	slices.Sort(r.Added)
}

// noteRenders records config folders that hold renders.
func (r *receipt) noteRenders(dirs profiles.Dirs) {
	if !slices.ContainsFunc(r.Renders, func(known profiles.Dirs) bool { return maps.Equal(known, dirs) }) {
		r.Renders = append(r.Renders, dirs)
	}
}

// edited reports whether a seeded file holds anything but what this or an earlier version ships.
func (r *receipt) edited(path string, shipped []byte) bool {
	content, _ := os.ReadFile(path)
	return files.Exists(path) && !bytes.Equal(content, shipped) && packs.Digest(content) != r.Seeded[path]
}

// seed writes a file that the user may edit, unless they have. The digest is recorded only after
// the write, or an older version's file would pass for an edit from then on.
func (r *receipt) seed(path string, shipped []byte) error {
	if r.edited(path, shipped) {
		return nil
	}
	if err := write(path, shipped, 0o600); err != nil {
		return err
	}
	r.Seeded[path] = packs.Digest(shipped)
	return nil
}

// removeEmptyFolders removes the folders that were added and now hold nothing, the deepest first.
func (r *receipt) removeEmptyFolders() {
	for _, path := range slices.Backward(r.Added) {
		info, err := os.Lstat(path)
		if err == nil && info.IsDir() {
			_ = os.Remove(path)
		}
	}
}
