package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/store/files"
)

// adminDir is git's own record of the worktree. Its name follows from Dir, so the .git file is never believed.
func (t Tree) adminDir() string {
	sum := sha256.Sum256([]byte(filepath.Clean(t.Dir)))
	return filepath.Join(t.CommonDir, "worktrees", fmt.Sprintf("maestro-%x", sum[:6]))
}

func (t Tree) admin(name string) string { return filepath.Join(t.adminDir(), name) }

// markName is git's lock on a worktree. It stands while the folder is being filled or erased.
const (
	markName = "locked"
	markText = "Maestro is changing this worktree\n"
)

func (t Tree) mark() error {
	return files.Write(t.admin(markName), []byte(markText), 0o600)
}

func (t Tree) marked() bool {
	text, _ := os.ReadFile(t.admin(markName))
	return string(text) == markText
}

// occupied reports whether the folder may hold anything.
func (t Tree) occupied() bool {
	entries, err := os.ReadDir(t.Dir)
	return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

// whole reports whether the folder holds the Peer's work, rather than nothing or what an interruption left.
func (t Tree) whole(h history) bool { return h.tip != "" && t.occupied() && !t.marked() }

func (t Tree) holdsRepository(dir string) bool {
	info, err := os.Lstat(filepath.Join(t.Dir, dir, ".git"))
	return err == nil && (dir != "." || info.IsDir())
}

// link makes the folder a linked worktree, or mends one. It writes the files that gitrepository-layout(5)
// describes, since "git worktree add" takes no folder with files in it and fails beside another add.
func (t Tree) link(base string) error {
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return err
	}
	dir, err := filepath.EvalSymlinks(t.Dir)
	if err != nil {
		return err
	}
	dotGit := filepath.Join(dir, ".git")
	err = files.Write(t.admin("commondir"), []byte("../..\n"), 0o600)
	if !files.Exists(t.admin("HEAD")) {
		if files.Exists(filepath.Join(t.CommonDir, "reftable")) {
			err = errors.Join(err, os.MkdirAll(t.admin("reftable"), 0o700))
		}
		err = errors.Join(err, files.Write(t.admin("HEAD"), []byte(base+"\n"), 0o600), t.detach(base))
	}
	if !t.holdsRepository(".") {
		err = errors.Join(err, files.Write(dotGit, []byte("gitdir: "+t.adminDir()+"\n"), 0o600))
	}
	return errors.Join(err, files.Write(t.admin("gitdir"), []byte(dotGit+"\n"), 0o600))
}

func (t Tree) detach(commit string) error {
	_, err := repository(t.adminDir()).run("update-ref", "--no-deref", "HEAD", commit)
	return err
}

// anchorName is a file that stands in the Peer's starting folder during a fill, since git removes a folder that it empties.
const anchorName = ".maestro-anchor"

// fill makes the folder hold h's tip, with HEAD at its base. The scratch's index must describe the folder.
func (t Tree) fill(s scratch, h history, prefix string) error {
	occupied := t.occupied()
	if err := t.mark(); err != nil {
		return err
	}
	// A merge or rebase that the Peer left unfinished must not reach into the next work.
	for _, name := range []string{"index.lock", "HEAD.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "rebase-merge", "rebase-apply"} {
		os.RemoveAll(t.admin(name))
	}
	if err := t.link(h.base); err != nil {
		return err
	}
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	anchor := filepath.Join(prefix, anchorName)
	_ = root.Symlink(".", anchor) // where that folder is missing, nobody stands in it
	defer func() { _ = root.Remove(anchor) }()
	if _, err := s.run("read-tree", "--reset", "-u", h.tip); err != nil {
		return err
	}
	if occupied { // files that only the earlier work's rules ignored would pass for new work
		if _, err := s.run("clean", "-d", "--force", "--quiet", "--exclude="+anchorName); err != nil {
			return err
		}
	}
	if err := errors.Join(copyIndex(s.file("index"), t.admin("index")), t.detach(h.base)); err != nil {
		return err
	}
	if err := t.setRef(t.ref(h), h.tip); err != nil {
		return err
	}
	return errors.Join(files.Write(t.admin(freshName), nil, 0o600), os.Remove(t.admin(markName)))
}

// freshName stands from a fill until the worktree's index has been refreshed.
const freshName = "maestro-fresh"

// settle only saves time. Git reads anew every file that was written in the same second as
// the index, until a later refresh, and a sandboxed Peer's own git cannot make one.
func (t Tree) settle(s scratch) {
	if info, err := os.Stat(t.admin(freshName)); err == nil && time.Since(info.ModTime()) > time.Second {
		s.env = append(slices.Clip(s.env), "GIT_INDEX_FILE="+t.admin("index"))
		_, _ = s.run("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh")
		os.Remove(t.admin(freshName))
	}
}

// spareNested refuses to go from one commit to another if that would write over a nested repository.
func spareNested(s scratch, nested []string, from, to string) error {
	if len(nested) == 0 {
		return nil
	}
	if from == "" {
		return fmt.Errorf("the nested repositories %q are in the way; move them out", nested)
	}
	changes, err := s.diff(from, to)
	for _, dir := range nested {
		if slices.ContainsFunc(changes, func(c change) bool {
			return c.to.mode != submoduleMode && (strings.HasPrefix(c.path+"/", dir+"/") || strings.HasPrefix(dir, c.path+"/"))
		}) {
			return fmt.Errorf("the project now has something else at %q, where the worktree has a nested repository; move that out", dir)
		}
	}
	return err
}

// erase removes the folder and git's record of it.
func (t Tree) erase() error {
	if t.occupied() {
		if err := t.mark(); err != nil {
			return err
		}
	}
	if os.RemoveAll(t.Dir) != nil {
		// Caches, such as Go's, make their folders read-only. One that git could not read stays.
		_ = filepath.WalkDir(t.Dir, func(path string, _ fs.DirEntry, _ error) error {
			if info, err := os.Lstat(path); err == nil && info.IsDir() && info.Mode()&0o500 == 0o500 {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		if err := os.RemoveAll(t.Dir); err != nil {
			return err
		}
	}
	return os.RemoveAll(t.adminDir())
}
