package install

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/profiles"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// Uninstall removes the wiring, and keeps every record and all that the user has edited.
func (h Host) Uninstall() ([]Check, error) {
	r, installed := h.receipt()
	if !installed {
		return []Check{passed("Hub room", "nothing is installed in %s", h.Room)}, nil
	}
	if err := h.requireNoTeams(); err != nil {
		return nil, err
	}
	// The link and the launcher go first, or a hook or a board could start the plugin process again.
	unlinked, err := h.unlink()
	if err != nil {
		return nil, err
	}
	_ = os.Remove(h.Room.Launcher())
	if err := h.Quit(); err != nil {
		return []Check{unlinked}, err
	}
	checks, err := h.unwire(r)
	return append([]Check{unlinked, passed("Plugin process", "ended")}, checks...), err
}

func (h Host) requireNoTeams() error {
	health, err := h.Health(false)
	if err != nil {
		return err
	}
	if len(health.Running) > 0 {
		return slp.Errorf(slp.TeamRunning, "still running: %s", strings.Join(health.Running, ", ")).
			Hintf("maestro --hub team stop %s (with --emergency --reason \"<why>\" if work is unfinished)", health.Running[0])
	}
	// A store that cannot be read may hide a running team.
	teamFolders, _ := os.ReadDir(h.Room.Run())
	if len(teamFolders) > 0 && len(health.Faults) > 0 {
		return health.Faults[0]
	}
	return nil
}

// unwire removes the receipt last, so that after a fault the same command goes on from there.
func (h Host) unwire(r *receipt) ([]Check, error) {
	installed, _ := os.Readlink(h.Room.Binary())
	copied := userBinary()
	ownsCopy := slices.Contains(r.Added, copied) && files.Exists(copied) && !isOtherProgram(copied)

	// A fault here must not skip the tidying below, which undoes a failed first install.
	renders, rendersErr := removeRenders(r)
	guidesErr := h.removeGuides()
	err := cmp.Or(rendersErr, guidesErr)
	if err == nil {
		paths := h.ownFiles(r)
		if ownsCopy {
			paths = append(paths, copied)
		}
		err = removeAll(append(paths, r.path))
	}
	dropRegistry(r)
	r.removeEmptyFolders()
	if err != nil {
		return nil, err
	}

	room := passed("Hub room", "removed %s", h.Room)
	if files.Exists(string(h.Room)) {
		room = passed("Hub room", "kept the records and your own files in %s", h.Room)
	}
	binary := passed("Binary", "none was installed")
	switch {
	case ownsCopy && installed == copied:
		binary = passed("Binary", "removed %s, which install had copied there", copied)
	case installed != "" && !slices.Contains(r.Added, installed):
		binary = passed("Binary", "kept %s, which maestro install did not put there", installed)
		binary.Fix = "to remove it too: rm " + slp.ShellQuote(installed)
	}
	return []Check{passed("Renders", "removed %d files", renders), room, binary}, nil
}

// ownFiles returns what install and the plugin process have put in the room, less the records and
// what the user has edited.
func (h Host) ownFiles(r *receipt) []string {
	paths := []string{h.Room.Binary(), h.Room.Socket(), h.Room.Lock(), h.Room.Channel(), h.Room.Run(), h.Room.HubLinks(), h.Room.Outbox(), h.Room.Pastes()}
	paths = append(paths, filepath.Join(h.Room.Private(), "channel")) // the Hub's, in 0.1.0
	paths = slices.AppendSeq(paths, maps.Keys(h.wiring()))
	// A harness may have left PATH, or have added files of its own.
	linkFolders, linkFiles := profiles.HubLinkFiles(h.Room, profiles.HarnessNames())
	paths = slices.AppendSeq(paths, maps.Keys(linkFiles))
	paths = append(paths, linkFolders...)
	for path, content := range h.seeds() {
		if !r.edited(path, content) {
			paths = append(paths, path)
		}
	}
	entries, _ := os.ReadDir(h.Room.Private())
	for _, entry := range entries {
		path := filepath.Join(h.Room.Private(), entry.Name())
		if strings.HasPrefix(path, h.Room.Log()) { // the log, and older logs
			paths = append(paths, path)
		}
	}
	return paths
}

func removeAll(paths []string) error {
	for _, path := range paths {
		if !files.Exists(path) {
			continue
		}
		if err := os.RemoveAll(path); err != nil {
			return fileError(err)
		}
	}
	return nil
}

func (h Host) removeGuides() error {
	for _, path := range h.guides() {
		if err := setGuide(path, ""); err != nil {
			return err
		}
	}
	return nil
}

// removeRenders empties every config folder that an install has rendered into, and today's too.
func removeRenders(r *receipt) (count int, err error) {
	r.noteRenders(profiles.DirsFrom(os.Getenv))
	for _, dirs := range r.Renders {
		removed, err := profiles.RemoveRenders(dirs)
		if err != nil {
			return count, err
		}
		count += len(removed)
	}
	return count, nil
}
