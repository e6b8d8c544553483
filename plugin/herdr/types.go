package herdr

import "encoding/json"

// A Pane is a terminal, and the agent in it if Herdr has detected one.
type Pane struct {
	ID          string `json:"pane_id"`
	TabID       string `json:"tab_id"`
	WorkspaceID string `json:"workspace_id"`
	TerminalID  string `json:"terminal_id"` // survives a move, but not a restart or a live handoff
	Label       string `json:"label"`       // not set by Client.Agent
	Cwd         string `json:"cwd"`
	Agent       string `json:"agent"`        // which harness it is
	Status      string `json:"agent_status"` // idle, done, working, blocked or unknown
	Name        string `json:"name"`         // the agent's name; not set by Client.Pane
	Session     string `json:"session"`      // the harness's conversation, if it reported one
	Focused     bool   `json:"focused"`
}

// UnmarshalJSON reads Herdr's description of a pane or an agent.
func (p *Pane) UnmarshalJSON(data []byte) error {
	type plain Pane
	var wire struct {
		*plain
		AgentSession struct{ Value *string } `json:"agent_session"`
	}
	wire.plain = (*plain)(p)
	wire.AgentSession.Value = &p.Session
	return json.Unmarshal(data, &wire)
}

// A Tab holds panes.
type Tab struct {
	ID          string `json:"tab_id"`
	WorkspaceID string `json:"workspace_id"`
	Label       string `json:"label"`
}

// A Workspace holds tabs. After a restart, a closed one's id can name a new one.
type Workspace struct {
	ID          string `json:"workspace_id"`
	Label       string `json:"label"`
	ActiveTabID string `json:"active_tab_id"`
	Focused     bool   `json:"focused"`
	// Worktree is set in a group of Herdr's own worktrees.
	Worktree *struct {
		Linked bool `json:"is_linked_worktree"`
	} `json:"worktree"`
}

// LeadsGroup reports whether closing the workspace, or its last pane, may close other workspaces.
func (w Workspace) LeadsGroup() bool { return w.Worktree != nil && !w.Worktree.Linked }

// A Snapshot is all that a server holds at one moment.
type Snapshot struct {
	Server     string // names this run of the server; a restart or a live handoff changes it
	Workspaces []Workspace
	Tabs       []Tab
	Panes      []Pane
}

// A Plugin is an entry in Herdr's registry.
type Plugin struct {
	ID      string `json:"plugin_id"`
	Root    string `json:"plugin_root"`
	Enabled bool   `json:"enabled"`
	Managed bool   `json:"managed"` // put there by `herdr plugin install`, not linked
}

// UnmarshalJSON reads one of result.plugins, from the socket or from `herdr plugin list --json`.
func (p *Plugin) UnmarshalJSON(data []byte) error {
	type plain Plugin
	wire := struct {
		*plain
		Source struct{ Kind string }
	}{plain: (*plain)(p)}
	err := json.Unmarshal(data, &wire)
	p.Managed = p.Managed || wire.Source.Kind == "github"
	return err
}
