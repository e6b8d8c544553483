package worktree

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// A loose change is an untracked file or an uncommitted edit. A Peer's git stash, reset or clean
// removes those from its worktree, and a merge would then remove them from the team's folder.

// An origin is the team's folder as the team found it. What was loose then is the person's.
type origin struct {
	Committed string `json:"committed"`
	Tree      string `json:"tree"`
	// Unread are loose files that Tree lacks. Any loose change in them counts as the person's.
	Unread []string `json:"unread,omitempty"`
	// Included are the ignored files of which the store has a copy for the setup.
	Included []string `json:"included,omitempty"`
}

// Most teams make no worktree, so a start reads no more than this.
const (
	originFiles    = 200
	originFileSize = 1 << 20
)

// NoteOrigin records what is loose as the team starts. If it fails, what is loose when the first worktree
// is made counts as the person's, and no worktree can have a setup.
func (f Folder) NoteOrigin() error {
	r, err := f.open()
	if err != nil {
		return err
	}
	defer r.close()
	c, err := r.scanFolder()
	if err != nil {
		return err
	}
	var o origin
	if f.Setup != "" {
		o.Included, err = r.keepIncluded(c)
		if err != nil {
			o.Included = nil // they then arrive after the setup
		}
	}
	var read []string
	for _, path := range slices.Concat(c.changed, c.hidden) {
		info, err := os.Lstat(filepath.Join(r.top, path))
		if len(read) == originFiles || err == nil && info.Size() > originFileSize {
			o.Unread = append(o.Unread, path)
		} else {
			read = append(read, path)
		}
	}
	if err := c.record(read); err != nil {
		return err
	}
	o.Tree = c.tree
	head, err := r.Head()
	if err != nil {
		return err
	}
	o.Committed, err = r.treeOf(head)
	if err != nil {
		return err
	}
	return r.keepOrigin(o)
}

// keepOrigin does nothing if there is an origin already.
func (r *repo) keepOrigin(o origin) error {
	if files.Exists(r.store("origin.json")) {
		return nil
	}
	if _, err := r.own(o.Committed, o.Tree); err != nil {
		return err
	}
	return writeJSON(r.store("origin.json"), o)
}

// An undoing is a loose change, a whole file's or one hunk, that the worktree no longer has.
type undoing struct {
	path    string
	key     string
	persons bool
}

// A review is the work in a worktree, with the loose changes that it undoes.
type review struct {
	snapshot
	changes []git.Change
	undone  []undoing
}

// review compares a snapshot of the worktree with its start. The result has again each undone loose
// change that is the person's, or that the Peer has not been warned of.
func (w *loadedTree) review(item slp.WorkID, tree string) (review, error) {
	r := w.repo
	v := review{snapshot: snapshot{Item: item, Peer: w.peer, Start: w.Start, Tree: tree, Earlier: w.Earlier[item]}}
	if start := w.Starts[item]; start != "" {
		v.Start = start
	} else if w.Starts != nil {
		v.Start = w.Last
	}
	var err error
	v.changes, err = r.Diff(v.Start, tree)
	if err != nil {
		return v, err
	}
	suspects, err := w.suspects(v)
	if err != nil {
		return v, err
	}
	var restored []git.Change
	for _, s := range suspects {
		mended, err := r.restore(s, func(text string, persons bool) bool {
			u := undoing{s.path, fmt.Sprintf("%x", sha256.Sum256([]byte(s.path+"\x00"+text))), persons}
			v.undone = append(v.undone, u)
			_, warned := w.Warned[u.key]
			return persons || !warned
		})
		if err != nil {
			return v, err
		}
		if mended != s.now {
			restored = append(restored, git.Change{Path: s.path, From: s.now, To: mended})
			v.Stays = append(v.Stays, s.path)
		}
	}
	v.Tree, err = r.edit(tree, restored)
	return v, err
}

// A suspect is a file that had a loose change when the worktree began, and that the Peer has changed.
type suspect struct {
	path                  string
	committed, loose, now git.Entry
	// origin is the file's loose change when the team started, and unread says that it had one of unknown content.
	origin git.Change
	unread bool
}

func (w *loadedTree) suspects(v review) ([]suspect, error) {
	r := w.repo
	loose, err := r.Diff(w.Committed, v.Start)
	if err != nil {
		return nil, err
	}
	touched := git.ByPath(v.changes)
	loose = slices.DeleteFunc(loose, func(c git.Change) bool { return touched[c.Path].Path == "" || c.Submodule() })
	if len(loose) == 0 {
		return nil, nil
	}
	var o origin
	if _, err := readJSON(r.store("origin.json"), &o); err != nil {
		return nil, err
	}
	first, err := r.Diff(o.Committed, o.Tree)
	if err != nil {
		return nil, err
	}
	renames, err := r.List("diff-tree", "-z", "-r", "-M", "--diff-filter=R", "--name-status", v.Start, v.Tree)
	if err != nil {
		return nil, err
	}
	renamed := map[string]string{}
	for rename := range slices.Chunk(renames, 3) {
		renamed[rename[1]] = rename[2]
	}
	wasLoose := git.ByPath(loose)
	atOrigin := git.ByPath(first)
	unread := setOf(o.Unread)
	var suspects []suspect
	for _, c := range loose {
		s := suspect{c.Path, c.From, c.To, touched[c.Path].To, atOrigin[c.Path], unread[c.Path]}
		// A file that has moved is not gone, unless that only takes back a loose move.
		if to := renamed[c.Path]; to != "" && wasLoose[to].Path == "" {
			s.path = to
			s.now = touched[to].To
		}
		suspects = append(suspects, s)
	}
	return suspects, nil
}

// restore asks about each loose change that the file has lost, and returns it with those that are to stay.
func (r *repo) restore(s suspect, stays func(text string, persons bool) bool) (git.Entry, error) {
	wasLoose := s.unread || s.origin.Path != ""
	if s.committed.Regular() && s.loose.Regular() && s.now.Regular() {
		texts, err := r.texts(s.committed, s.loose, s.now, s.origin.From, s.origin.To)
		if err != nil {
			return git.Entry{}, err
		}
		if texts != nil {
			return r.restoreHunks(s, texts, stays)
		}
	}
	undone := s.now == s.committed || !s.now.Exists()
	if undone && stays(s.loose.ID, wasLoose) {
		return s.loose, nil
	}
	return s.now, nil
}

func (r *repo) restoreHunks(s suspect, texts [][]string, stays func(text string, persons bool) bool) (git.Entry, error) {
	committed, loose, now, originFrom, originTo := texts[0], texts[1], texts[2], setOf(texts[3]), setOf(texts[4])
	undos, err := r.hunks(s.loose, s.committed, committed)
	if err != nil {
		return git.Entry{}, err
	}
	edits, err := r.hunks(s.loose, s.now, now)
	if err != nil {
		return git.Entry{}, err
	}
	lines := putBack(loose, undos, edits, func(added, removed []string) bool {
		persons := s.unread ||
			slices.ContainsFunc(added, func(line string) bool { return originTo[line] && !originFrom[line] }) ||
			slices.ContainsFunc(removed, func(line string) bool { return originFrom[line] && !originTo[line] }) ||
			s.origin.Path != "" && s.origin.To.ID == s.loose.ID
		// Lines that stand elsewhere in the file too tell only by their place.
		if !persons && s.origin.From.Regular() && s.origin.To.Regular() {
			first, _ := r.hunks(s.origin.To, s.origin.From, texts[3])
			persons = slices.ContainsFunc(first, func(h hunk) bool {
				return slices.Equal(texts[4][h.start:h.end], added) && slices.Equal(h.lines, removed)
			})
		}
		return stays(strings.Join(added, "")+"\x00"+strings.Join(removed, ""), persons)
	})
	mended := s.now
	if s.now.Mode != s.loose.Mode && s.now.Mode == s.committed.Mode && stays(s.loose.Mode, s.unread || s.origin.From.Mode != s.origin.To.Mode) {
		mended.Mode = s.loose.Mode
	}
	if !slices.Equal(lines, now) {
		id, err := r.WriteBlob(strings.Join(lines, ""))
		mended.ID = id
		return mended, err
	}
	return mended, nil
}

// texts returns the lines of each file, or nil if one is not text.
func (r *repo) texts(entries ...git.Entry) ([][]string, error) {
	texts := make([][]string, len(entries))
	for i, e := range entries {
		if !e.Regular() {
			continue
		}
		text, err := r.Pipe("", "cat-file", "blob", e.ID)
		if err != nil || strings.Contains(text, "\x00") || strings.HasPrefix(text, "version https://git-lfs") {
			return nil, err
		}
		texts[i] = slices.Collect(strings.Lines(text))
	}
	return texts, nil
}

// refuseUndone stops a return once for each loose change that it undoes.
func (w *loadedTree) refuseUndone(item slp.WorkID, request string, v review) error {
	if w.Warned == nil {
		w.Warned = map[string]string{}
	}
	var paths []string
	for _, u := range v.undone {
		if by, warned := w.Warned[u.key]; !warned || by == request {
			w.Warned[u.key] = request
			paths = append(paths, u.path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	// The way back is a patch, since a sandboxed Peer can apply one without writing to .git.
	r := w.repo
	all := *w
	all.Warned = nil
	c, err := w.capture()
	if err != nil {
		return err
	}
	whole, err := all.review(item, c.tree)
	if err != nil {
		return err
	}
	patch := w.file("restore.patch")
	if err := r.Do("diff-tree", "-r", "--binary", "--output="+patch, c.tree, whole.Tree); err != nil {
		return err
	}
	if err := w.save(); err != nil {
		return err
	}
	return slp.Errorf(slp.WorktreeFailed, "%s was not returned, since it undoes uncommitted changes that were there before you began, as git stash, reset and clean do: %s",
		item, slp.FileList(slices.Compact(paths))).
		Hintf("put them back with git -C %s apply %s, and return again. If you meant it, just return again; the human's own changes stay either way",
			slp.ShellQuote(w.dir), slp.ShellQuote(patch))
}
