package herdrtest

import (
	"cmp"
	"slices"
	"strings"
)

// params has the fields of every method.
type params struct {
	PaneID       string `json:"pane_id"`
	TabID        string `json:"tab_id"`
	WorkspaceID  string `json:"workspace_id"`
	TargetPaneID string `json:"target_pane_id"`
	PluginID     string `json:"plugin_id"`
	ActionID     string `json:"action_id"`

	Target, Label, Name, Cwd, Text, Format, Title, Sound, Agent, Path, Entrypoint, Placement, Mode string

	Source       any // a reporter's name, or where a plugin came from
	Focus        bool
	Enabled      *bool
	Env          map[string]string
	Keys         []string
	Display      string   `json:"display_agent"`
	ClearDisplay bool     `json:"clear_display_agent"`
	SessionID    string   `json:"agent_session_id"`
	ResumeArgv   []string `json:"resume_argv"`
	Destination  struct {
		Type, Label string
		TabID       string `json:"tab_id"`
		WorkspaceID string `json:"workspace_id"`
	}
	Subscriptions []struct {
		Type   string
		PaneID string `json:"pane_id"`
	}

	entered chan struct{} // closed once a prompt's Enter is written
}

type handler func(*Server, *params) (object, error)

var methods = map[string]struct {
	required string
	do       handler
}{
	"ping":              {"", (*Server).ping},
	"session.snapshot":  {"", (*Server).snapshot},
	"events.subscribe":  {"subscriptions", nil},
	"notification.show": {"title", (*Server).notify},

	"workspace.list":   {"", (*Server).listWorkspaces},
	"workspace.create": {"", (*Server).createWorkspace},
	"workspace.rename": {"workspace_id label", onWorkspace((*Server).renameWorkspace)},
	"workspace.focus":  {"workspace_id", onWorkspace((*Server).focusWorkspace)},
	"workspace.close":  {"workspace_id", onWorkspace((*Server).closeWorkspace)},

	"worktree.create": {"cwd", (*Server).createWorktree},

	"tab.create": {"", onWorkspace((*Server).createTab)},
	"tab.rename": {"tab_id label", onTab((*Server).renameTab)},
	"tab.focus":  {"tab_id", onTab((*Server).focusTab)},
	"tab.close":  {"tab_id", onTab((*Server).closeTab)},

	"pane.list":                 {"", (*Server).listPanes},
	"pane.split":                {"direction", (*Server).split},
	"pane.get":                  {"pane_id", onPane((*Server).getPane)},
	"pane.rename":               {"pane_id", onPane((*Server).renamePane)},
	"pane.focus":                {"pane_id", onPane((*Server).focusPane)},
	"pane.move":                 {"pane_id destination", onPane((*Server).move)},
	"pane.zoom":                 {"pane_id mode", onPane((*Server).zoom)},
	"pane.close":                {"pane_id", onPane((*Server).closePane)},
	"pane.read":                 {"pane_id source", onTerminal((*Server).read)},
	"pane.process_info":         {"", onTerminal((*Server).processInfo)},
	"pane.send_text":            {"pane_id text", onTerminal((*Server).sendText)},
	"pane.send_keys":            {"pane_id keys", onTerminal((*Server).sendInput)},
	"pane.send_input":           {"pane_id", onTerminal((*Server).sendInput)},
	"pane.report_metadata":      {"pane_id source", onPane((*Server).reportMetadata)},
	"pane.report_agent_session": {"pane_id source agent", onPane((*Server).reportSession)},

	"agent.list":      {"", (*Server).listAgents},
	"agent.get":       {"target", onAgent((*Server).getAgent)},
	"agent.rename":    {"target", onAgent((*Server).renameAgent)},
	"agent.explain":   {"target", onAgent((*Server).explain)},
	"agent.prompt":    {"target text", onAgent((*Server).prompt)},
	"agent.send_keys": {"target keys", onAgent((*Server).sendKeys)},

	"plugin.list":          {"", func(s *Server, in *params) (object, error) { return s.registry.list(in) }},
	"plugin.link":          {"path", func(s *Server, in *params) (object, error) { return s.registry.link(in) }},
	"plugin.unlink":        {"plugin_id", func(s *Server, in *params) (object, error) { return s.registry.unlink(in) }},
	"plugin.action.invoke": {"action_id", (*Server).invoke},
	"plugin.log.list":      {"", (*Server).listHooks},
	"plugin.pane.open":     {"plugin_id entrypoint", (*Server).openPluginPane},
}

// on makes a handler of a method that acts on the thing that find returns.
func on[T any](do func(*Server, T, *params) (object, error), find func(*Server, *params) (T, error)) handler {
	return func(s *Server, in *params) (object, error) {
		found, err := find(s, in)
		if err != nil {
			return nil, err
		}
		return do(s, found, in)
	}
}

func onWorkspace(do func(*Server, *workspace, *params) (object, error)) handler {
	return on(do, func(s *Server, in *params) (*workspace, error) { return s.workspace(in.WorkspaceID) })
}

func onTab(do func(*Server, *tab, *params) (object, error)) handler {
	return on(do, func(s *Server, in *params) (*tab, error) { return s.tab(in.TabID) })
}

func onPane(do func(*Server, *pane, *params) (object, error)) handler {
	return on(do, func(s *Server, in *params) (*pane, error) { return s.pane(in.PaneID) })
}

func onAgent(do func(*Server, *pane, *params) (object, error)) handler {
	return on(do, func(s *Server, in *params) (*pane, error) { return s.agent(in.Target) })
}

// onTerminal is onPane for methods that deny a pane exists while it awaits its resume.
func onTerminal(do func(*Server, *pane, *params) (object, error)) handler {
	return onPane(func(s *Server, p *pane, in *params) (object, error) {
		if p.term == nil {
			return nil, refuse("pane_not_found", "no pane %s", p.id)
		}
		return do(s, p, in)
	})
}

func done() object { return object{"type": "ok"} }

func (s *Server) ping(*params) (object, error) {
	protocol := 22
	if s.old() {
		protocol = 20
	}
	return object{"type": "pong", "version": s.options.Version, "protocol": protocol}, nil
}

func (s *Server) snapshot(*params) (object, error) {
	return object{"type": "session_snapshot", "snapshot": object{
		"version": s.options.Version, "workspaces": each(s.spaces, s.workspaceInfo), "tabs": each(s.tabs(), s.tabInfo),
		"panes": each(s.panes(), s.paneInfo), "agents": each(s.agents(), s.agentInfo),
	}}, nil
}

// notify shows nothing, like a Herdr with its default settings.
func (s *Server) notify(in *params) (object, error) {
	if !slices.Contains([]string{"", "none", "done", "request"}, in.Sound) {
		return nil, refuse("invalid_request", "no sound %q", in.Sound)
	}
	if strings.TrimSpace(in.Title) == "" {
		return nil, refuse("invalid_params", "a notification needs a title")
	}
	return object{"type": "notification_show", "shown": false, "reason": "disabled"}, nil
}

func (s *Server) listWorkspaces(*params) (object, error) {
	return object{"type": "workspace_list", "workspaces": each(s.spaces, s.workspaceInfo)}, nil
}

func (s *Server) addShell(t *tab, in *params) (*pane, error) {
	return s.addPane(t, in.Cwd, in.Focus, func(p *pane) error { return s.startShell(p, in.Env) })
}

func (s *Server) createWorkspace(in *params) (object, error) {
	w := s.addWorkspace(in.Label, s.folder(in.Cwd))
	in.Label = ""
	result, err := s.createTab(w, in)
	if err != nil {
		return nil, err
	}
	s.emit("workspace.created", w.active.focused, object{"workspace": s.workspaceInfo(w)})
	result["type"], result["workspace"] = "workspace_created", s.workspaceInfo(w)
	return result, nil
}

// createWorktree makes no checkout, only its workspace, under the first that stands in the folder.
func (s *Server) createWorktree(in *params) (object, error) {
	at := slices.IndexFunc(s.spaces, func(w *workspace) bool { return w.tabs[0].panes[0].cwd == in.Cwd })
	if at < 0 {
		return nil, refuse("workspace_not_found", "no workspace stands in %s", in.Cwd)
	}
	result, err := s.createWorkspace(in)
	if parent := s.spaces[at]; err == nil {
		parent.parent, s.spaces[len(s.spaces)-1].parent = parent, parent
	}
	return result, err
}

func (s *Server) renameWorkspace(w *workspace, in *params) (object, error) {
	w.label = in.Label
	s.emit("workspace.renamed", w.active.focused, object{"workspace_id": w.id, "label": w.label})
	return object{"type": "workspace_info", "workspace": s.workspaceInfo(w)}, nil
}

func (s *Server) focusWorkspace(w *workspace, _ *params) (object, error) {
	s.focus(w.active.focused)
	return object{"type": "workspace_info", "workspace": s.workspaceInfo(w)}, nil
}

func (s *Server) closeWorkspace(w *workspace, _ *params) (object, error) {
	for _, t := range w.tabs {
		s.remove(t.panes...)
	}
	s.emitIfEmptied(w)
	return done(), nil
}

func (s *Server) createTab(w *workspace, in *params) (object, error) {
	p, err := s.addShell(w.addTab(in.Label), in)
	if err != nil {
		return nil, err
	}
	s.emit("tab.created", p, object{"tab": s.tabInfo(p.tab)})
	return object{"type": "tab_created", "tab": s.tabInfo(p.tab), "root_pane": s.paneInfo(p)}, nil
}

func (s *Server) renameTab(t *tab, in *params) (object, error) {
	t.label = in.Label
	s.emit("tab.renamed", t.focused, object{"tab_id": t.id, "workspace_id": t.space.id, "label": t.label})
	return object{"type": "tab_info", "tab": s.tabInfo(t)}, nil
}

func (s *Server) focusTab(t *tab, _ *params) (object, error) {
	s.focus(t.focused)
	return object{"type": "tab_info", "tab": s.tabInfo(t)}, nil
}

func (s *Server) closeTab(t *tab, _ *params) (object, error) {
	s.remove(t.panes...)
	s.emit("tab.closed", nil, object{"tab_id": t.id, "workspace_id": t.space.id})
	s.emitIfEmptied(t.space)
	return done(), nil
}

func (s *Server) listPanes(in *params) (object, error) {
	panes := slices.DeleteFunc(s.panes(), func(p *pane) bool { return in.WorkspaceID != "" && p.tab.space.id != in.WorkspaceID })
	return object{"type": "pane_list", "panes": each(panes, s.paneInfo)}, nil
}

func (s *Server) split(in *params) (object, error) {
	beside, err := s.target(in.TargetPaneID)
	if err != nil {
		return nil, err
	}
	in.Cwd = cmp.Or(in.Cwd, beside.presentCwd())
	p, err := s.addShell(beside.tab, in)
	if err != nil {
		return nil, err
	}
	return s.getPane(p, in)
}

func (s *Server) getPane(p *pane, _ *params) (object, error) {
	return object{"type": "pane_info", "pane": s.paneInfo(p)}, nil
}

func (s *Server) renamePane(p *pane, in *params) (object, error) {
	p.label = strings.TrimSpace(in.Label)
	return s.getPane(p, in)
}

func (s *Server) focusPane(p *pane, in *params) (object, error) {
	s.focus(p)
	return s.getPane(p, in)
}

func (s *Server) zoom(p *pane, in *params) (object, error) {
	p.tab.zoomed = in.Mode == "on" && len(p.tab.panes) > 1
	s.focus(p)
	return object{"type": "pane_zoom"}, nil
}

// closePane says nothing of a tab that goes with its last pane.
func (s *Server) closePane(p *pane, _ *params) (object, error) {
	if w := p.tab.space; len(w.tabs) == 1 && len(p.tab.panes) == 1 &&
		slices.ContainsFunc(s.spaces, func(other *workspace) bool { return other != w && other.parent == w }) {
		return nil, refuse("confirmation_required", "pane %s is the last of a group's parent", p.id)
	}
	s.remove(p)
	s.emit("pane.closed", nil, p.ids())
	s.emitIfEmptied(p.tab.space)
	return done(), nil
}

func (s *Server) destination(p *pane, in *params) (*tab, error) {
	switch to := in.Destination; to.Type {
	case "tab":
		return s.tab(to.TabID)
	case "new_tab":
		w, err := s.workspace(cmp.Or(to.WorkspaceID, p.tab.space.id))
		if err != nil {
			return nil, err
		}
		return w.addTab(to.Label), nil
	case "new_workspace":
		return s.addWorkspace(to.Label, p.cwd).addTab(""), nil
	}
	return nil, refuse("invalid_request", "no destination %q", in.Destination.Type)
}

func (s *Server) move(p *pane, in *params) (object, error) {
	if p.tab.zoomed {
		return object{"type": "pane_move", "move_result": object{"pane": s.paneInfo(p), "changed": false, "reason": "zoomed_tab"}}, nil
	}
	to, err := s.destination(p, in)
	if err != nil {
		return nil, err
	}
	from, id := p.tab, p.id
	moved := func() object {
		return object{"previous_pane_id": id, "previous_tab_id": from.id, "previous_workspace_id": from.space.id, "pane": s.paneInfo(p), "changed": to != from}
	}
	if to != from {
		s.place(p, to)
		s.lift(p, from)
		s.run.aliases[id] = p
		if in.Focus {
			s.focus(p)
		}
		if len(from.panes) == 0 {
			s.emit("tab.closed", nil, object{"tab_id": from.id, "workspace_id": from.space.id})
		}
		s.emitIfEmptied(from.space)
		s.emit("pane.moved", p, moved())
	}
	return object{"type": "pane_move", "move_result": moved()}, nil
}
