package worktree

import (
	"fmt"
	"path/filepath"

	"maestro/runtime/slp"
)

// Of returns the worktree of one of a generation's Peers.
func Of(g *slp.Generation, peer slp.Actor) Tree {
	return Tree{
		Project:   g.Project,
		CommonDir: g.CommonDir,
		Dir:       filepath.Join(g.Worktrees, string(peer)),
		Ref:       fmt.Sprintf("refs/maestro/%s/g%d/%s", g.ID, g.Number, peer),
	}
}
