package worktree

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A record is a line of ls-files -v --stage.
type record struct {
	tag byte
	entry
	path string
}

func parseRecord(line string) record {
	if line[0] == '?' {
		return record{tag: '?', path: line[2:]}
	}
	meta, path, _ := strings.Cut(line[2:], "\t")
	mode, rest, _ := strings.Cut(meta, " ")
	id, _, _ := strings.Cut(rest, " ")
	return record{line[0], entry{mode, id}, path}
}

// hidden reports whether the index tells git not to look at the file: skip-worktree or assume-unchanged.
func (r record) hidden() bool { return r.tag == 'S' || r.tag >= 'a' }

// capture records the working tree as a tree object.
// It also returns the nested repositories and filled submodules, whose files the tree leaves out.
func (s scratch) capture() (tree string, nested []string, err error) {
	// Each of these looks at every file, so they run side by side.
	var others []string
	var othersErr error
	var walk sync.WaitGroup
	walk.Go(func() { others, othersErr = s.list("ls-files", "-z", "-v", "--others", "--exclude-standard") })
	tracked, err := s.list("ls-files", "-z", "-v", "--stage", "--modified")
	if walk.Wait(); err != nil || othersErr != nil {
		return "", nil, cmp.Or(err, othersErr)
	}
	var drop, add []string
	for _, line := range slices.Concat(others, tracked) {
		r := parseRecord(line)
		if r.tag == 'H' && r.mode != submoduleMode {
			continue
		}
		file := isFile(s.dir, r.path)
		switch {
		case strings.HasSuffix(r.path, "/"):
			nested = append(nested, strings.TrimSuffix(r.path, "/"))
		case r.mode == submoduleMode && !file && r.tag != 'M':
			if inside, _ := os.ReadDir(filepath.Join(s.dir, r.path)); len(inside) > 0 {
				nested = append(nested, r.path)
			}
		case !file && (r.tag == 'S' || r.tag == 's'): // outside a sparse checkout, not deleted
		case !file || r.hidden():
			drop = append(drop, r.path)
		}
		if file {
			add = append(add, r.path)
		}
	}
	if err := s.stage(drop, add); err != nil {
		return "", nil, err
	}
	tree, err = s.run("write-tree")
	return tree, slices.Compact(nested), err
}

// stage drops paths from the index, then reads files into it.
func (s scratch) stage(drop, add []string) error {
	if err := s.feed(drop, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
		return err
	}
	return s.feed(add, "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
}

// isFile reports whether path is a file or a link, with only real folders between top and it.
func isFile(top, path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(top, dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	info, err := os.Lstat(filepath.Join(top, path))
	if err != nil {
		return errors.Is(err, fs.ErrPermission) // git will report it; it must not pass for deleted
	}
	return info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0
}
