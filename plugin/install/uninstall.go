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
	health, err := h.Health(false)
	if err != nil {
		return nil, err
	}
	if len(health.Running) > 0 {
		return nil, slp.Errorf(slp.TeamRunning, "still running: %s", strings.Join(health.Running, ", ")).
			Hintf("in %s, run: maestro team stop %s (with --emergency --reason \"<why>\" if work is unfinished)", h.Room, health.Running[0])
	}
	if teams, _ := os.ReadDir(h.Room.Run()); len(teams) > 0 && len(health.Faults) > 0 {
		return nil, health.Faults[0] // a store that cannot be read may hide a running team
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

// unwire removes the receipt last, so that after a fault the same command goes on from there.
func (h Host) unwire(r *receipt) ([]Check, error) {
	renders, err := removeRenders(r)
	for _, path := range h.guides() {
		err = cmp.Or(err, setGuide(path, ""))
	}
	gone := slices.AppendSeq([]string{h.Room.Binary(), h.Room.Socket(), h.Room.Lock(), h.Room.Channel(), h.Room.Run()}, maps.Keys(h.wiring()))
	linkFolders, _ := profiles.HubLinkFiles(h.Room) // a harness may have added files of its own
	gone = slices.Concat(gone, linkFolders, []string{h.Room.HubLinks()})
	for path, content := range h.seeds() {
		if !r.edited(path, content) {
			gone = append(gone, path)
		}
	}
	private, _ := os.ReadDir(h.Room.Private())
	for _, entry := range private {
		if path := filepath.Join(h.Room.Private(), entry.Name()); strings.HasPrefix(path, h.Room.Log()) {
			gone = append(gone, path)
		}
	}
	installed, _ := os.Readlink(h.Room.Binary())
	binary := passed("Binary", "none was installed")
	if installed != "" && !slices.Contains(r.Added, installed) {
		binary = Check{"Binary", true, "kept " + installed + ", which maestro install did not put there", "to remove it too: rm " + slp.ShellQuote(installed)}
	}
	if copied := userBinary(); slices.Contains(r.Added, copied) && files.Exists(copied) && !foreign(copied) {
		gone = append(gone, copied)
		if installed == copied {
			binary = passed("Binary", "removed %s, which install had copied there", copied)
		}
	}
	for _, path := range append(gone, r.path) {
		if err == nil && files.Exists(path) {
			err = fileError(os.RemoveAll(path))
		}
	}
	dropRegistry(r)
	r.sweep()
	if err != nil {
		return nil, err
	}
	room := passed("Hub room", "removed %s", h.Room)
	if files.Exists(string(h.Room)) {
		room = passed("Hub room", "kept the records and your own files in %s", h.Room)
	}
	return []Check{passed("Renders", "removed %d files", renders), room, binary}, nil
}

func removeRenders(r *receipt) (count int, err error) {
	r.rendersInto(profiles.DirsFrom(os.Getenv))
	for _, dirs := range r.Renders {
		paths, fault := profiles.RemoveRenders(dirs)
		count, err = count+len(paths), cmp.Or(err, fault)
	}
	return count, err
}
