package herdrtest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const maxHooks = 32

// A hook is one run of a plugin's command, as plugin.log.list shows it.
type hook struct {
	PluginID string   `json:"plugin_id"`
	Command  []string `json:"command"`
	Status   string   `json:"status"`
	Stdout   string   `json:"stdout,omitempty"`
	Stderr   string   `json:"stderr,omitempty"`
	Error    string   `json:"error,omitempty"`
	pid      int
}

func (s *Server) enabledPlugins() []plugin {
	plugins, _ := s.registry.load()
	return slices.DeleteFunc(plugins, func(p plugin) bool { return !p.runsHere() })
}

// pluginEnv describes the plugin and the subject, which is the focus or an event's pane and never
// the caller. The subject may be nil.
func (s *Server) pluginEnv(p plugin, subject *pane) []string {
	config := filepath.Join(s.registry.configDir(), "plugins", "config", p.ID)
	state := filepath.Join(s.registry.dir("XDG_STATE_HOME", ".local/state"), "plugins", p.ID)
	_, _ = os.MkdirAll(config, 0o700), os.MkdirAll(state, 0o700)
	env := []string{"HERDR_PLUGIN_ID=" + p.ID, "HERDR_PLUGIN_ROOT=" + p.Root, "HERDR_PLUGIN_CONFIG_DIR=" + config, "HERDR_PLUGIN_STATE_DIR=" + state}
	context := object{}
	if subject != nil {
		w := subject.tab.space
		env = append(env, subject.idEnv()...)
		context = present(object{
			"workspace_id": w.id, "workspace_label": w.label, "workspace_cwd": w.tabs[0].panes[0].presentCwd(),
			"tab_id": subject.tab.id, "tab_label": s.tabInfo(subject.tab)["label"],
			"focused_pane_id": subject.id, "focused_pane_cwd": subject.presentCwd(),
			"focused_pane_agent": subject.agent.kind, "focused_pane_status": subject.agent.status(),
		})
	}
	text, _ := json.Marshal(context)
	return append(env, "HERDR_PLUGIN_CONTEXT_JSON="+string(text))
}

// fire starts a hook. It holds its slot until it has exited and its output is closed. With no
// slot free the hook is dropped.
func (s *Server) fire(p plugin, e entry, subject *pane, env ...string) error {
	busy := 0
	for _, h := range s.hooks {
		if h.Status == "running" {
			busy++
		}
	}
	if busy >= maxHooks {
		return refuse("plugin_command_limit_reached", "%d hooks are running", busy)
	}
	var stdout, stderr strings.Builder
	cmd := s.command(e.Command, p.Root, append(s.pluginEnv(p, subject), env...)...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &stdout, &stderr, &syscall.SysProcAttr{Setsid: true}
	h := &hook{PluginID: p.ID, Command: e.Command, Status: "failed"}
	s.hooks = append(s.hooks, h)
	if err := cmd.Start(); err != nil {
		h.Error = err.Error()
		return nil //nolint:nilerr // Only the log tells of a command that cannot start.
	}
	h.Status, h.pid = "running", cmd.Process.Pid
	go func() {
		err := cmd.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		h.Status, h.Stdout, h.Stderr = "succeeded", stdout.String(), stderr.String()
		if err != nil {
			h.Status, h.Error = "failed", err.Error()
		}
	}()
	return nil
}

func (s *Server) fireStartup() {
	for _, p := range s.enabledPlugins() {
		for _, e := range p.Startup {
			_ = s.fire(p, e, s.focusedPane(), "HERDR_PLUGIN_EVENT=startup")
		}
	}
}

func (s *Server) fireEvent(happened event, subject *pane) {
	for _, p := range s.enabledPlugins() {
		for _, e := range p.Events {
			if e.On == happened.kind {
				text, _ := json.Marshal(happened)
				_ = s.fire(p, e, subject, "HERDR_PLUGIN_EVENT="+e.On, "HERDR_PLUGIN_EVENT_JSON="+string(text))
			}
		}
	}
}

func (s *Server) invoke(in *params) (object, error) {
	for _, p := range s.enabledPlugins() {
		for _, e := range p.Actions {
			if in.ActionID == p.ID+"."+e.ID || in.ActionID == e.ID && cmp.Or(in.PluginID, p.ID) == p.ID {
				return object{"type": "plugin_action_invoked"}, s.fire(p, e, s.focusedPane(), "HERDR_PLUGIN_ACTION_ID="+e.ID)
			}
		}
	}
	return nil, refuse("plugin_action_not_found", "no action %s", in.ActionID)
}

func (s *Server) listHooks(*params) (object, error) {
	logs := make([]hook, len(s.hooks))
	for i, h := range s.hooks {
		logs[i] = *h
	}
	return object{"type": "plugin_log_list", "logs": logs}, nil
}

func (s *Server) paneEntry(in *params) (plugin, entry, error) {
	plugins, _ := s.registry.load()
	at := slices.IndexFunc(plugins, func(p plugin) bool { return p.ID == in.PluginID })
	if at < 0 {
		return plugin{}, entry{}, refuse("plugin_not_found", "no plugin %s", in.PluginID)
	}
	p := plugins[at]
	if !p.runsHere() {
		return p, entry{}, refuse("plugin_disabled", "plugin %s is off", p.ID)
	}
	for _, e := range p.Panes {
		if e.ID == in.Entrypoint {
			return p, e, nil
		}
	}
	return p, entry{}, refuse("plugin_pane_not_found", "plugin %s has no pane %s", p.ID, in.Entrypoint)
}

func (s *Server) openPluginPane(in *params) (object, error) {
	owner, e, err := s.paneEntry(in)
	if err != nil {
		return nil, err
	}
	placement := cmp.Or(in.Placement, e.Placement, "overlay")
	switch {
	case placement != "split" && placement != "overlay":
		return nil, refuse("invalid_params", "the stand-in has no placement %s", placement)
	case in.WorkspaceID != "" || placement == "overlay" && in.TargetPaneID != "":
		return nil, refuse("invalid_params", "placement %s does not take this target", placement)
	case placement == "overlay" && s.focused == nil:
		return nil, refuse("plugin_pane_open_failed", "there is no workspace")
	}
	beside, err := s.target(in.TargetPaneID)
	if err != nil {
		return nil, err
	}
	env := slices.Concat(entries(in.Env), s.pluginEnv(owner, beside), []string{"HERDR_PLUGIN_ENTRYPOINT_ID=" + e.ID})
	p, err := s.addPane(beside.tab, cmp.Or(in.Cwd, owner.Root), in.Focus || placement == "overlay", func(p *pane) error {
		p.label, p.command = e.Title, true
		return s.startTerminal(p, e.Command, env)
	})
	if err != nil {
		return nil, refuse("plugin_pane_open_failed", "%v", err)
	}
	return object{"type": "plugin_pane_opened", "plugin_pane": object{"plugin_id": owner.ID, "entrypoint": e.ID, "pane": s.paneInfo(p)}}, nil
}
