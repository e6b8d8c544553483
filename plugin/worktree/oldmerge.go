package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"maestro/plugin/git"
)

// guessOldMerge makes up for the record that 0.1.0 did not keep of an apply, so that a rework can
// replace it. As 0.1.0 did, it goes by what the files hold. The team's folder must be locked.
func (r *repo) guessOldMerge(work snapshot, team string) error {
	if len(work.Earlier) == 0 {
		return nil
	}
	recorded, err := r.mergesOf(work)
	if err != nil || len(recorded) > 0 {
		return err
	}
	without := team
	for _, returned := range slices.Backward(work.Earlier) {
		without, err = r.mergePreferring(without, returned, work.Start)
		if err != nil {
			return err
		}
	}
	if without == team {
		return nil
	}
	applied, err := r.mergePreferring(work.Start, without, team)
	if err != nil {
		return err
	}
	_, folderErr := r.own(without, team)
	_, workErr := r.own(work.Start, applied)
	number, numberErr := r.nextMerge()
	if err := errors.Join(folderErr, workErr, numberErr); err != nil {
		return err
	}
	work.Commit = applied // no commit has just these changes
	work.Tree = applied
	return r.saveMerge(merge{Number: number, Work: work, Before: without, After: team, Guessed: true})
}

// mergePreferring makes the change from base to theirs in ours, but for the parts that conflict.
func (r *repo) mergePreferring(ours, base, theirs string) (string, error) {
	merged, conflicts, err := r.mergeTrees(base, side{ours, teamSide}, side{theirs, peerSide})
	if err != nil || len(conflicts) == 0 {
		return merged, err
	}
	written, writtenErr := r.Diff(ours, merged)
	brought, broughtErr := r.Diff(base, theirs)
	if err := errors.Join(writtenErr, broughtErr); err != nil {
		return "", err
	}
	changeOf := git.ByPath(brought)
	for i, c := range written {
		if slices.Contains(conflicts, c.Path) {
			written[i].To, err = r.mergeFilePreferring(c.From, changeOf[c.Path].From, changeOf[c.Path].To)
			if err != nil {
				return "", err
			}
		}
	}
	return r.edit(ours, slices.DeleteFunc(written, func(c git.Change) bool { return c.From == c.To }))
}

// mergeFilePreferring is mergePreferring for one file. Any but a text file stays as ours.
func (r *repo) mergeFilePreferring(ours, base, theirs git.Entry) (git.Entry, error) {
	if !ours.Regular() || !base.Regular() || !theirs.Regular() {
		return ours, nil
	}
	texts, err := r.texts(ours, base, theirs)
	if texts == nil {
		return ours, err
	}
	args := []string{"merge-file", "--ours", "--stdout"}
	for i, lines := range texts {
		path := filepath.Join(r.temp, "version"+strconv.Itoa(i))
		if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
			return ours, err
		}
		args = append(args, path)
	}
	merged, err := r.Pipe("", args...)
	if err != nil {
		return ours, err
	}
	ours.ID, err = r.WriteBlob(merged)
	return ours, err
}
