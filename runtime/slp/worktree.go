package slp

import (
	"slices"
	"strconv"
	"strings"
)

// A Snapshot is a Peer's worktree as one return left it.
type Snapshot struct {
	Commit       string   `json:"commit"`
	Changed      []string `json:"changed"`
	DiffCommand  string   `json:"diffCommand"`
	ApplyCommand string   `json:"applyCommand"`
	// Lines has the counts for each changed text file.
	Lines map[string]Lines `json:"lines,omitzero"`
	// Stays are the files whose loose changes the Peer undid, and a merge leaves in place.
	Stays []string `json:"stays,omitempty"`
	// Ignored files do not arrive, nor do the changes inside Repositories, nor what a branch has FromSetup.
	Ignored      []string `json:"ignored,omitempty"`
	Repositories []string `json:"repositories,omitempty"`
	FromSetup    []string `json:"fromSetup,omitempty"`
	// Merge is set only in an acceptance's entry.
	Merge *Merge `json:"merge,omitempty"`
}

// Lines counts the changes to a text file.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// A Merge is what an accept, a cancel or an apply did to the team's folder.
type Merge struct {
	Changed []string `json:"changed"`
	Stays   []string `json:"stays,omitempty"`
	// Lossy are the files that git's filters do not reproduce. Replaced is the folder with the raw bytes of the old ones.
	Lossy       []string `json:"lossy,omitempty"`
	Replaced    string   `json:"replaced,omitempty"`
	UndoCommand string   `json:"undoCommand,omitempty"`
	// Remains are the files from which cancelled work, applied earlier, could not be taken out.
	Remains []string `json:"remains,omitempty"`
	// Commit is the tip at which accepting a Lead's item left the Branch. Unchecked says that no return had those files.
	Branch    string `json:"branch,omitempty"`
	Commit    string `json:"commit,omitempty"`
	Unchecked bool   `json:"unchecked,omitempty"`
	// SetAside is the command that brings back the changes of a Lead's cancelled item.
	SetAside string `json:"setAside,omitempty"`
}

// A Briefing is what a Peer must know of its worktree when it takes an item.
type Briefing struct {
	Path string `json:"path"`
	// Folder is the team's folder.
	Folder string `json:"folder"`
	// Branch is set for the Lead of a team with one. Folder is then the person's own.
	Branch string `json:"branch,omitempty"`
	// HasSetup says that the project has a setup command, whose files git status may list.
	HasSetup bool `json:"hasSetup,omitempty"`
	// Loose are the files with uncommitted changes that are not the Peer's own.
	Loose []string `json:"loose,omitempty"`
	// Missing are the team's ignored files, submodules and nested repositories.
	Missing []string `json:"missing,omitempty"`
	// Markers are the files in which the take left conflict markers. Unmarked conflict too, and cannot hold any.
	Markers  []string `json:"markers,omitempty"`
	Unmarked []string `json:"unmarked,omitempty"`
}

// FileList writes paths on one line, and counts those that would make it long.
func FileList(paths []string) string {
	const listed = 20
	names := FirstFew(paths, listed, func(path string) string {
		if quoted := strconv.Quote(path); len(quoted) > len(path)+2 || strings.ContainsAny(path, ", ") {
			return quoted
		}
		return path
	})
	return strings.Join(names, ", ")
}

// InHand returns the Peer's items that are neither DONE nor waiting for its worktree. Only 0.1.0 allowed more than one.
func (t *Team) InHand(peer Actor) (items []*Item) {
	for _, item := range t.Items {
		if item.AssignedTo == peer && item.State != Done && !item.Waiting {
			items = append(items, item)
		}
	}
	return items
}

// SharingFolder names the other Peers with unfinished work in the team's folder, if the item is a Peer's and is done there too.
func (t *Team) SharingFolder(item *Item) (peers []string) {
	shares := func(i *Item) bool { return i.AssignedTo.Role() == RolePeer && i.Worktree == "" && i.State != Done }
	if !shares(item) {
		return nil
	}
	for _, other := range t.Items {
		name := string(other.AssignedTo)
		if shares(other) && other.AssignedTo != item.AssignedTo && !slices.Contains(peers, name) {
			peers = append(peers, name)
		}
	}
	return peers
}

// nextTurn gives a Peer's worktree, once that is free, to the item that has waited longest.
func (c *Change) nextTurn(peer Actor) {
	next := c.Unfinished(peer)
	if next == nil || !next.Waiting || len(c.InHand(peer)) > 0 {
		return
	}
	next = c.edit(next)
	next.Waiting = false
	next.WrittenAt = Time{c.Now}
	c.keep(next)
	c.announce(Entry{ID: next.Opened, Act: ActAdd, Actor: next.CreatedBy, Body: next.Summary}, next, nil)
}
