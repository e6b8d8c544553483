package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// 0.1.0 kept its snapshots in the repository, as commits under refs/maestro/<team>/g<n>/<peer>/<k>. Each
// leads by first parents back to a base: the project's files, committed on top of its HEAD. A snapshot's
// subject ends in the commit from which its changes count. Its body names the base, then the items held.
const (
	oldRefs    = "refs/maestro/"
	oldSubject = "Maestro: snapshot of the work since "
	// An archive is a Home that holds one repository's old snapshots.
	archivePrefix = "from-0.1.0."
)

func (f Folder) isArchive() bool { return strings.HasPrefix(filepath.Base(f.Home), archivePrefix) }

func archives(root string) []Folder {
	return slices.DeleteFunc(homes(root), func(f Folder) bool { return !f.isArchive() || !files.Exists(f.store("tmp")) })
}

// Archive returns the folder with the Home that holds its repository's snapshots from 0.1.0.
func (f Folder) Archive() Folder {
	sum := sha256.Sum256([]byte(f.CommonDir))
	f.Home = filepath.Join(filepath.Dir(f.Home), fmt.Sprintf("%s%x", archivePrefix, sum[:6]))
	return f
}

// Upgrade moves the snapshots of 0.1.0 out of the repository, if it has any.
func (f Folder) Upgrade() error {
	if f.CommonDir == "" {
		return nil
	}
	archive := f.Archive()
	defer lock(archive.Home)()
	refs, err := f.commonGit().Run("for-each-ref", "--format=%(refname) %(objectname)", oldRefs+"*/g[0-9]*/*/*")
	if err != nil || refs == "" {
		return err
	}
	r, err := archive.open()
	if err != nil {
		return err
	}
	defer r.close()
	var tips, updates, deletions []string
	for line := range strings.SplitSeq(refs, "\n") {
		tips = append(tips, strings.Fields(line)[1])
		updates = append(updates, "update "+line)
		deletions = append(deletions, "delete "+line)
	}
	if err := r.archiveObjects(tips); err != nil {
		return err
	}
	if _, err := r.storeOnly().Pipe(strings.Join(updates, "\n")+"\n", "update-ref", "--stdin"); err != nil {
		return err
	}
	_, err = r.plain.Pipe(strings.Join(deletions, "\n")+"\n", "update-ref", "--stdin")
	return err
}

// archiveObjects copies all that the tips reach, down to the person's own commits.
func (r *repo) archiveObjects(tips []string) error {
	revisions := strings.Join(tips, "\n") + "\n"
	out, err := r.Pipe(revisions, "rev-list", "--stdin", "--first-parent", "--author="+git.Author, "--no-commit-header", "--format=%H %P %s")
	if err != nil {
		return err
	}
	ours := map[string]bool{}
	for line := range strings.Lines(out) {
		ours[strings.Fields(line)[0]] = true
	}
	for line := range strings.Lines(out) {
		fields := strings.Fields(line)
		if parent := fields[1]; len(parent) == len(fields[0]) && !ours[parent] {
			revisions += "^" + parent + "\n"
		}
		if strings.Contains(line, oldSubject) {
			if _, err := r.oldSnapshot(fields[0]); err != nil {
				return err
			}
		}
	}
	_, err = r.WithConfig("core.fsync=pack").Pipe(revisions, "pack-objects", "--quiet", "--revs", r.store("objects", "pack", "pack"))
	return err
}

// oldSnapshot reads a snapshot of 0.1.0's, and has the store own its difference.
func (r *repo) oldSnapshot(commit string) (snapshot, error) {
	out, _ := r.Run("rev-list", "--max-count=1", "--no-commit-header", "--format=%H %T %s", commit, "--")
	ids, since, found := strings.Cut(out, " "+oldSubject)
	if !found {
		return snapshot{}, errNoSnapshot
	}
	var work snapshot
	work.Commit, work.Tree, _ = strings.Cut(ids, " ")
	var err error
	work.Start, err = r.treeOf(since)
	if err != nil {
		return snapshot{}, err
	}
	work.Peer = slp.Actor(work.Commit) // it names none, and Peers that began together have the same start
	out, err = r.Run("rev-list", "--first-parent", "--reverse", "--no-commit-header", "--format=%T", since+".."+work.Commit+"^", "--")
	if err != nil {
		return snapshot{}, err
	}
	work.Earlier = strings.Fields(out)
	_, err = r.own(work.Start, work.Tree)
	return work, err
}

// Current returns a stored return with a diff command that works today.
func (f Folder) Current(s *slp.Snapshot) *slp.Snapshot {
	if s == nil || s.Lines != nil || !strings.Contains(s.DiffCommand, slp.ShellQuote(f.CommonDir)+" diff ") {
		return s
	}
	archive := f.Archive()
	if !files.Exists(archive.store("tmp")) {
		return s
	}
	words := strings.Fields(s.DiffCommand)
	current := *s
	current.DiffCommand = archive.diffCommand(words[len(words)-3], s.Commit)
	return &current
}

// adopt takes over a worktree that 0.1.0 made, or its last snapshot if the folder has gone.
func (w *loadedTree) adopt() error {
	if w.folder.OldRefs == "" {
		return w.refuseStranger()
	}
	if err := w.folder.Upgrade(); err != nil {
		return err
	}
	archive := w.folder.Archive()
	if !files.Exists(archive.store("tmp")) {
		return w.refuseStranger()
	}
	r := w.repo
	r.Runner = r.Borrowing(archive.store("objects"))
	out, err := r.storeOnly().WithEnv("GIT_DIR="+archive.store()).Run("for-each-ref", "--count=1", "--sort=-version:refname",
		"--format=%(objectname) %(body)", w.folder.OldRefs+string(w.peer)+"/[0-9]*")
	if err != nil {
		return err
	}
	words := strings.Fields(out)
	if len(words) == 0 {
		return w.refuseStranger()
	}
	tip, base := words[0], words[min(1, len(words)-1)] // a base has no body, and is its own tip
	if err := w.readOldHistory(base, tip); err != nil {
		return err
	}
	if !w.occupied() {
		return w.save()
	}
	if err := w.adoptFiles(); err != nil {
		return err
	}
	if err := w.link(); err != nil {
		return err
	}
	// The base holds the person's loose changes, so a push from it would publish them.
	if head, _ := w.asPeer().Head(); head == base {
		if err := w.detach(); err != nil {
			return err
		}
	}
	return w.save()
}

func (w *loadedTree) refuseStranger() error {
	if w.occupied() {
		return errors.New("it has files, and there is no record of how it began; move them away")
	}
	return nil
}

// readOldHistory works out the state, with a start for each item that a snapshot names.
func (w *loadedTree) readOldHistory(base, tip string) error {
	r := w.repo
	out, err := r.Run("rev-list", "--max-count=1", "--no-commit-header", "--format=%T %P", base, "--")
	if err != nil {
		return err
	}
	w.Start, w.Head, _ = strings.Cut(out, " ")
	w.Last = w.Start
	w.Starts = map[slp.WorkID]string{}
	w.Earlier = map[slp.WorkID][]string{}
	out, err = r.Run("rev-list", "--first-parent", "--reverse", "--no-commit-header", "--format=%T %b", base+".."+tip, "--")
	if err != nil {
		return err
	}
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		var held []slp.WorkID
		for _, name := range words[2:] {
			number, _ := strconv.Atoi(strings.TrimPrefix(name, "w"))
			held = append(held, slp.WorkID(number))
		}
		if err := w.noteOldSnapshot(words[0], held); err != nil {
			return err
		}
	}
	committed, err := r.treeOf(w.Head)
	if err != nil {
		return err
	}
	loose, err := r.own(committed, w.Start)
	if err != nil {
		return err
	}
	w.Committed = committed
	w.Briefing = slp.Briefing{Path: filepath.Join(w.dir, r.prefix), Folder: r.Path, Loose: git.PathsOf(loose)}
	return r.keepOrigin(origin{Committed: committed, Tree: w.Start})
}

// noteOldSnapshot counts what has changed since the last snapshot as the work of the held items, and of no other.
func (w *loadedTree) noteOldSnapshot(tree string, held []slp.WorkID) error {
	for item := range w.Starts {
		if len(held) > 0 && !slices.Contains(held, item) {
			if err := w.leaveOut(item, tree); err != nil {
				return err
			}
		}
	}
	for _, item := range held {
		if w.Starts[item] == "" {
			w.Starts[item] = w.Last
		}
		w.Earlier[item] = append(w.Earlier[item], tree)
	}
	w.Last = tree
	return nil
}

// leaveOut has an item count from after other work, unless that has changed the item's own lines.
func (w *loadedTree) leaveOut(item slp.WorkID, tree string) error {
	var moved []string
	for _, version := range append([]string{w.Starts[item]}, w.Earlier[item]...) {
		merged, conflicts, err := w.repo.mergeTrees(w.Last, side{version, yourSide}, side{tree, peerSide})
		if err != nil || len(conflicts) > 0 {
			return err
		}
		moved = append(moved, merged)
	}
	w.Starts[item] = moved[0]
	w.Earlier[item] = moved[1:]
	return nil
}

// adoptFiles makes Maestro's index. 0.1.0 ran no filter, so each untouched pointer or encrypted file is written anew.
func (w *loadedTree) adoptFiles() error {
	c, err := w.repo.newCapture(w.dir, "")
	if err != nil {
		return err
	}
	if err := c.Do("read-tree", w.Last); err != nil {
		return err
	}
	lines, err := c.List("ls-files", "-z", "--stage", "--", ".", ":(exclude,attr:!filter)")
	if err != nil {
		return err
	}
	var untouched []string
	for _, line := range lines {
		meta, path, _ := strings.Cut(line, "\t")
		if id, _ := c.Run("hash-object", "--no-filters", "--", path); id == strings.Fields(meta)[1] {
			untouched = append(untouched, path)
		}
	}
	if err := c.WithConfig("lfs.skipDownloadErrors=true").Feed(untouched, "checkout-index", "-z", "--force", "--index", "--stdin"); err != nil {
		return err
	}
	if err := os.MkdirAll(w.file(""), 0o700); err != nil {
		return err
	}
	return copyIndex(c.index, w.file("index"))
}
