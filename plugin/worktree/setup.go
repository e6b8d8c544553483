package worktree

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"maestro/runtime/slp"
	"maestro/store/failpoint"
	"maestro/store/files"
)

// The project's setup command runs outside any sandbox, so it must read nothing that a seat has
// written. A new worktree therefore holds the files as the team found them until it has run.
// The seat's launcher runs it; this file holds what comes before and after.

// A setupPhase says how far a Peer's new worktree has come. The zero phase is after the setup, or without one.
type setupPhase string

const (
	setupUnfilled setupPhase = "unfilled"
	setupDue      setupPhase = "due"
)

// given is what a worktree holds beyond its tracked files, and is nobody's work until somebody changes it.
type given struct {
	// Files has a stamp for each file that the setup made, and that git does not ignore.
	Files map[string]string `json:"files"`
	// Repositories are as the setup left them, or as they were when the team's folder moved on from them.
	Repositories map[string]checkout `json:"repositories"`
}

func newGiven() given { return given{map[string]string{}, map[string]checkout{}} }

// givenFile holds what is given in the worktree at dir.
func (f Folder) givenFile(dir string) string {
	sum := sha256.Sum256([]byte(filepath.Join(files.Real(filepath.Dir(dir)), filepath.Base(dir))))
	return f.store("setups", fmt.Sprintf("%x.json", sum[:6]))
}

// isFromSetup reports whether a file is as the setup made it.
func (c *capture) isFromSetup(path string) bool {
	if c.given.Files[path] == "" {
		return false
	}
	info, err := os.Lstat(filepath.Join(c.Dir, path))
	return err == nil && stamp(info) == c.given.Files[path]
}

// SetupDue reports whether the setup has yet to run in the seat's folder. It runs no git.
func (f Folder) SetupDue(seat *slp.Seat) bool {
	switch {
	case f.Setup == "":
		return false
	case seat.Worktree != "":
		s, _ := f.Tree(seat.Name).readState() // the take will report it
		return s.Setup != ""
	}
	return f.Branch.Name != "" && f.OnBranch().setupDue()
}

// LostSetup reports whether the seat's worktree has been deleted, and needs its setup again. It runs no git.
func (f Folder) LostSetup(seat *slp.Seat) bool {
	switch {
	case f.Setup == "" || seat.Name == slp.Runtime:
		return false
	case seat.Worktree != "":
		return f.Tree(seat.Name).Deleted()
	}
	return f.Branch.Name != "" && f.OnBranch().tree.Deleted()
}

// setupDue is false once the Lead has worked in the folder, since its files are then not the person's alone.
func (b Branch) setupDue() bool {
	return b.tree.folder.Setup != "" && files.Exists(b.tree.file("restore"))
}

// FinishSetup records that the setup has run in the seat's folder, and lays the team's changes on.
func (f Folder) FinishSetup(seat *slp.Seat) error {
	failpoint.Hit("before finishing a setup")
	defer failpoint.Hit("after finishing a setup")
	var err error
	if seat.Worktree != "" {
		t := f.Tree(seat.Name)
		defer t.Lock()()
		err = t.with((*loadedTree).finishSetup)
	} else {
		b := f.OnBranch()
		defer b.Lock()()
		err = b.open((*loadedBranch).finishSetup)
	}
	return failed(err, "record the setup", "mend that, then: "+f.repairCommand())
}

// noteSetup records as the setup's what a worktree holds beyond its index.
func (r *repo) noteSetup(dir, index string, s *state) error {
	if err := os.RemoveAll(r.givenFile(dir)); err != nil {
		return err
	}
	c, err := r.scanWith(dir, index)
	if err != nil {
		return err
	}
	if err := c.record(nil); err != nil {
		return err
	}
	for _, path := range c.changed {
		if info, err := os.Lstat(filepath.Join(dir, path)); err == nil {
			c.given.Files[path] = stamp(info)
		}
	}
	for _, path := range c.repositories() {
		c.given.Repositories[path], _ = r.readCheckout(c, path) // a return names one that cannot be read
	}
	s.SetupIgnored = c.ignored
	s.SetupEnded = time.Now()
	return writeJSON(r.givenFile(dir), c.given)
}

// finishSetup puts back the tracked files that the setup has changed, such as a lock file.
func (o *loadedBranch) finishSetup() error {
	if !files.Exists(o.tree.file("restore")) {
		return nil
	}
	s, err := o.tree.readState()
	if err != nil {
		return err
	}
	if err := o.noteSetup(o.top, filepath.Join(o.gitDir, "index"), &s); err != nil {
		return err
	}
	if err := o.tree.saveState(s); err != nil {
		return err
	}
	if err := o.write(func(*capture) (string, error) { return o.baseTree, nil }); err != nil {
		return err
	}
	return o.restore()
}

// checkOriginForSetup refuses a worktree whose setup could only run on files that seats may have written.
func (f Folder) checkOriginForSetup() error {
	if f.Setup == "" || files.Exists(f.store("origin.json")) {
		return nil
	}
	return slp.Errorf(slp.WorktreeFailed, "the setup runs only on the files as the team found them, and those were not recorded").
		Hintf("add the work without --worktree, or have the human start the team anew")
}

// fillForSetup gives a Peer's new worktree the files as the team found them.
func (w *loadedTree) fillForSetup() error {
	if w.Setup == setupDue {
		return w.save()
	}
	var o origin
	if _, err := readJSON(w.folder.store("origin.json"), &o); err != nil {
		return err
	}
	if err := w.link(); err != nil {
		return err
	}
	c, err := w.checkOut(o.Tree)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(w.dir, w.repo.prefix), 0o700); err != nil {
		return err
	}
	if err := copyIndex(c.index, w.file("index")); err != nil {
		return err
	}
	if err := w.detach(); err != nil {
		return err
	}
	if err := w.includeForSetup(o); err != nil {
		return err
	}
	w.Setup = setupDue
	return w.save()
}

// includeForSetup brings the ignored files that no seat can have written: the copies made at the
// team's start or, with a branch, those in the person's checkout.
func (w *loadedTree) includeForSetup(o origin) error {
	if w.folder.Branch.Name == "" {
		return w.copyIncluded(w.folder.store("included"), o.Included)
	}
	checkout, err := w.folder.checkout().open()
	if err != nil {
		return err
	}
	defer checkout.close()
	return w.include(checkout, nil)
}

// finishSetup ends the wait for the setup, whether or not that has run.
func (w *loadedTree) finishSetup() error {
	if w.Setup == "" {
		return nil
	}
	if err := w.repo.noteSetup(w.dir, w.file("index"), &w.state); err != nil {
		return err
	}
	held, err := w.capture()
	if err != nil {
		return err
	}
	w.Setup = ""
	if err := w.save(); err != nil {
		return err
	}
	if err := w.fill(held); err != nil {
		return err
	}
	return w.include(w.repo, nil)
}
