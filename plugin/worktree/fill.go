package worktree

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"maestro/plugin/git"
	"maestro/store/failpoint"
	"maestro/store/files"
)

// This file writes a worktree: its files, and git's record of it.

// admin names a file in git's record of the worktree. That follows from the worktree's path, so its
// .git file, which the Peer can write, is never believed.
func (t Tree) admin(names ...string) string {
	sum := sha256.Sum256([]byte(t.dir))
	return filepath.Join(t.folder.CommonDir, "worktrees", fmt.Sprintf("maestro-%x", sum[:6]), filepath.Join(names...))
}

// asPeer runs git with the worktree's own HEAD and index.
func (w *loadedTree) asPeer() git.Runner {
	return w.repo.In(w.dir, w.admin("index")).WithEnv("GIT_DIR=" + w.admin())
}

// occupied reports whether the folder may hold anything.
func (t Tree) occupied() bool {
	entries, err := os.ReadDir(t.dir)
	return len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist)
}

// Deleted reports whether the folder is missing or empty.
func (t Tree) Deleted() bool { return !t.occupied() }

// moveTo gives the worktree a new state, and the files of its Last. held is what it holds now, if anything.
func (w *loadedTree) moveTo(next state, held *capture) error {
	if held != nil {
		changes, err := w.repo.Diff(held.tree, next.Last)
		if err != nil {
			return err
		}
		if err := w.protectOverwritten(held, changes); err != nil {
			return err
		}
		if err := w.repo.noteLeftBehind(held, changes, w.Head); err != nil {
			return err
		}
	}
	next.Setup = w.Setup
	if w.folder.Setup != "" && !w.occupied() {
		next.Setup = setupUnfilled
	}
	w.state = next
	w.Filling = true
	if err := w.save(); err != nil {
		return err
	}
	failpoint.Hit("before filling a worktree")
	defer failpoint.Hit("after filling a worktree")
	return w.fill(held)
}

// protectOverwritten looks at what the changes would write over, and no snapshot holds. An ignored file
// goes into one. A nested repository cannot, and stops the move.
func (w *loadedTree) protectOverwritten(held *capture, changes []git.Change) error {
	for _, dir := range held.repositories() {
		for _, c := range changes {
			if c.To.Exists() && c.To.Mode != git.SubmoduleMode && (git.Within(dir, c.Path) || git.Within(c.Path, dir)) {
				return fmt.Errorf("the team's folder has something else at %q, where the worktree has a nested repository; move that out", dir)
			}
		}
	}
	if ignored := held.ignoredAmong(git.PathsOf(changes)); len(ignored) > 0 {
		if err := held.record(ignored); err != nil {
			return err
		}
		return w.setAside(held.tree)
	}
	return nil
}

// setAside keeps a snapshot that belongs to no return, and lists it in the store's file "set-aside".
func (w *loadedTree) setAside(tree string) error {
	if tree == w.Last || w.Start == "" {
		return nil
	}
	if _, err := w.repo.own(w.Start, tree); err != nil {
		return err
	}
	list, err := os.OpenFile(w.folder.store("set-aside"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(list, "%s %s: %s\n", w.peer, w.Item, w.folder.diffCommand(w.Start, tree))
	return errors.Join(err, list.Close())
}

// fill makes the folder hold Last. It can be repeated from any point.
func (w *loadedTree) fill(held *capture) error {
	if w.Setup != "" {
		return w.fillForSetup()
	}
	fresh := !w.occupied()
	if err := w.link(); err != nil {
		return err
	}
	var err error
	if fresh {
		held, err = w.checkOutHead()
	} else if held == nil {
		held, err = w.capture()
		if err == nil {
			err = w.setAside(held.tree)
		}
	}
	if err != nil {
		return err
	}
	if err := w.checkOutLast(held); err != nil {
		return err
	}
	if !fresh && w.Last == w.Start {
		// Files that only the earlier work's rules ignored would pass for new work.
		held, err = w.capture()
		if err != nil {
			return err
		}
		if err := w.setAside(held.tree); err != nil {
			return err
		}
		if err := w.checkOutLast(held); err != nil {
			return err
		}
	}
	if w.Detach {
		if err := w.detach(); err != nil {
			return err
		}
	}
	w.Filling = false
	w.Detach = false
	return w.save()
}

// checkOutHead fills an empty folder with Head. The checkout's index serves as the Peer's too, since
// git would read every new file again if it had to write another.
func (w *loadedTree) checkOutHead() (*capture, error) {
	c, err := w.checkOut(w.Head)
	if err != nil || !w.Detach {
		return c, err
	}
	w.dropUnfinishedGit()
	if err := copyIndex(c.index, w.admin("index")); err != nil {
		return nil, err
	}
	w.Detach = false
	return c, w.moveHead()
}

// checkOut writes the files of a commit or a tree to an empty folder.
func (w *loadedTree) checkOut(revision string) (*capture, error) {
	c, err := w.repo.newCapture(w.dir, "")
	if err != nil {
		return nil, err
	}
	c.tree, err = w.repo.treeOf(revision)
	if err != nil {
		return nil, err
	}
	return c, c.WithConfig("lfs.skipDownloadErrors=true").Do("read-tree", "--reset", "-u", c.tree)
}

// anchorName is a file that stands in the Peer's starting folder while files are written, since git
// removes a folder that it empties.
const anchorName = ".maestro-anchor"

// checkOutLast takes the folder from what it holds to Last.
func (w *loadedTree) checkOutLast(held *capture) error {
	root, err := os.OpenRoot(w.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if held.tree != w.Last {
		anchor := filepath.Join(w.repo.prefix, anchorName)
		_ = root.Symlink(".", anchor) // where that folder is missing, nobody stands in it
		err := w.repo.withContent(held.Runner).WithConfig("lfs.skipDownloadErrors=true").Do("read-tree", "--reset", "-u", w.Last)
		_ = root.Remove(anchor)
		if err != nil {
			return err
		}
	}
	if err := root.MkdirAll(w.repo.prefix, 0o700); err != nil {
		return err
	}
	return copyIndex(held.index, w.file("index"))
}

// detach puts the worktree's HEAD and index at Head. It moves no branch.
func (w *loadedTree) detach() error {
	w.dropUnfinishedGit()
	if err := copyIndex(w.file("index"), w.admin("index")); err != nil {
		return err
	}
	args := []string{"read-tree", "--reset", w.Head}
	if w.Head == "" {
		args = []string{"read-tree", "--empty"}
	}
	if err := w.asPeer().Do(args...); err != nil {
		return err
	}
	return w.moveHead()
}

// dropUnfinishedGit keeps a merge or rebase that the Peer left unfinished from reaching into the next work.
func (w *loadedTree) dropUnfinishedGit() {
	for _, name := range []string{"index.lock", "HEAD.lock", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "rebase-merge", "rebase-apply"} {
		os.RemoveAll(w.admin(name))
	}
}

func (w *loadedTree) moveHead() error {
	if w.Head == "" {
		return w.asPeer().Do("symbolic-ref", "HEAD", w.unbornBranch())
	}
	return w.asPeer().Do("update-ref", "--no-deref", "HEAD", w.Head)
}

// unbornBranch is for a repository with no commit, where HEAD cannot be detached.
func (t Tree) unbornBranch() string {
	return "refs/heads/" + string(t.peer) + "-" + strings.ToLower(rand.Text()[:6])
}

// link makes the folder a linked worktree, or mends one. It writes the files that gitrepository-layout(5)
// describes, since "git worktree add" takes no folder with files in it and fails beside another add.
func (w *loadedTree) link() error {
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return err
	}
	dotGit := filepath.Join(files.Real(w.dir), ".git")
	if err := files.Write(w.admin("commondir"), []byte("../..\n"), 0o600); err != nil {
		return err
	}
	// git-crypt looks for its keys in each worktree's own record.
	if keys := filepath.Join(w.repo.gitDir, "git-crypt"); files.Exists(keys) {
		_ = os.Symlink(keys, w.admin("git-crypt"))
	}
	if !files.Exists(w.admin("HEAD")) {
		if files.Exists(filepath.Join(w.folder.CommonDir, "reftable")) {
			_ = os.Mkdir(w.admin("reftable"), 0o700) // git says so if it is missing
		}
		if err := files.Write(w.admin("HEAD"), []byte("ref: "+w.unbornBranch()+"\n"), 0o600); err != nil {
			return err
		}
	}
	if info, err := os.Lstat(dotGit); err != nil || !info.IsDir() {
		if err := files.Write(dotGit, []byte("gitdir: "+w.admin()+"\n"), 0o600); err != nil {
			return err
		}
	}
	if err := files.Write(w.admin("gitdir"), []byte(dotGit+"\n"), 0o600); err != nil {
		return err
	}
	if !w.Filling && !files.Exists(w.admin("index")) {
		return w.detach()
	}
	return nil
}

// Refresh only saves time, and is of use a second after the worktree was filled. Until then git
// reads anew each file that is as young as the index, and a sandboxed Peer's git cannot end that.
func (t Tree) Refresh() {
	if !files.Exists(t.file("index")) || !t.occupied() {
		return
	}
	_ = t.with(func(w *loadedTree) error {
		for _, index := range []string{w.file("index"), w.admin("index")} {
			before, err := os.Stat(index)
			if err != nil {
				return err
			}
			c, err := w.repo.newCapture(w.dir, index)
			if err != nil {
				return err
			}
			if err := c.Do("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh", "--force-write-index"); err != nil {
				return err
			}
			// Git's own lock, but only for an instant, since the Peer's git does not wait for it.
			if err := copyIndex(c.index, index+".fresh"); err != nil {
				return err
			}
			if os.Link(index+".fresh", index+".lock") == nil {
				if now, err := os.Stat(index); err == nil && stamp(now) == stamp(before) {
					_ = os.Rename(index+".fresh", index)
				}
				os.Remove(index + ".lock")
			}
			os.Remove(index + ".fresh")
		}
		return nil
	})
}

// erase removes the worktree, git's record of it, and Maestro's.
func (t Tree) erase() error {
	if err := removeAll(t.dir); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(t.admin()), os.RemoveAll(t.file("")))
}

// removeAll also removes read-only folders, such as those of Go's caches.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
