package show

import (
	"fmt"
	"strings"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func (p *Page) files(label string, paths []string) { p.field(label, slp.FileList(paths)) }

// briefing tells a Peer where it works.
func (p *Page) briefing(b *slp.Briefing) {
	if b == nil {
		return
	}
	p.field("your worktree", b.Path)
	if b.Branch != "" {
		p.Printf("An accept commits your return to the branch %s. Stay on it, and never push.\n", Indented(b.Branch))
	}
	p.Printf("Work only there. Your return takes the files as they are, so you need not commit. Do not git stash: the stash is shared. "+
		"If a dependency is missing, install it there, and borrow none from %s\n", Indented(b.Folder))
	if b.HasSetup {
		p.Printf("What the project's setup made there stays out of your return, even if git status lists it.\n")
	}
	p.files("uncommitted changes that are not yours to commit or undo", b.Loose)
	p.files("in the team's folder, and missing here", b.Missing)
	p.files("the team's changes are merged in; resolve the conflict markers in", b.Markers)
	p.files("these conflict too, and hold no markers; compare each with the team's, since yours will replace it", b.Unmarked)
}

// sharing warns a Peer off what would take the others' work out of a shared folder.
func (p *Page) sharing(peers []string) {
	if len(peers) == 0 {
		return
	}
	p.field("these also have work in this folder", strings.Join(peers, ", "))
	p.Printf("So edit files in place, and write none anew that you did not create. Never git stash, reset, checkout, restore or clean.\n")
}

// snapshot prints what a return would bring.
func (p *Page) snapshot(s *slp.Snapshot, worktree string) {
	const listed = 50
	lines := slp.FirstFew(s.Changed, listed, func(path string) string {
		line := slp.FileList([]string{path})
		if count, isText := s.Lines[path]; isText {
			line += fmt.Sprintf(" +%d -%d", count.Added, count.Removed)
		}
		return line
	})
	p.field("worktree", worktree)
	p.field(fmt.Sprintf("changed in its worktree (%d)", len(s.Changed)), strings.Join(lines, "\n")+"\n")
	p.leftOut(s)
	// A harness asks before it runs git on another folder, but not before this. A return of 0.1.0's has no line counts.
	if s.Lines != nil {
		p.Printf("diff: maestro slp diff %.12s\n", s.Commit)
	} else {
		p.field("diff", s.DiffCommand)
	}
	p.field("to try it before you accept", s.ApplyCommand)
}

func (p *Page) leftOut(s *slp.Snapshot) {
	if s == nil {
		return
	}
	p.files("ignored, and will not arrive unless added with git add -f", s.Ignored)
	p.files("made by the setup, and not committed unless added with git add", s.FromSetup)
	p.files("submodules and nested repositories, whose changes will not arrive", s.Repositories)
	p.files("undone in the worktree, but the human's uncommitted changes stay in", s.Stays)
}

func (p *Page) merge(m *slp.Merge, outcome slp.Flag) {
	if m == nil {
		return
	}
	if m.Branch != "" {
		p.commit(m)
		return
	}
	if m.SetAside != "" {
		p.files("its changes are set aside, and taken out of", m.Changed)
		p.files("its changes have been built on or committed, and remain in", m.Remains)
		p.field("to bring them back", m.SetAside)
		return
	}
	if outcome == slp.Cancelled {
		p.files("what was applied is taken out of", m.Changed)
		p.files("what was applied has been built on, and remains in", m.Remains)
		return
	}
	if len(m.Changed) == 0 {
		p.Printf("no file of the team's folder has changed\n")
	}
	p.field(fmt.Sprintf("merged into the team's folder (%d)", len(m.Changed)), slp.FileList(m.Changed))
	p.mergeNotes(m)
}

func (p *Page) mergeNotes(m *slp.Merge) {
	p.files("the Peer undid the human's uncommitted changes, which stay in", m.Stays)
	if len(m.Lossy) > 0 {
		p.files("git's filters do not reproduce", m.Lossy)
		p.field("the files as they were", m.Replaced)
	}
}

// Applied prints the reply to slp apply.
func (p *Page) Applied(_ *api.ApplyRequest, m slp.Merge) {
	p.Printf("files changed in the project: %d\n", len(m.Changed))
	for _, name := range m.Changed {
		p.Printf("  %s\n", Indented(name))
	}
	p.mergeNotes(&m)
	p.field("undo", m.UndoCommand)
}
