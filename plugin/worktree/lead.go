package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// This file holds the Lead's take and return on a branch. All its items share the one folder.

// A step is one thing that happened to an item of the Lead's.
type step struct {
	Kind stepKind   `json:"kind"`
	Item slp.WorkID `json:"item"`
	// Tree is the folder as the step left it, and Base the commit that its files rested on.
	Base string `json:"base"`
	Tree string `json:"tree"`
	// Work is the snapshot that the step made or committed.
	Work   string    `json:"work,omitempty"`
	Result slp.Merge `json:"result,omitzero"`
	// Ignored is what git ignored before a cancel.
	Ignored []string `json:"ignored,omitempty"`
}

type stepKind string

const (
	taken     stepKind = "taken"
	returned  stepKind = "returned"
	committed stepKind = "committed"
	cancelled stepKind = "cancelled"
)

// A journal is what Maestro remembers of the branch's worktree.
type journal struct {
	Steps []step `json:"steps"`
	// Conflicts are the files that conflicted when a take merged the branch's new commits in.
	Conflicts []string `json:"conflicts,omitempty"`
	// Warned holds, for each doubt about a return, the request that was refused for it.
	Warned map[string]string `json:"warned,omitempty"`
}

// last returns the index of the item's latest step of that kind, or -1.
func (j journal) last(kind stepKind, item slp.WorkID) int {
	for i, s := range slices.Backward(j.Steps) {
		if s.Kind == kind && s.Item == item {
			return i
		}
	}
	return -1
}

// A loadedBranch is a Branch with its repository and its journal, while the team's folder is locked.
type loadedBranch struct {
	*repo
	journal
	tree Tree
	// base is the commit that the files rest on. The branch's tip may have moved on from it.
	base, baseTree string
}

// with is open for a team at work: it first brings back a worktree that was deleted.
func (b Branch) with(do func(*loadedBranch) error) error {
	if err := b.make(); err != nil {
		return err
	}
	return b.open(func(o *loadedBranch) error {
		if err := o.restore(); err != nil {
			return err
		}
		return do(o)
	})
}

func (b Branch) open(do func(*loadedBranch) error) error {
	return b.tree.folder.withFolder(func(r *repo) error {
		o := &loadedBranch{repo: r, tree: b.tree}
		if _, err := readJSON(b.tree.file("journal.json"), &o.journal); err != nil {
			return err
		}
		base, err := r.plain.Base()
		if err != nil {
			return err
		}
		o.base = base
		o.baseTree, err = r.treeOf(base)
		if err != nil {
			return err
		}
		return do(o)
	})
}

func (o *loadedBranch) save() error { return writeJSON(o.tree.file("journal.json"), o.journal) }

func (o *loadedBranch) note(s step) error {
	s.Base = o.base
	o.Steps = append(o.Steps, s)
	return o.save()
}

// restore gives a worktree that was made anew the files that the last step saw.
func (o *loadedBranch) restore() error {
	if !files.Exists(o.tree.file("restore")) {
		return nil
	}
	if len(o.Steps) > 0 {
		last := o.Steps[len(o.Steps)-1]
		if err := o.write(func(*capture) (string, error) { return last.Tree, nil }); err != nil {
			return err
		}
		if err := o.restOn(last.Base); err != nil {
			return err
		}
	}
	return os.Remove(o.tree.file("restore"))
}

// write takes the folder from the tree that it holds to the one that plan makes of it.
func (o *loadedBranch) write(plan func(now *capture) (string, error)) error {
	return retried(func() error {
		c, err := o.captureFolder()
		if err != nil {
			return err
		}
		next, err := plan(c)
		if err != nil || next == c.tree {
			return err
		}
		_, err = o.install(c, merge{Before: c.tree, After: next}, nil)
		return err
	})
}

// stageAll brings git's own index from the base to a commit.
func (o *loadedBranch) stageAll(commit string) ([]git.Change, error) {
	changes, err := o.Diff(o.base, commit)
	if err != nil {
		return nil, err
	}
	return changes, o.plain.In(o.top, filepath.Join(o.gitDir, "index")).SetEntries(changes)
}

// restOn records that the files now rest on the commit.
func (o *loadedBranch) restOn(commit string) (err error) {
	if _, err := o.stageAll(commit); err != nil {
		return err
	}
	if err := o.noteBase(o.plain, commit); err != nil {
		return err
	}
	o.base = commit
	o.baseTree, err = o.treeOf(commit)
	return err
}

// checkOnBranch refuses a worktree in which somebody has switched to another branch.
func (o *loadedBranch) checkOnBranch() error {
	ref, err := o.plain.Run("symbolic-ref", "--quiet", "HEAD")
	if ref == o.ref() || err != nil && !git.SaidNo(err) {
		return err
	}
	return slp.Errorf(slp.WorktreeFailed, "the team's folder is no longer on its branch, %s", o.Branch.Name).
		Hintf("the Lead runs git switch %s, and merges in what it has committed elsewhere; then run this again", slp.ShellQuote(o.Branch.Name))
}

// follow merges into the folder the commits that the branch has gained. Unless force is set, a conflict changes nothing.
func (o *loadedBranch) follow(force bool) error {
	tip, err := o.Run("rev-parse", "--verify", o.ref())
	if err != nil || tip == o.base {
		return err
	}
	tipTree, err := o.treeOf(tip)
	if err != nil {
		return err
	}
	err = o.write(func(now *capture) (string, error) {
		tree, conflicts, err := o.mergeTrees(o.baseTree, side{now.tree, yourSide}, side{tipTree, branchSide})
		if err != nil || len(conflicts) == 0 {
			return tree, err
		}
		if !force {
			return "", &conflictError{paths: conflicts, onBranch: true}
		}
		tree, o.Conflicts, err = o.labelPlainly(now.tree, tree, conflicts)
		if err != nil {
			return "", err
		}
		return tree, o.save()
	})
	if err != nil {
		return err
	}
	return o.restOn(tip)
}

// Take merges the branch's new commits into the folder, and returns what the Lead must know.
func (b Branch) Take(item slp.WorkID) (slp.Briefing, error) {
	f := b.tree.folder
	briefing := slp.Briefing{Path: f.Path, Folder: f.Project, Branch: f.Branch.Name}
	err := b.with(func(o *loadedBranch) error {
		// On another branch there is nothing to merge. The return will say how to get back.
		if o.checkOnBranch() == nil {
			if err := o.follow(true); err != nil {
				return err
			}
		}
		briefing.Markers = withMarkers(o.top, o.Conflicts)
		briefing.Unmarked = slices.DeleteFunc(slices.Clone(o.Conflicts), func(path string) bool { return slices.Contains(briefing.Markers, path) })
		if o.last(taken, item) >= 0 {
			return nil
		}
		c, err := o.captureFolder()
		if err != nil {
			return err
		}
		return o.note(step{Kind: taken, Item: item, Tree: c.tree})
	})
	return briefing, failed(err, "get the worktree "+b.tree.dir+" ready", "mend that and take it again, or say so in a note with --blocked")
}

// CatchUp merges the branch's new commits into the folder, so that a return's check sees them.
// It reports whether there were any.
func (b Branch) CatchUp(item slp.WorkID) (merged bool, err error) {
	err = b.with(func(o *loadedBranch) error {
		if err := o.checkOnBranch(); err != nil {
			return err
		}
		before := o.base
		err := o.follow(false)
		merged = o.base != before
		return err
	})
	if conflict, ok := errors.AsType[*conflictError](err); ok {
		return false, conflict.coded().Hintf("maestro work take %s merges them in; resolve what it names, and return again", item)
	}
	return merged, failed(err, "merge the branch's new commits into "+b.tree.dir, "mend that and return again, or say so in a note with --blocked")
}

// Return takes the snapshot that an accept will commit.
func (b Branch) Return(item slp.WorkID, request string) (result slp.Snapshot, err error) {
	err = b.with(func(o *loadedBranch) error {
		if err := o.checkOnBranch(); err != nil {
			return err
		}
		if err := refuseMarkers(item, withMarkers(o.top, o.Conflicts)); err != nil {
			return err
		}
		c, err := o.captureFolder()
		if err != nil {
			return err
		}
		if err := o.refuseDoubtful(item, request, c.tree); err != nil {
			return err
		}
		result, err = o.keepWork(snapshot{Item: item, Peer: slp.Lead, Start: o.baseTree, Tree: c.tree}, o.top)
		if err != nil {
			return err
		}
		result.ApplyCommand = "" // the files are in the team's folder already
		if err := o.nameLeftOut(c, &result); err != nil {
			return err
		}
		o.Conflicts = nil
		return o.note(step{Kind: returned, Item: item, Tree: c.tree, Work: result.Commit})
	})
	return result, failed(err, "record the worktree "+b.tree.dir, "mend that and return again, or say so in a note with --blocked")
}

// nameLeftOut adds to a return what its check can see, and its commit will lack.
func (o *loadedBranch) nameLeftOut(c *capture, result *slp.Snapshot) error {
	s, err := o.tree.readState()
	if err != nil {
		return err
	}
	result.Ignored = s.seatsIgnored(c)
	result.Repositories = repositories(o.changedRepositories(c, o.Branch.Start), o.outdatedSubmodules(c, o.Branch.Start))
	if o.Setup == "" || len(c.given.Files)+len(c.given.Repositories) == 0 {
		return nil
	}
	result.FromSetup, err = c.List("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
	result.FromSetup = slices.DeleteFunc(result.FromSetup, func(path string) bool {
		return slices.Contains(result.Repositories, strings.TrimSuffix(path, "/"))
	})
	return err
}
