package worktree

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"maestro/store/files"
)

// The subjects of Maestro's commits. A snapshot's ends in the commit from which an apply counts its
// changes. Its body names the base, and then the items that the Peer held.
const (
	baseSubject     = "Maestro: the project as this work began"
	snapshotSubject = "Maestro: snapshot of the work since "
)

// A history is a Tree's latest beginning: the ref <Ref>/<number>, which leads from tip back to base.
// It is zero before the first.
type history struct {
	number    int
	base, tip string
}

func (t Tree) ref(h history) string { return t.Ref + "/" + strconv.Itoa(h.number) }

func (t Tree) history() (history, error) {
	out, err := repository(t.CommonDir).run("for-each-ref", "--count=1", "--sort=-version:refname",
		"--format=%(refname) %(objectname) %(body)", t.Ref+"/[0-9]*")
	if err != nil || out == "" {
		return history{}, err
	}
	var h history
	// A base has no body, and is its own tip.
	if read, err := fmt.Sscan(strings.TrimPrefix(out, t.Ref+"/"), &h.number, &h.tip, &h.base); read < 2 {
		return h, err
	}
	h.base = cmp.Or(h.base, h.tip)
	return h, nil
}

func (t Tree) setRef(name, commit string) error {
	_, err := repository(t.CommonDir).run("update-ref", "--no-deref", name, commit)
	return err
}

// head returns the commit that a git directory has checked out, or "" if it has none.
func head(gitDir string) string {
	commit, _ := repository(gitDir).run("rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	return commit
}

// scratch lies beside the worktree, since seats can write to the temporary folder.
func (t Tree) scratch(top string) (scratch, error) {
	return newScratch(filepath.Clean(t.Dir)+".scratch", t.CommonDir, top)
}

// recordProject commits the project's working tree on top of its HEAD.
func (t Tree) recordProject(project checkout) (string, error) {
	s, err := t.scratch(project.top)
	if err != nil {
		return "", err
	}
	defer s.close()
	if err := s.borrowIndex(project.gitDir); err != nil {
		return "", err
	}
	if project.prefix != "." {
		if _, err := s.run("check-ignore", "--quiet", "./"+project.prefix); err == nil {
			return "", fmt.Errorf("the repository at %s ignores the project, so a worktree would hold none of it", project.top)
		}
	}
	tree, _, err := s.capture()
	if err != nil {
		return "", err
	}
	return s.commit(tree, baseSubject, head(project.gitDir))
}

// save adds the folder's content to the history, and returns that with the nested repositories left out.
func (t Tree) save(s scratch, h history, since string, held ...string) (history, []string, error) {
	err := s.borrowIndex(t.adminDir())
	if err == nil && !files.Exists(s.file("index")) && h.tip != "" {
		_, err = s.run("read-tree", h.tip)
	}
	if err != nil {
		return h, nil, err
	}
	tree, nested, err := s.capture()
	if err != nil {
		return h, nil, err
	}
	if !t.whole(h) {
		// What an interruption left is kept too, but aside: its missing files are nobody's deletions.
		commit, err := s.commit(tree, "Maestro: what a half-made worktree held")
		if err != nil {
			return h, nil, err
		}
		return h, nested, t.setRef(t.Ref+"/leftover-"+tree, commit)
	}
	// A second parent keeps the commits that the Peer made itself.
	own := head(t.adminDir())
	if own == h.base {
		own = ""
	}
	commit, err := s.commit(tree, snapshotSubject+since+"\n\n"+h.base+" "+strings.Join(held, " "), h.tip, own)
	if err != nil {
		return h, nil, err
	}
	h.tip = commit
	return h, nested, t.setRef(t.ref(h), commit)
}
