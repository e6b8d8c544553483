package install

import (
	"errors"
	"fmt"
	"os/exec"
	"time"

	"maestro/plugin/git"
	"maestro/plugin/worktree"
)

func checkGit() Check {
	version, err := git.Check(nil)
	if errors.Is(err, exec.ErrNotFound) {
		return Check{Name: "Git", OK: true, Detail: "not on PATH", Fix: "for --worktree, install git 2.38 or later"}
	}
	if err != nil {
		return Check{Name: "Git", Detail: err.Error(), Fix: "install a newer git"}
	}
	return passed("Git", "%s", version)
}

// checkKept lists the worktrees and snapshots that stopped teams have left.
func checkKept() (checks []Check) {
	for _, kept := range worktree.List(worktree.Root()) {
		until := "you remove the folder"
		if !kept.Until.IsZero() {
			until = kept.Until.Local().Format(time.DateOnly)
		}
		size := fmt.Sprintf("%.1f MB", float64(kept.Bytes)/1e6)
		checks = append(checks, passed("Kept work", "%s: %s, from %s until %s", kept.Path, size, kept.Since.Local().Format(time.DateOnly), until))
	}
	return checks
}
