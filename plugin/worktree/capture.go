package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"maestro/plugin/git"
	"maestro/store/files"
)

// A capture reads the files below a folder into an index of Maestro's.
type capture struct {
	git.Runner
	index string
	tree  string
	// changed are the paths that differ from the index. Nested repositories and ignored files are in no
	// snapshot, and their folders end in "/".
	changed, nested, ignored, submodules []string
	// moved are the submodules that a Peer has moved or removed in its own index.
	moved []string
	// hidden are the files that the person's index tells git not to look at.
	hidden []string
	given  given
}

// newCapture starts from a copy of an index, which knows the tracked files and spares reading the unchanged.
func (r *repo) newCapture(dir, index string) (*capture, error) {
	temp, err := os.MkdirTemp(r.temp, "")
	if err != nil {
		return nil, err
	}
	c := &capture{index: filepath.Join(temp, "index"), given: newGiven()}
	c.Runner = r.In(dir, c.index)
	if err := copyIndex(index, c.index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	_, err = readJSON(r.givenFile(dir), &c.given)
	return c, err
}

// copyIndex keeps the time, by which git knows which files may have changed in the second it was written.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() { // reading a named pipe would never end
		return fmt.Errorf("%s is not a file", from)
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to+".new", data, 0o600); err != nil {
		return err
	}
	if err := os.Chtimes(to+".new", info.ModTime(), info.ModTime()); err != nil {
		return err
	}
	return os.Rename(to+".new", to)
}

// scan finds what has changed. It is not "git add -A", which would run git in each nested
// repository, with whatever settings a seat has put there.
func (c *capture) scan() error {
	lines, err := c.List("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	c.changed = nil
	c.nested = nil
	c.ignored = nil
	var untracked []string
	for _, line := range lines {
		state := line[1] // of the file, against the index
		path := line[3:]
		switch {
		case state == '!':
			c.ignored = append(c.ignored, path)
		case strings.HasSuffix(path, "/"):
			c.nested = append(c.nested, path)
		case state == '?':
			untracked = append(untracked, path)
		case state != ' ':
			c.changed = append(c.changed, path)
		}
	}
	c.changed = append(c.changed, slices.DeleteFunc(untracked, c.isFromSetup)...)
	return err
}

// scanFolder scans the team's folder.
func (r *repo) scanFolder() (*capture, error) {
	c, err := r.scanWith(r.top, filepath.Join(r.gitDir, "index"))
	if err != nil {
		return nil, err
	}
	return c, r.ignoreIncluded(c)
}

// scanWith scans a folder, and reads what its index says of submodules and hidden files.
func (r *repo) scanWith(dir, index string) (*capture, error) {
	c, err := r.newCapture(dir, index)
	if err != nil {
		return nil, err
	}
	var scanErr error
	var scan sync.WaitGroup
	scan.Go(func() { scanErr = c.scan() })
	lines, err := c.List("ls-files", "-z", "-v", "--stage")
	scan.Wait()
	for _, line := range lines {
		_, path, _ := strings.Cut(line, "\t")
		assumedUnchanged := line[0] == 'h'
		skipped := line[0] == 'S' || line[0] == 's'
		switch {
		case strings.HasPrefix(line[2:], git.SubmoduleMode):
			c.submodules = append(c.submodules, path)
		case assumedUnchanged, skipped && files.IsFile(dir, path): // a file outside a sparse checkout is not deleted
			c.hidden = append(c.hidden, path)
		}
	}
	return c, errors.Join(scanErr, err)
}

// captureFolder takes a snapshot of the team's folder. It reads the files that also names even if they are ignored.
func (r *repo) captureFolder(also ...string) (*capture, error) {
	c, err := r.scanFolder()
	if err != nil {
		return nil, err
	}
	return c, c.record(slices.Concat(c.changed, c.hidden, c.ignoredAmong(also)))
}

// ignoredAmong returns those of the paths that are ignored files.
func (c *capture) ignoredAmong(paths []string) []string {
	ignored := setOf(c.ignored)
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !listed(ignored, path) || !files.IsFile(c.Dir, path)
	})
}

// listed reports whether the set has the path, or a folder above it with a "/" at its end.
func listed(set map[string]bool, path string) bool {
	found := set[path]
	for dir := filepath.Dir(path); dir != "." && !found; dir = filepath.Dir(dir) {
		found = set[dir+"/"]
	}
	return found
}

// record reads the paths into the index, and writes that as a tree.
func (c *capture) record(paths []string) (err error) {
	drop := slices.Clone(c.hidden)
	var add []string
	for _, path := range paths {
		if files.IsFile(c.Dir, path) {
			add = append(add, path)
		} else {
			drop = append(drop, path)
		}
	}
	if err := c.Feed(drop, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return err
	}
	if err := c.Feed(add, "update-index", "-z", "--add", "--remove", "--replace", "--stdin"); err != nil {
		return err
	}
	c.tree, err = c.Run("write-tree")
	return err
}

func setOf(list []string) map[string]bool {
	set := make(map[string]bool, len(list))
	for _, member := range list {
		set[member] = true
	}
	return set
}
