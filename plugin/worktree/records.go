package worktree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"maestro/plugin/worktree/swap"
)

// A merge is the record of one change to the team's folder. It is written before any file is.
type merge struct {
	Number int      `json:"number"`
	Work   snapshot `json:"work"`
	// Before and After are snapshots of the team's folder.
	Before string      `json:"before"`
	After  string      `json:"after"`
	Files  []swap.File `json:"files"`
	Lossy  []string    `json:"lossy,omitempty"`
	// Forced says that the merge wrote conflict markers.
	Forced bool `json:"forced,omitempty"`
	Undone bool `json:"undone,omitempty"`
	// Guessed says that 0.1.0 seems to have made the merge. Somebody else may have made the same changes.
	Guessed bool `json:"guessed,omitempty"`
	// Settled says that the merge is no longer taken back before the next one of the same work.
	Settled bool `json:"settled,omitempty"`
}

func (m merge) paths() []string {
	paths := make([]string, len(m.Files))
	for i, file := range m.Files {
		paths[i] = file.Path
	}
	return paths
}

// replaced is the folder with the raw bytes of each file that the merge replaced.
func (f Folder) replaced(m merge) string { return f.store("replaced", strconv.Itoa(m.Number)) }

func (f Folder) saveMerge(m merge) error {
	m.Work.Sums = nil
	return writeJSON(f.store("merges", fmt.Sprintf("%06d.json", m.Number)), m)
}

// merges returns the records in order.
func (f Folder) merges() ([]merge, error) {
	names, _ := os.ReadDir(f.store("merges"))
	var all []merge
	for _, name := range names {
		if filepath.Ext(name.Name()) != ".json" {
			continue
		}
		var m merge
		if _, err := readJSON(f.store("merges", name.Name()), &m); err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}

// nextMerge returns the number of the next record.
func (f Folder) nextMerge() (int, error) {
	all, err := f.merges()
	return len(all) + 1, err
}

// mergesOf returns the merges that have brought the work into the team's folder.
func (f Folder) mergesOf(work snapshot) ([]merge, error) {
	all, err := f.merges()
	return slices.DeleteFunc(all, func(m merge) bool {
		return m.Undone || m.Settled || m.Work.Commit == "" || !m.Work.sameWork(work)
	}), err
}

func (f Folder) latestMerge(commit string) (latest merge, found bool, err error) {
	all, err := f.merges()
	for _, m := range slices.Backward(all) {
		if strings.HasPrefix(m.Work.Commit, commit) && !m.Undone && len(m.Files) > 0 {
			return m, true, nil
		}
	}
	return merge{}, false, err
}

// settle records that a worktree's new start holds what these merges brought.
func (f Folder) settle(merges []merge) error {
	for _, m := range merges {
		m.Settled = true
		if err := f.saveMerge(m); err != nil {
			return err
		}
	}
	return nil
}
