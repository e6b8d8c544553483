package worktree

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"maestro/store/files"
)

const includeFile = ".worktreeinclude"

// included returns the folder's ignored files that match .worktreeinclude. scanned may be nil.
func (r *repo) included(scanned *capture) (paths []string, err error) {
	if !files.Exists(filepath.Join(r.top, includeFile)) && !files.Exists(filepath.Join(r.Path, includeFile)) {
		return nil, nil
	}
	if scanned == nil {
		scanned, err = r.scanFolder()
		if err != nil {
			return nil, err
		}
	}
	matches, err := scanned.List("ls-files", "-z", "--others", "--ignored", "--exclude-per-directory="+includeFile)
	return scanned.ignoredAmong(matches), err
}

// ignoreIncluded has a scan of a branch's worktree count the files that were included there as ignored.
// The person's checkout ignores them, but the branch's own rules need not, and they are often secrets.
func (r *repo) ignoreIncluded(c *capture) error {
	if r.Branch.Name == "" || r.Path == r.Project {
		return nil
	}
	s, err := r.OnBranch().tree.readState()
	if err != nil {
		return err
	}
	included := slices.Sorted(maps.Keys(s.Included))
	ignored := setOf(c.ignoredAmong(included))
	exposed := slices.DeleteFunc(included, func(path string) bool { return ignored[path] })
	if len(exposed) == 0 {
		return nil
	}
	// One that the branch has come to track is an ordinary file.
	tracked, err := c.List("ls-tree", "-z", "-r", "--name-only", "HEAD")
	if err != nil {
		return err
	}
	isTracked := setOf(tracked)
	exposed = slices.DeleteFunc(exposed, func(path string) bool { return isTracked[path] })
	isExposed := setOf(exposed)
	c.changed = slices.DeleteFunc(c.changed, func(path string) bool { return isExposed[path] })
	c.ignored = append(c.ignored, exposed...)
	return c.Feed(exposed, "update-index", "-z", "--force-remove", "--stdin")
}

// keepIncluded copies those files to the store, for the setups that will run once seats may have changed them.
func (r *repo) keepIncluded(scanned *capture) ([]string, error) {
	paths, err := r.included(scanned)
	for _, path := range paths {
		err = errors.Join(err, files.Copy(filepath.Join(r.top, path), r.store("included", path)))
	}
	return paths, err
}

// include copies those files of the source to the worktree. scanned may be nil.
func (w *loadedTree) include(source *repo, scanned *capture) error {
	paths, err := source.included(scanned)
	if err != nil {
		return err
	}
	return w.copyIncluded(source.top, paths)
}

// copyIncluded leaves a copy that the Peer has changed, and saves the state.
func (w *loadedTree) copyIncluded(from string, paths []string) error {
	if w.Included == nil {
		w.Included = map[string]string{}
	}
	for _, path := range w.Briefing.Loose { // no longer ignored
		delete(w.Included, path)
	}
	for _, path := range paths {
		to := filepath.Join(w.dir, path)
		if info, err := os.Lstat(to); err == nil && stamp(info) != w.Included[path] || files.BlockedBy(w.dir, path) != "" {
			continue
		}
		if err := files.Copy(filepath.Join(from, path), to); err != nil {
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
