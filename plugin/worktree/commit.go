package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store/failpoint"
	"maestro/store/files"
)

// Commit commits a return of the Lead's to the branch, merged onto its tip. Repeating it changes nothing more.
// It runs no hook and signs nothing: a seat may have written the one, and nobody is there to unlock the other.
//
// passed are the returns under review that have passed the team's check. If work is one of them, the
// merge is refused unless a check has seen its result.
func (b Branch) Commit(item slp.WorkID, message, work string, passed ...string) (result slp.Merge, err error) {
	err = b.with(func(o *loadedBranch) error {
		result, err = o.commit(item, message, work, passed)
		return err
	})
	if conflict, ok := errors.AsType[*conflictError](err); ok {
		return result, conflict.coded().Hintf(`maestro work note %s "%s" --rework`, item, conflict.advice())
	}
	return result, failed(err, "commit "+item.String()+" to "+b.tree.folder.Branch.Name, "mend that, and accept it again")
}

func (o *loadedBranch) commit(item slp.WorkID, message, work string, passed []string) (slp.Merge, error) {
	at := slices.IndexFunc(o.Steps, func(s step) bool { return s.Kind == returned && s.Work == work })
	if at < 0 {
		return slp.Merge{}, errNoSnapshot
	}
	if done := o.last(committed, item); done > at && o.holds(o.Steps[done].Result.Commit) {
		return o.Steps[done].Result, nil
	}
	if err := o.checkOnBranch(); err != nil {
		return slp.Merge{}, err
	}
	since, err := o.alreadyCommitted(at)
	if err != nil {
		return slp.Merge{}, err
	}
	if err := o.follow(false); err != nil {
		return slp.Merge{}, err
	}
	tree, conflicts, err := o.mergeTrees(since, side{o.Steps[at].Tree, yourSide}, side{o.baseTree, branchSide})
	if err != nil {
		return slp.Merge{}, err
	}
	if len(conflicts) > 0 {
		return slp.Merge{}, &conflictError{paths: conflicts, onBranch: true}
	}

	result := slp.Merge{Branch: o.Branch.Name, Commit: o.base, Unchecked: tree != o.Steps[at].Tree && !o.checked(tree, passed)}
	if result.Unchecked && slices.Contains(passed, work) {
		return slp.Merge{}, slp.Errorf(slp.ApplyConflict, "nothing was committed: the branch has gained commits, and the check has not seen this return merged with them").
			Hintf(`maestro work note %s "return it again, which checks the merge" --rework`, item)
	}
	if tree != o.baseTree {
		result.Commit, err = o.publish(tree, message)
		if err != nil {
			return slp.Merge{}, err
		}
	}
	changes, err := o.stageAll(result.Commit)
	if err != nil {
		return slp.Merge{}, err
	}
	result.Changed = git.PathsOf(changes)
	if err := o.note(step{Kind: committed, Item: item, Tree: tree, Work: work, Result: result}); err != nil {
		return slp.Merge{}, err
	}
	failpoint.Hit("before moving a branch")
	defer failpoint.Hit("after moving a branch")
	// Through HEAD, whose log so gets the new base in the same step.
	return result, o.plain.Do("update-ref", "-m", "commit: "+item.String(), "HEAD", result.Commit, o.base)
}

// checked reports whether the tree is that of a passed return, or of one that has been committed as it was.
func (j journal) checked(tree string, passed []string) bool {
	return slices.ContainsFunc(j.Steps, func(s step) bool {
		return s.Tree == tree && (s.Kind == returned && slices.Contains(passed, s.Work) || s.Kind == committed && !s.Result.Unchecked)
	})
}

// holds reports whether the commit is on the branch.
func (o *loadedBranch) holds(commit string) bool {
	return o.plain.Do("merge-base", "--is-ancestor", commit, o.ref()) == nil
}

// alreadyCommitted returns the tree from which the changes of the return at that step count.
// The Lead's items share a folder, so another's commit may hold some of them, or all.
func (o *loadedBranch) alreadyCommitted(at int) (string, error) {
	own := o.Steps[at]
	latest := -1
	for _, s := range o.Steps[at+1:] {
		if s.Kind == cancelled && o.last(taken, s.Item) < at {
			return "", slp.Errorf(slp.ApplyConflict, "nothing was committed: this return may hold changes of %s, which has been cancelled since", s.Item).
				Hintf(`maestro work note %s "return it again" --rework`, own.Item)
		}
		if s.Kind == committed && o.holds(s.Result.Commit) {
			latest = max(latest, o.last(returned, s.Item))
		}
	}
	if latest >= 0 {
		return o.Steps[min(latest, at)].Tree, nil
	}
	return o.treeOf(own.Base)
}

// publish makes the person's commit of a snapshot, and copies into the repository all that it needs.
func (o *loadedBranch) publish(tree, message string) (string, error) {
	person := o.AsPerson(o.Env)
	if err := person.CheckIdentity(); err != nil {
		return "", err
	}
	commit, err := person.Line(message, "commit-tree", "--no-gpg-sign", "-p", o.base, tree)
	if err != nil {
		return "", err
	}
	if err := o.publishLFS(tree); err != nil {
		return "", err
	}
	return commit, o.copyObjects(o.plain, commit+"\n^"+o.base+"\n", "--revs")
}

// publishLFS copies the content of the tree's new Git LFS pointers to the person's own storage.
func (o *loadedBranch) publishLFS(tree string) error {
	if !files.Exists(o.store("lfs", "objects")) {
		return nil
	}
	patch, err := o.Run("diff-tree", "-r", "--text", "--unified=0", "-G^oid sha256:", o.baseTree, tree)
	if err != nil {
		return err
	}
	for _, match := range regexp.MustCompile(`(?m)^\+oid sha256:([0-9a-f]{64})$`).FindAllStringSubmatch(patch, -1) {
		id := match[1]
		name := filepath.Join("objects", id[:2], id[2:4], id)
		from := o.store("lfs", name)
		to := filepath.Join(o.lfsStorage(), name)
		if files.Exists(to) || !files.Exists(from) {
			continue
		}
		// LFS would believe half a file.
		if err := files.Copy(from, to+".new"); err != nil {
			return err
		}
		if err := os.Rename(to+".new", to); err != nil {
			return err
		}
	}
	return nil
}
