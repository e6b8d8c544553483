package worktree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/store/files"
)

const includeFile = ".worktreeinclude"

// listsIncludes reports whether the folder has a .worktreeinclude.
func (r *repo) listsIncludes() bool {
	return files.Exists(filepath.Join(r.top, includeFile)) || files.Exists(filepath.Join(r.Path, includeFile))
}

// includeFrom is include for a folder that has not been scanned.
func (w *loadedTree) includeFrom(source *repo) error {
	if !source.listsIncludes() {
		return w.copyIncluded(&capture{}, false)
	}
	c, err := source.scanFolder()
	if err != nil {
		return err
	}
	return w.copyIncluded(c, true)
}

// include copies the team's ignored files that match .worktreeinclude, and saves the state.
// A copy that the Peer has changed stays.
func (w *loadedTree) include(team *capture) error {
	return w.copyIncluded(team, w.repo.listsIncludes())
}

func (w *loadedTree) copyIncluded(team *capture, listed bool) error {
	var matches []string
	if listed {
		var err error
		matches, err = team.list("ls-files", "-z", "--others", "--ignored", "--exclude-per-directory="+includeFile)
		if err != nil {
			return err
		}
	}
	if w.Included == nil {
		w.Included = map[string]string{}
	}
	for _, path := range w.Briefing.Loose { // no longer ignored
		delete(w.Included, path)
	}
	for _, path := range team.ignoredAmong(matches) {
		to := filepath.Join(w.dir, path)
		if info, err := os.Lstat(to); err == nil && stamp(info) != w.Included[path] || blockedBy(w.dir, path) != "" {
			continue
		}
		if err := copyFile(filepath.Join(team.dir, path), to); err != nil {
			return err
		}
		info, err := os.Lstat(to)
		if err != nil {
			return err
		}
		w.Included[path] = stamp(info)
	}
	w.Briefing.Missing = slices.DeleteFunc(w.Briefing.Missing, func(path string) bool {
		return !slices.Contains(w.Submodules, path) && files.Exists(filepath.Join(w.dir, path))
	})
	return w.save()
}

// seatsIgnored returns the capture's ignored files and folders that a seat has written.
func (s state) seatsIgnored(c *capture) []string {
	return slices.DeleteFunc(slices.Clone(c.ignored), func(path string) bool { return isMaestros(path) || !s.seatWrote(c.dir, path) })
}

// seatWrote reports whether an ignored file or folder holds anything but what include or the setup left there.
func (s state) seatWrote(top, path string) (wrote bool) {
	fromSetup := slices.Contains(s.SetupIgnored, path)
	_ = filepath.WalkDir(filepath.Join(top, path), func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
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
