package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/plugin/git"
	"maestro/plugin/worktree/swap"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// Accept merges a return into the team's folder, all of it or nothing. Repeating it changes nothing more.
func (f Folder) Accept(item slp.WorkID, commit string) (slp.Merge, error) {
	result, err := f.merge(item, commit, false)
	if conflict, ok := errors.AsType[*conflictError](err); ok {
		return result, conflict.coded().Hintf(`maestro work note %s "%s" --rework`, item, conflict.advice())
	}
	return result, failed(err, "merge "+item.String()+" into "+f.Path, "mend that, and accept it again")
}

// Apply is Accept for a snapshot of any team that has worked in this repository. As in a refspec,
// "+" before the commit forces it: conflicts are then written out for the caller to resolve.
func (f Folder) Apply(commit string) (slp.Merge, error) {
	commit, force := strings.CutPrefix(commit, "+")
	f, commit, err := f.holding(commit)
	var result slp.Merge
	if err == nil {
		result, err = f.merge(0, commit, force)
	}
	if conflict, ok := errors.AsType[*conflictError](err); ok && conflict.inTheWay {
		return result, conflict.coded().Hintf("move that out of the way, and run the same command again")
	} else if ok {
		return result, conflict.coded().Hintf("send the item back with --rework; or apply it with conflict markers, then resolve those files "+
			"(one that cannot take markers stays, with the Peer's version beside it as <name>%s): %s", besideSuffix, f.applyCommand("+"+commit))
	}
	return result, failed(err, fmt.Sprintf("apply %.64s to %s", commit, f.Path), "mend that, and run the command as maestro status <id> prints it")
}

const besideSuffix = ".returned"

// holding returns the folder with the Home that holds the snapshot, and the snapshot's full name.
func (f Folder) holding(commit string) (Folder, string, error) {
	if len(commit) < 4 || strings.Trim(commit, "0123456789abcdef") != "" {
		return f, commit, errNoSnapshot
	}
	for _, other := range append([]Folder{f}, homes(filepath.Dir(f.Home))...) {
		returns, _ := os.ReadDir(other.store("returns"))
		for _, name := range returns {
			if strings.HasPrefix(name.Name(), commit) {
				f.Home = other.Home
				return f, name.Name(), nil
			}
		}
	}
	return f, commit, nil // it may be one of 0.1.0's
}

var errNoSnapshot = errors.New("it is not a snapshot of a Peer's worktree, or is one that is no longer kept")

// A conflictError names the files that keep a merge from being made.
type conflictError struct {
	paths    []string
	inTheWay bool
	// onBranch says that the other side is the branch's tip.
	onBranch bool
}

func (c *conflictError) Error() string { return c.coded().Message }

func (c *conflictError) coded() *slp.Error {
	if c.inTheWay {
		return slp.Errorf(slp.ApplyConflict, "nothing was changed: the return would replace what git does not hold, such as an ignored file: %s", slp.FileList(c.paths))
	}
	if c.onBranch {
		return slp.Errorf(slp.ApplyConflict, "nothing was committed: the branch's new commits and the Lead both changed: %s", slp.FileList(c.paths))
	}
	return slp.Errorf(slp.ApplyConflict, "nothing was changed: the team's folder and this return both changed: %s", slp.FileList(c.paths))
}

func (c *conflictError) advice() string {
	if c.inTheWay {
		return "<which files to remove or rename>"
	}
	return "resolve the conflicts that your take names"
}

// withFolder calls do while nothing else of Maestro's reads or writes the team's folder.
func (f Folder) withFolder(do func(*repo) error) error {
	r, err := f.open()
	if err != nil {
		return err
	}
	defer r.close()
	unlock, err := r.lockFolder()
	if err != nil {
		return err
	}
	defer unlock()
	return do(r)
}

// retried repeats do while the person keeps changing a file that it is about to replace.
func retried(do func() error) (err error) {
	for range 5 {
		err = do()
		if !errors.Is(err, swap.ErrEdited) {
			break
		}
	}
	return err
}

func (f Folder) merge(item slp.WorkID, commit string, force bool) (result slp.Merge, err error) {
	if !files.Exists(f.store("returns", commit)) {
		if err := f.Upgrade(); err != nil {
			return result, err
		}
	}
	err = f.withFolder(func(r *repo) error {
		work, err := r.readSnapshot(commit)
		if err != nil {
			return err
		}
		if item != 0 {
			work.Item = item
		}
		var made merge
		err = retried(func() error {
			made, err = r.mergeOnce(work, force)
			return err
		})
		if err != nil {
			return err
		}
		result = slp.Merge{Changed: made.paths(), Stays: work.Stays}
		// An accept also answers for an earlier apply of this return, and for its own first try.
		latest, found, err := r.latestMerge(work.Commit)
		if found {
			result.UndoCommand = f.applyCommand(work.Commit) + " --undo"
			result.Lossy = latest.Lossy
			result.Replaced = f.replaced(latest)
			if item != 0 {
				result.Changed = latest.paths()
			}
		}
		return err
	})
	return result, err
}

func (r *repo) readSnapshot(commit string) (work snapshot, err error) {
	found, err := readJSON(r.store("returns", commit), &work)
	if found || err != nil {
		return work, err
	}
	return r.oldSnapshot(commit)
}

func (r *repo) mergeOnce(work snapshot, force bool) (merge, error) {
	brought, err := r.Diff(work.Start, work.Tree)
	if err != nil {
		return merge{}, err
	}
	// A file that a snapshot has held still counts, even if it is ignored by now.
	known := git.PathsOf(slices.DeleteFunc(slices.Clone(brought), func(c git.Change) bool { return !c.From.Exists() }))
	earlier, err := r.mergesOf(work)
	if err != nil {
		return merge{}, err
	}
	for _, m := range earlier {
		known = append(known, m.paths()...)
	}
	team, err := r.captureFolder(known...)
	if err != nil {
		return merge{}, err
	}
	if err := r.guessOldMerge(work, team.tree); err != nil {
		return merge{}, err
	}
	plan, err := r.plan(work, team.tree, false)
	if err != nil {
		return merge{}, err
	}
	if len(plan.conflicts) > 0 {
		if !force {
			return merge{}, &conflictError{paths: plan.conflicts}
		}
		plan.tree, plan.conflicts, err = r.labelPlainly(plan.team, plan.tree, plan.conflicts)
		if err != nil {
			return merge{}, err
		}
		plan.tree, err = r.setBeside(plan, brought)
		if err != nil {
			return merge{}, err
		}
	}
	return r.install(team, merge{Work: work, Before: team.tree, After: plan.tree, Forced: len(plan.conflicts) > 0}, brought)
}

// setBeside adds the Peer's version of each conflicting file that has taken no markers.
func (r *repo) setBeside(p plan, brought []git.Change) (string, error) {
	written, err := r.Diff(p.team, p.tree)
	if err != nil {
		return "", err
	}
	marked := git.ByPath(written)
	var beside []git.Change
	for _, c := range brought {
		if slices.Contains(p.conflicts, c.Path) && marked[c.Path].Path == "" && c.To.Exists() {
			beside = append(beside, git.Change{Path: c.Path + besideSuffix, To: c.To})
		}
	}
	return r.edit(p.tree, beside)
}

// Withdraw takes what was applied of a cancelled item out of the team's folder. It returns the files
// in which that must stay, since somebody has built on it.
func (f Folder) Withdraw(item slp.WorkID) (result slp.Merge, err error) {
	// A cancel needs no git unless something was applied.
	if earlier, err := f.mergesOf(snapshot{Item: item}); err == nil && len(earlier) == 0 {
		return result, f.Recover()
	}
	err = f.withFolder(func(r *repo) error {
		earlier, err := r.mergesOf(snapshot{Item: item})
		earlier = slices.DeleteFunc(earlier, func(m merge) bool { return m.Guessed })
		if err != nil || len(earlier) == 0 {
			return err
		}
		var applied []string
		for _, m := range earlier {
			applied = append(applied, m.paths()...)
		}
		slices.Sort(applied)
		return retried(func() error {
			team, err := r.captureFolder(applied...)
			if err != nil {
				return err
			}
			without, clean, err := r.takeBack(earlier, team.tree)
			if err != nil || !clean {
				result.Remains = slices.Compact(applied)
				return err
			}
			made, err := r.install(team, merge{Before: team.tree, After: without}, nil)
			if err != nil {
				return err
			}
			result.Changed = made.paths()
			for _, m := range earlier {
				m.Undone = true
				err = errors.Join(err, r.saveMerge(m))
			}
			return err
		})
	})
	return result, failed(err, "take what was applied of "+item.String()+" out of "+f.Path, "mend that, and cancel it again")
}

// Undo puts back, byte for byte, the files that the latest merge of a snapshot replaced.
func (f Folder) Undo(commit string) (result slp.Merge, err error) {
	f, commit, err = f.holding(commit)
	if err == nil {
		err = f.withFolder(func(r *repo) error {
			result.Changed, err = r.undo(commit)
			return err
		})
	}
	return result, failed(err, fmt.Sprintf("undo the merge of %.64s", commit), "mend that, and run the command as maestro status <id> prints it")
}

func (r *repo) undo(commit string) ([]string, error) {
	m, found, err := r.latestMerge(commit)
	if !found {
		return []string{}, err
	}
	if edited := r.editedSince(m); len(edited) > 0 {
		return nil, slp.Errorf(slp.ApplyConflict, "nothing was changed, since these files have changed after the merge: %s", slp.FileList(edited)).
			Hintf("undo later merges first, or copy what you need from %s", slp.ShellQuote(r.replaced(m)))
	}
	if err := r.markUnfinished(m); err != nil {
		return nil, err
	}
	return m.paths(), r.rollBack(m)
}
