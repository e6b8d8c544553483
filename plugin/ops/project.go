package ops

import (
	"os"
	"path/filepath"
	"strings"

	"maestro/packs"
	"maestro/plugin/git"
	"maestro/runtime/slp"
	"maestro/store"
	"maestro/store/files"
)

// This file holds what a start looks for, and leaves, in the project.

// movedTeam returns the stopped team whose repository has been moved to g's, store and all, or nil.
func (s *Service) movedTeam(g *slp.Generation) *store.Team {
	if g.CommonDir == "" {
		return nil
	}
	stores, _ := os.ReadDir(filepath.Join(g.CommonDir, "maestro"))
	for _, entry := range stores {
		team, _ := s.Hub.Team(strings.TrimSuffix(entry.Name(), ".db"))
		if team == nil {
			continue
		}
		old := team.View().Generation
		if old.Stopped() && !files.Exists(old.StorePath) && placeInRepository(old) == placeInRepository(g) && old.Branch.Name == g.Branch.Name {
			return team
		}
	}
	return nil
}

func placeInRepository(g *slp.Generation) string {
	within, _ := filepath.Rel(g.CommonDir, g.Project)
	return within
}

// snapshotPack puts the pack at .maestro/SLP.md in the team's folder, where git does not show it.
func (s *Service) snapshotPack(g *slp.Generation, pack []byte) (undo func(), err error) {
	const folder, snapshot, ignore = ".maestro", ".maestro/SLP.md", ".maestro/.gitignore"
	if g.Branch.Name != "" { // the team's loop makes the worktree around it
		if err := os.MkdirAll(g.Folder(), 0o700); err != nil {
			return nil, err
		}
	}
	// Seats can write the project, so no link out of it is followed.
	project, err := os.OpenRoot(g.Folder())
	if err != nil {
		return nil, err
	}
	defer project.Close()
	if err := project.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	made := []string{snapshot}
	// The folder's own rules outrank any that the project has.
	if _, err := project.Lstat(ignore); err != nil {
		if err := project.WriteFile(ignore, []byte("/.gitignore\n/SLP.md*\n"), 0o600); err != nil {
			return nil, err
		}
		made = append(made, ignore)
	}
	// This covers a folder that had rules already.
	if g.CommonDir != "" {
		if err := git.Exclude(g.CommonDir, "**/.maestro/SLP.md*"); err != nil {
			return nil, err
		}
	}
	// What is not an earlier snapshot is somebody's own text.
	old, found, _ := packs.File{Path: filepath.Join(g.Folder(), snapshot)}.Read()
	if found && !s.Hub.Archived(packs.Digest(old)) {
		if err := project.Rename(snapshot, snapshot+".before-"+g.Tag); err != nil {
			return nil, err
		}
	}
	_ = project.Remove(snapshot)
	if err := project.WriteFile(snapshot, pack, 0o600); err != nil {
		return nil, err
	}
	undo = func() {
		for _, name := range append(made, folder) {
			_ = os.Remove(filepath.Join(g.Folder(), name))
		}
	}
	return undo, nil
}
