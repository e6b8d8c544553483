package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/runtime/slp"
	"maestro/store/failpoint"
	"maestro/store/files"
)

// KeptFor is how long a stopped team's worktrees and snapshots stay, if its work was finished.
const KeptFor = 14 * 24 * time.Hour

// A stopped is what a stop leaves in Home, so that repeating it says the same.
type stopped struct {
	At        time.Time `json:"at"`
	CommonDir string    `json:"commonDir"`
	// Unfinished has a line for each worktree that stays until the person removes it.
	Unfinished map[slp.Actor]string `json:"unfinished,omitempty"`
}

func (f Folder) stopFile() string { return filepath.Join(f.Home, "stopped.json") }

// UnknownItem stands for a Peer's work when nobody can tell whether that is finished.
const UnknownItem slp.WorkID = -1

// DropIfUnused removes the Home of a stopping team that has made no worktree, and reports whether it has. It runs no git.
func (f Folder) DropIfUnused() bool {
	home := mutexOf(f.Home)
	if !home.TryLock() {
		return false
	}
	defer home.Unlock()
	if f.Branch.Name != "" || len(f.peers()) > 0 || files.Exists(f.store("returns")) || files.Exists(f.store("merges")) {
		return false
	}
	os.RemoveAll(f.store())
	os.Remove(f.Home)
	return true
}

// Stop takes a last snapshot of every Peer's worktree, and removes none. For each with unfinished work, it
// returns a line on how to get that back. unfinished holds each Peer's first item that is not DONE.
func (f Folder) Stop(unfinished map[slp.Actor]slp.WorkID, now time.Time) (lines []string) {
	defer lock(f.Home)()
	var s stopped
	found, err := readJSON(f.stopFile(), &s)
	if !found || err != nil {
		s = f.stopTrees(unfinished, now)
	}
	for peer, line := range s.Unfinished {
		lines = append(lines, string(peer)+": "+strings.ReplaceAll(line, "\n", "; "))
	}
	slices.Sort(lines)
	return lines
}

// trees names every worktree in Home: the Peers', and the branch's.
func (f Folder) trees() []slp.Actor {
	if files.Exists(BranchRoot(f.Home)) {
		return append(f.peers(), branchTree)
	}
	return f.peers()
}

func (f Folder) stopTrees(unfinished map[slp.Actor]slp.WorkID, now time.Time) stopped {
	failpoint.Hit("before the last snapshots")
	defer failpoint.Hit("after the last snapshots")
	_ = f.Recover() // if it fails, the store still has each replaced file
	s := stopped{At: now, CommonDir: f.CommonDir, Unfinished: map[slp.Actor]string{}}
	peers := f.peers()
	for peer := range unfinished {
		if !slices.Contains(peers, peer) {
			peers = append(peers, peer)
		}
	}
	for _, peer := range peers {
		line := f.Tree(peer).stop(unfinished[peer])
		if line != "" {
			s.Unfinished[peer] = line
		}
	}
	if f.Branch.Name != "" {
		line := f.OnBranch().stop()
		if line != "" {
			s.Unfinished[branchTree] = line
		}
	}
	_ = writeJSON(f.stopFile(), s) // without it nothing is ever removed
	return s
}

// stop returns a line if the worktree must stay until the person removes it. item is zero if the Peer's work is finished.
func (t Tree) stop(item slp.WorkID) (line string) {
	err := t.with(func(w *loadedTree) error {
		if err := w.mend(); err != nil {
			return err
		}
		if err := w.finishSetup(); err != nil {
			return err
		}
		// A branch that the Peer has checked out could not be checked out anywhere else.
		head, _ := w.asPeer().Head()
		if head != "" {
			_ = w.asPeer().Do("update-ref", "--no-deref", "HEAD", head)
		}
		c, err := w.capture()
		if err != nil {
			return err
		}
		if item != 0 {
			line, err = w.keepUnfinished(item, c, head)
			return err
		}
		line = t.whyKept(w.repo, c, w.Head, w.Returned)
		return w.setAside(c.tree)
	})
	if err != nil && (t.occupied() || t.hasModules()) {
		return fmt.Sprintf("the worktree is kept at %s, with no last snapshot: %v", slp.ShellQuote(t.dir), err)
	}
	return line
}

// keepUnfinished takes a snapshot of an item that is not DONE, and says how to get that work back.
func (w *loadedTree) keepUnfinished(item slp.WorkID, c *capture, head string) (string, error) {
	line := fmt.Sprintf("%s is unfinished, and its worktree is kept at %s", item, slp.ShellQuote(w.dir))
	if item == UnknownItem {
		line = "its work may be unfinished, and its worktree is kept at " + slp.ShellQuote(w.dir)
	}
	if kept := w.keptRepositories(w.repo, c, w.Head); len(kept) > 0 {
		line += "; only there is the work inside " + slp.FileList(kept)
	}
	strayed, err := w.strayed(head)
	if strayed || err != nil {
		return line, err
	}
	work, err := w.review(item, c.tree)
	if err != nil {
		return line, err
	}
	last, err := w.keep(work, c)
	if err != nil {
		return line, err
	}
	return line + "; bring it into the project with: " + w.folder.checkout().applyCommand(last.Commit), nil
}

// homes returns each team's Home below root.
func homes(root string) (found []Folder) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if entry.IsDir() {
			found = append(found, Folder{Home: filepath.Join(root, entry.Name())})
		}
	}
	return found
}

// Sweep removes what stopped teams have left below root, once its time is up.
func Sweep(root string, now time.Time) (err error) {
	for _, f := range homes(root) {
		var s stopped
		if found, _ := readJSON(f.stopFile(), &s); !found || now.Sub(s.At) < KeptFor {
			continue
		}
		f.CommonDir = s.CommonDir
		for _, peer := range f.trees() {
			t := f.Tree(peer)
			// Somebody who has gone on working in a worktree has made it unfinished.
			if s.Unfinished[peer] == "" && !t.writtenAfter(s.At.Add(time.Minute)) {
				err = errors.Join(err, t.erase())
			}
		}
		if len(f.trees()) == 0 && len(s.Unfinished) == 0 {
			err = errors.Join(err, removeAll(f.Home))
		}
	}
	return err
}

// writtenAfter reports whether the worktree's files, its HEAD or its submodules' repositories have changed since.
func (t Tree) writtenAfter(since time.Time) bool {
	return slices.ContainsFunc([]string{t.dir, t.admin("HEAD"), t.admin("modules")}, func(path string) bool {
		_, written := measure(path)
		return written.After(since)
	})
}

// A Kept is what one stopped team, or 0.1.0, has left.
type Kept struct {
	Path  string
	Bytes int64
	Since time.Time
	// Until is zero for what stays until the person removes it.
	Until time.Time
}

// List returns what is kept below root.
func List(root string) (list []Kept) {
	for _, f := range homes(root) {
		var s stopped
		found, _ := readJSON(f.stopFile(), &s)
		if !found && !f.isArchive() {
			continue
		}
		size, written := measure(f.Home)
		kept := Kept{Path: f.Home, Bytes: size, Since: written}
		if found {
			kept.Since = s.At
		}
		if found && len(s.Unfinished) == 0 && written.Before(s.At.Add(KeptFor)) {
			kept.Until = s.At.Add(KeptFor)
		}
		list = append(list, kept)
	}
	return list
}

// measure returns the size of the files below dir, and when the latest was written.
func measure(dir string) (size int64, written time.Time) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			size += info.Size()
			if info.ModTime().After(written) {
				written = info.ModTime()
			}
		}
		return nil
	})
	return size, written
}
