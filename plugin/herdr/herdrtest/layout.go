package herdrtest

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

type workspace struct {
	id, label         string
	number            int
	lastTab, lastPane int
	tabs              []*tab
	active            *tab
	parent            *workspace // of a group of worktrees; its own, if it is that
}

type tab struct {
	id, label string
	space     *workspace
	panes     []*pane
	focused   *pane
	zoomed    bool
}

type pane struct {
	id, terminalID string
	label, cwd     string
	tab            *tab
	term           *terminal // nil while the server is down or a resume is due
	input          *[]byte
	command        bool // runs a plugin's command, not a shell
	shellOnExit    bool
	agent          agent
	display        string
	announced      string
}

func newTerminalID() string { return "term_" + rand.Text()[:14] }

// idNumber writes a positive number as Herdr's ids do: 1 to 9, then letters.
func idNumber(n int) string {
	const digits = "123456789ABCDEFGHJKMNPQRSTVWXYZ0"
	if n == 0 {
		return ""
	}
	return idNumber((n-1)/len(digits)) + string(digits[(n-1)%len(digits)])
}

func (s *Server) panes() (all []*pane) {
	for _, t := range s.tabs() {
		all = append(all, t.panes...)
	}
	return all
}

func (s *Server) tabs() (all []*tab) {
	for _, w := range s.spaces {
		all = append(all, w.tabs...)
	}
	return all
}

// workspace finds a workspace. No id means the one that the person is looking at.
func (s *Server) workspace(id string) (*workspace, error) {
	for _, w := range s.spaces {
		if w.id == id || id == "" && w == s.focused {
			return w, nil
		}
	}
	return nil, refuse("workspace_not_found", "no workspace %s", id)
}

func (s *Server) tab(id string) (*tab, error) {
	for _, t := range s.tabs() {
		if t.id == id {
			return t, nil
		}
	}
	return nil, refuse("tab_not_found", "no tab %s", id)
}

// pane finds a pane by its id, or by one that it had before a move.
func (s *Server) pane(id string) (*pane, error) {
	for _, p := range s.panes() {
		if p.id == id || s.run != nil && s.run.aliases[id] == p {
			return p, nil
		}
	}
	return nil, refuse("pane_not_found", "no pane %s", id)
}

func (s *Server) focusedPane() *pane {
	if s.focused == nil {
		return nil
	}
	return s.focused.active.focused
}

// target finds the pane to split. No id means the one that the person is looking at.
func (s *Server) target(id string) (*pane, error) {
	if id == "" && s.focused != nil {
		return s.focusedPane(), nil
	}
	return s.pane(id)
}

func (s *Server) addWorkspace(label, cwd string) *workspace {
	s.run.lastWorkspace++
	w := &workspace{id: "w" + idNumber(s.run.lastWorkspace), number: s.run.lastWorkspace, label: cmp.Or(label, filepath.Base(cwd))}
	s.spaces = append(s.spaces, w)
	s.focused = cmp.Or(s.focused, w)
	return w
}

func (w *workspace) addTab(label string) *tab {
	w.lastTab++
	t := &tab{id: w.id + ":t" + idNumber(w.lastTab), label: label, space: w}
	w.tabs = append(w.tabs, t)
	w.active = cmp.Or(w.active, t)
	return t
}

// place puts a pane in a tab. It gets a new id unless it comes from the same workspace.
func (s *Server) place(p *pane, t *tab) {
	if p.tab == nil || p.tab.space != t.space {
		t.space.lastPane++
		p.id = t.space.id + ":p" + idNumber(t.space.lastPane)
		s.inputs[p.id] = p.input
	}
	p.tab = t
	t.panes = append(t.panes, p)
	t.focused = cmp.Or(t.focused, p)
}

// addPane makes a pane in a tab and has start give it a process.
func (s *Server) addPane(t *tab, cwd string, focus bool, start func(*pane) error) (*pane, error) {
	p := &pane{terminalID: newTerminalID(), cwd: cwd, input: new([]byte)}
	s.place(p, t)
	if err := start(p); err != nil {
		s.lift(p, t)
		return nil, err
	}
	if focus {
		s.focus(p)
	}
	s.emit("pane.created", p, object{"pane": s.paneInfo(p)})
	return p, nil
}

// lift takes a pane out of a tab. An emptied tab or workspace goes too.
func (s *Server) lift(p *pane, t *tab) {
	w := t.space
	if t.panes, t.focused = without(t.panes, p, t.focused); len(t.panes) > 0 {
		return
	}
	if w.tabs, w.active = without(w.tabs, t, w.active); len(w.tabs) == 0 {
		s.spaces, s.focused = without(s.spaces, w, s.focused)
	}
}

// without removes an item, and passes the focus on if the item had it.
func without[T any](items []*T, gone, focused *T) ([]*T, *T) {
	at := slices.Index(items, gone)
	items = slices.Concat(items[:at], items[at+1:])
	switch {
	case len(items) == 0:
		focused = nil
	case focused == gone:
		focused = items[min(at, len(items)-1)]
	}
	return items, focused
}

// remove closes panes without a word to subscribers.
func (s *Server) remove(panes ...*pane) {
	for _, p := range panes {
		s.endTerminal(p)
		s.lift(p, p.tab)
	}
}

func (s *Server) emitIfEmptied(w *workspace) {
	if len(w.tabs) == 0 {
		s.emit("workspace.closed", nil, object{"workspace_id": w.id})
	}
}

func (s *Server) focus(p *pane) {
	s.focused, p.tab.space.active, p.tab.focused = p.tab.space, p.tab, p
	for _, shown := range p.tab.panes {
		shown.agent.unseen = false
		s.announce(shown)
	}
	s.emit("pane.focused", p, p.ids())
}

func (s *Server) inView(t *tab) bool { return s.focused != nil && s.focused.active == t }

// folder returns cwd or, as Herdr does without complaint when there is no such folder, the home.
func (s *Server) folder(cwd string) string {
	if info, err := os.Stat(cwd); err == nil && info.IsDir() {
		return cwd
	}
	return s.options.getenv("HOME")
}

func (p *pane) presentCwd() string {
	if p.term == nil {
		return p.cwd
	}
	return cmp.Or(processCwd(p.term.pid), p.cwd)
}

func (p *pane) ids() object { return object{"pane_id": p.id, "workspace_id": p.tab.space.id} }

// present drops the empty strings, which Herdr leaves out.
func present(o object) object {
	for key, value := range o {
		if value == "" {
			delete(o, key)
		}
	}
	return o
}

func (s *Server) paneInfo(p *pane) object {
	info := present(object{
		"pane_id": p.id, "tab_id": p.tab.id, "workspace_id": p.tab.space.id, "terminal_id": p.terminalID,
		"label": p.label, "cwd": p.presentCwd(), "focused": p == s.focusedPane(),
		"agent": p.agent.kind, "agent_status": p.agent.status(), "display_agent": p.display,
	})
	if p.agent.session != nil {
		info["agent_session"] = p.agent.session
	}
	return info
}

func (s *Server) agentInfo(p *pane) object {
	info := s.paneInfo(p)
	info["name"], info["label"] = p.agent.name, ""
	return present(info)
}

func (s *Server) tabInfo(t *tab) object {
	position := strconv.Itoa(slices.Index(t.space.tabs, t) + 1)
	return object{"tab_id": t.id, "workspace_id": t.space.id, "label": cmp.Or(t.label, position), "focused": s.inView(t), "pane_count": len(t.panes)}
}

func (s *Server) workspaceInfo(w *workspace) object {
	info := object{"workspace_id": w.id, "label": w.label, "focused": w == s.focused, "active_tab_id": w.active.id, "tab_count": len(w.tabs)}
	if w.parent != nil {
		info["worktree"] = object{"is_linked_worktree": w.parent != w}
	}
	return info
}

func each[T any](items []T, describe func(T) object) []object {
	infos := make([]object, len(items))
	for i, item := range items {
		infos[i] = describe(item)
	}
	return infos
}
