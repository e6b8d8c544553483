package worktree

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/store/files"
)

// No snapshot holds what is inside a submodule or a nested repository. This file finds changes to the
// files there. A seat can write such a repository's settings, so its files are read with ours.

// A checkout is what a submodule or a nested repository has in its folder.
type checkout struct {
	Head string `json:"head"`
	// Changes is empty if the files are those of Head, and otherwise a digest of the difference.
	Changes string `json:"changes,omitempty"`
	gitDir  string
}

// repositories lists nested repositories and submodules as one.
func repositories(nested, submodules []string) (all []string) {
	for _, path := range slices.Concat(nested, submodules) {
		all = append(all, strings.TrimSuffix(path, "/"))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// repositories returns the nested repositories, and the submodules that are not empty.
func (c *capture) repositories() []string {
	filled := slices.DeleteFunc(slices.Clone(c.submodules), func(path string) bool {
		inside, _ := os.ReadDir(filepath.Join(c.Dir, path))
		return len(inside) == 0
	})
	return repositories(c.nested, filled)
}

// changedRepositories returns those that a seat has changed. start is the commit at which the worktree began.
func (r *repo) changedRepositories(c *capture, start string) []string {
	return slices.DeleteFunc(c.repositories(), func(path string) bool {
		now, err := r.readCheckout(c, path)
		return err == nil && r.untouched(c, path, now, start)
	})
}

// outdatedSubmodules returns those that have been moved or removed since start, and whose folders have not followed.
func (r *repo) outdatedSubmodules(c *capture, start string) []string {
	return slices.DeleteFunc(c.repositories(), func(path string) bool {
		wanted := c.submoduleAt(c.tree, path)
		if wanted == c.submoduleAt(start, path) {
			return true
		}
		head, _ := r.firstCommit(r.gitDirOf(filepath.Join(c.Dir, path)), "HEAD")
		return head == wanted
	})
}

// untouched reports whether a checkout is as it was given to the seat, or as a fresh one would be.
func (r *repo) untouched(c *capture, path string, now checkout, start string) bool {
	given := c.given.Repositories[path]
	if now.Changes != "" && now.Changes != given.Changes {
		return false
	}
	if now.Head == given.Head || now.Head == c.submoduleAt(start, path) {
		return true
	}
	return now.Head == c.submoduleAt(c.tree, path) && !r.hasCommits(now.gitDir, "HEAD", "--not", "--remotes")
}

// submoduleAt returns the commit that a tree or a commit names at path, or "".
func (c *capture) submoduleAt(revision, path string) string {
	if revision == "" {
		return ""
	}
	commit, _ := c.Run("rev-parse", "--quiet", "--verify", revision+":"+path)
	return commit
}

// readCheckout reads the repository at path, and those below it.
func (r *repo) readCheckout(outer *capture, path string) (checkout, error) {
	if blocker := files.BlockedBy(outer.Dir, filepath.Join(path, ".git")); blocker != "" {
		return checkout{}, fmt.Errorf("%q is no folder", blocker)
	}
	inner := *r
	inner.top = filepath.Join(outer.Dir, path)
	inner.gitDir = r.gitDirOf(inner.top)
	inner.Runner = outer.Borrowing(filepath.Join(inner.gitDir, "objects"))
	head, _ := r.firstCommit(inner.gitDir, "HEAD")
	c, err := inner.captureInner(head)
	if err != nil {
		return checkout{}, err
	}
	if head == "" {
		return checkout{Changes: c.tree, gitDir: inner.gitDir}, nil
	}
	changes, err := c.Diff(head, c.tree)
	if err != nil {
		return checkout{}, err
	}
	var text strings.Builder
	for _, change := range changes {
		fmt.Fprintln(&text, change.Path, change.To)
	}
	for _, below := range c.repositories() {
		now, err := inner.readCheckout(c, below)
		if err != nil {
			return checkout{}, err
		}
		if !inner.untouched(c, below, now, head) {
			fmt.Fprintln(&text, below, now.Head, now.Changes)
		}
	}
	result := checkout{Head: head, gitDir: inner.gitDir}
	if text.Len() > 0 {
		result.Changes = fmt.Sprintf("%x", sha256.Sum256([]byte(text.String())))
	}
	return result, nil
}

// captureInner is captureFolder for a repository that is read with another's settings. Git would look
// for the second half of a split index in that other one, so the files are then compared with head.
func (r *repo) captureInner(head string) (*capture, error) {
	entries, _ := os.ReadDir(r.gitDir)
	split := slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), "sharedindex.") })
	if !split || head == "" {
		return r.captureFolder()
	}
	index := filepath.Join(r.temp, "unsplit")
	if err := r.In(r.top, index).Do("read-tree", head); err != nil {
		return nil, err
	}
	c, err := r.scanWith(r.top, index)
	if err != nil {
		return nil, err
	}
	return c, c.record(c.changed)
}

// noteLeftBehind records each untouched submodule that the changes will move or remove. Maestro
// fetches nothing, so its folder stays as it is, and that must not pass for the seat's work.
func (r *repo) noteLeftBehind(c *capture, changes []git.Change, start string) error {
	behind := map[string]checkout{}
	for _, change := range changes {
		if change.From.Mode != git.SubmoduleMode || !slices.Contains(c.repositories(), change.Path) {
			continue
		}
		now, err := r.readCheckout(c, change.Path)
		if err == nil && r.untouched(c, change.Path, now, start) {
			behind[change.Path] = now
		}
	}
	if len(behind) == 0 {
		return nil
	}
	maps.Copy(c.given.Repositories, behind)
	return writeJSON(r.givenFile(c.Dir), c.given)
}

// gitDirOf follows a folder's .git, and reads none of its settings.
func (r *repo) gitDirOf(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	gitDir, err := r.plain.Run("rev-parse", "--resolve-git-dir", dotGit)
	if err != nil {
		return dotGit
	}
	return gitDir
}

// inGitDir is for commands that only read objects and refs, and so run no program that a setting names.
// It names a folder for the files, since git stops if the one in the settings has gone.
func (r *repo) inGitDir(gitDir string) git.Runner {
	return r.plain.WithEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+gitDir)
}

// firstCommit returns a commit of the range, or "".
func (r *repo) firstCommit(gitDir string, revisions ...string) (string, error) {
	return r.inGitDir(gitDir).Run(slices.Concat([]string{"rev-list", "-1", "--ignore-missing"}, revisions, []string{"--"})...)
}

// hasCommits reports whether the range may hold a commit. It is true if git cannot tell.
func (r *repo) hasCommits(gitDir string, revisions ...string) bool {
	commit, err := r.firstCommit(gitDir, revisions...)
	return commit != "" || err != nil
}
