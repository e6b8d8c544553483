package ops

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"maestro/packs"
	"maestro/plugin/worktree"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

// This file holds what a start looks for, and leaves, in the project.

// moved returns the stopped team whose repository has been moved to g's, store and all, or nil.
func (s *Service) moved(g *slp.Generation) *store.Team {
	if g.CommonDir == "" {
		return nil
	}
	place := func(g *slp.Generation) string {
		within, _ := filepath.Rel(g.CommonDir, g.Project)
		return within
	}
	stores, _ := os.ReadDir(filepath.Join(g.CommonDir, "maestro"))
	for _, entry := range stores {
		if team, _ := s.Hub.Team(strings.TrimSuffix(entry.Name(), ".db")); team != nil {
			if old := team.View(); old.Stopped() && !files.Exists(old.StorePath) && place(old.Generation) == place(g) {
				return team
			}
		}
	}
	return nil
}

// snapshotPack puts the pack at <project>/.maestro/SLP.md, where git does not show it.
func (s *Service) snapshotPack(g *slp.Generation, pack []byte) (undo func(), err error) {
	const folder, snapshot, ignore = ".maestro", ".maestro/SLP.md", ".maestro/.gitignore"
	// Seats can write the project, so no link out of it is followed.
	project, err := os.OpenRoot(g.Project)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if err := project.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// The folder's own rules outrank any that the project has.
	made := []string{snapshot, folder}
	if _, absent := project.Lstat(ignore); absent != nil {
		made, err = append([]string{ignore}, made...), project.WriteFile(ignore, []byte("/.gitignore\n/SLP.md*\n"), 0o600)
	}
	if g.CommonDir != "" { // for a folder that has rules already
		err = cmp.Or(err, worktree.Exclude(g.CommonDir, "**/.maestro/SLP.md*"))
	}
	// What is not an earlier snapshot is somebody's own text.
	if old, found, _ := (packs.File{Path: filepath.Join(g.Project, snapshot)}).Read(); found && !s.Hub.Archived(packs.Digest(old)) {
		err = cmp.Or(err, project.Rename(snapshot, snapshot+".before-"+g.Tag))
	}
	if err != nil {
		return nil, err
	}
	_ = project.Remove(snapshot)
	return func() {
		for _, name := range made {
			_ = os.Remove(filepath.Join(g.Project, name))
		}
	}, project.WriteFile(snapshot, pack, 0o600)
}
