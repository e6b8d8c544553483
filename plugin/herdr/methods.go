package herdr

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"syscall"
)

// Version returns the server's version, such as 0.9.5.
func (c Client) Version() (string, error) {
	var result struct{ Version string }
	err := c.Call("ping", nil, &result)
	return result.Version, err
}

// Snapshot returns every workspace, tab and pane, with the agents' names.
func (c Client) Snapshot() (Snapshot, error) {
	var result struct {
		Snapshot struct {
			Snapshot
			Agents []Pane
		}
	}
	server := c.run()
	if err := c.Call("session.snapshot", nil, &result); err != nil {
		return Snapshot{}, err
	}
	if server == "" || server != c.run() {
		return Snapshot{}, errors.New("herdr session.snapshot: the server restarted during the call")
	}
	names := map[string]string{}
	for _, agent := range result.Snapshot.Agents {
		names[agent.ID] = agent.Name
	}
	snapshot := result.Snapshot.Snapshot
	snapshot.Server = server
	for i, pane := range snapshot.Panes {
		snapshot.Panes[i].Name = names[pane.ID]
	}
	return snapshot, nil
}

// run names this run of the server. Herdr has no boot id, but each run makes a new socket file.
func (c Client) run() string {
	info, err := os.Stat(c.Socket)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d-%d", info.Sys().(*syscall.Stat_t).Ino, info.ModTime().UnixNano())
}

// Pane returns a pane by its id, or by the id that it had before a move.
func (c Client) Pane(id string) (Pane, error) {
	var result struct{ Pane Pane }
	err := c.Call("pane.get", object{"pane_id": id}, &result)
	return result.Pane, err
}

// Agent returns an agent by its name or its pane's present id.
func (c Client) Agent(target string) (Pane, error) {
	var result struct{ Agent Pane }
	err := c.Call("agent.get", object{"target": target}, &result)
	return result.Agent, err
}

// BackgroundOnly reports whether an agent counts as working only because a command that it
// started runs in the background. Such an agent has ended its turn and takes prompts.
func (c Client) BackgroundOnly(pane string) (bool, error) {
	var result struct {
		Explain struct {
			Rule struct{ ID string } `json:"matched_rule"`
		}
	}
	err := c.Call("agent.explain", object{"target": pane}, &result)
	return result.Explain.Rule.ID == "background_shell_working", err
}

type processInfo struct {
	Shell     int                 `json:"shell_pid"`
	Group     int                 `json:"foreground_process_group_id"`
	Processes []struct{ PID int } `json:"foreground_processes"`
}

func (c Client) processes(pane string) (processInfo, error) {
	var result struct {
		Info processInfo `json:"process_info"`
	}
	err := c.Call("pane.process_info", object{"pane_id": pane}, &result)
	return result.Info, err
}

// Foreground returns the processes that read the pane's input, the group's leader first.
func (c Client) Foreground(pane string) (pids []int, err error) {
	info, err := c.processes(pane)
	for _, process := range info.Processes {
		if process.PID == info.Group {
			pids = slices.Insert(pids, 0, process.PID)
		} else {
			pids = append(pids, process.PID)
		}
	}
	return pids, err
}

// ShellInFront reports whether the pane's input goes to its own shell, and to no job or agent.
// Other processes in the shell's group tell nothing: rc files leave helpers there.
func (c Client) ShellInFront(pane string) (bool, error) {
	info, err := c.processes(pane)
	if err != nil || info.Shell != info.Group {
		return false, err
	}
	seen, err := c.Pane(pane)
	return err == nil && seen.Agent == "", err
}

// HasJob reports whether the pane's shell has a program in front, or a suspended one. One that
// runs in the background cannot be told from an rc file's helper.
func (c Client) HasJob(pane string) (bool, error) {
	info, err := c.processes(pane)
	if err != nil || info.Shell != info.Group && len(info.Processes) > 0 {
		return err == nil, err
	}
	all, _ := exec.Command("ps", "-A", "-o", "ppid=", "-o", "state=").Output()
	return regexp.MustCompile(fmt.Sprintf(`(?m)^ *%d +T`, info.Shell)).Match(all), nil
}

// Screen returns what the pane shows as plain text. With ansi it returns what the pane's program
// has drawn, with its styles, even if a person has scrolled back.
func (c Client) Screen(pane string, ansi bool) (string, error) {
	params := object{"pane_id": pane, "source": "visible", "format": "text"}
	if ansi {
		var seen struct {
			Pane struct {
				Scroll struct {
					Back int `json:"offset_from_bottom"`
					Rows int `json:"viewport_rows"`
				}
			}
		}
		if err := c.Call("pane.get", object{"pane_id": pane}, &seen); err != nil {
			return "", err
		}
		if params["format"] = "ansi"; seen.Pane.Scroll.Back > 0 {
			params["source"], params["lines"] = "recent", seen.Pane.Scroll.Rows
		}
	}
	var result struct{ Read struct{ Text string } }
	err := c.Call("pane.read", params, &result)
	return result.Read.Text, err
}

// CreateWorkspace opens a workspace without focusing it, and returns its shell's pane.
func (c Client) CreateWorkspace(label, cwd string, env map[string]string) (Pane, error) {
	return c.create("workspace.create", object{"label": label, "cwd": cwd}, env)
}

// CreateTab opens a tab without focusing it, and returns its shell's pane.
func (c Client) CreateTab(workspace, label, cwd string, env map[string]string) (Pane, error) {
	return c.create("tab.create", object{"workspace_id": workspace, "label": label, "cwd": cwd}, env)
}

// OpenPluginPane opens a plugin's pane to the right of another, without focusing it.
func (c Client) OpenPluginPane(plugin, entrypoint, beside string, env map[string]string) (Pane, error) {
	return c.create("plugin.pane.open", object{
		"plugin_id": plugin, "entrypoint": entrypoint, "placement": "split", "direction": "right", "target_pane_id": beside,
	}, env)
}

func (c Client) create(method string, params object, env map[string]string) (Pane, error) {
	params["focus"] = false
	if env != nil { // Herdr refuses a null.
		params["env"] = env
	}
	var result struct {
		Root   *Pane                `json:"root_pane"`
		Plugin struct{ Pane *Pane } `json:"plugin_pane"`
	}
	var pane Pane
	result.Root, result.Plugin.Pane = &pane, &pane
	err := c.change(method, params, &result)
	return pane, err
}

// OpenPluginOverlay opens a plugin's pane over the one that has the focus.
func (c Client) OpenPluginOverlay(plugin, entrypoint string) error {
	return c.change("plugin.pane.open", object{"plugin_id": plugin, "entrypoint": entrypoint, "placement": "overlay", "focus": true}, nil)
}

// RenamePane sets a pane's label, which survives a restart.
func (c Client) RenamePane(id, label string) error {
	return c.change("pane.rename", object{"pane_id": id, "label": label}, nil)
}

// RenameTab sets a tab's label.
func (c Client) RenameTab(id, label string) error {
	return c.change("tab.rename", object{"tab_id": id, "label": label}, nil)
}

// RenameWorkspace sets a workspace's label.
func (c Client) RenameWorkspace(id, label string) error {
	return c.change("workspace.rename", object{"workspace_id": id, "label": label}, nil)
}

// RenameAgent names a detected agent until it exits. Names are unique across the server.
func (c Client) RenameAgent(pane, name string) error {
	return c.change("agent.rename", object{"target": pane, "name": name}, nil)
}

// RunLine types a line and Enter into a pane, whatever runs there.
func (c Client) RunLine(pane, line string) error {
	return c.change("pane.send_input", object{"pane_id": pane, "text": line, "keys": []string{"Enter"}}, nil)
}

// Prompt pastes text into an agent and presses Enter 300 ms later, which may be after it returns.
// Herdr neither cleans the text nor looks at the input box.
func (c Client) Prompt(pane, text string) error {
	return c.change("agent.prompt", object{"target": pane, "text": text}, nil)
}

// ClosePane ends every process in the pane's OS session. An emptied tab or workspace goes too.
func (c Client) ClosePane(id string) error {
	return c.change("pane.close", object{"pane_id": id}, nil)
}

// CloseWorkspace closes a workspace with all its panes, and never asks.
func (c Client) CloseWorkspace(id string) error {
	return c.change("workspace.close", object{"workspace_id": id}, nil)
}

// MoveOut moves a pane to a new workspace with the label, and returns it as it is there. It keeps
// the focus if it has it, since a person may be typing.
func (c Client) MoveOut(pane, label string) (Pane, error) {
	before, err := c.Pane(pane)
	if err != nil {
		return before, err
	}
	var result struct {
		Move struct {
			Reason string
			Pane   Pane
		} `json:"move_result"`
	}
	move := func() error {
		result.Move.Reason = ""
		return c.change("pane.move", object{"pane_id": pane, "destination": object{"type": "new_workspace", "label": label}, "focus": before.Focused}, &result)
	}
	if err = move(); result.Move.Reason == "zoomed_tab" {
		err = cmp.Or(c.unzoom(pane), move())
	}
	if err == nil && result.Move.Reason != "" {
		err = &Error{Code: result.Move.Reason, Message: "Herdr has left the pane where it was"}
	}
	return result.Move.Pane, err
}

// unzoom gives back the focus, which Herdr moves to the pane.
func (c Client) unzoom(pane string) error {
	before, err := c.Snapshot()
	err = cmp.Or(err, c.change("pane.zoom", object{"pane_id": pane, "mode": "off"}, nil))
	if at := slices.IndexFunc(before.Panes, func(p Pane) bool { return p.Focused }); at >= 0 {
		_ = c.Focus(before.Panes[at].ID)
	}
	return err
}

// Focus brings a pane into view.
func (c Client) Focus(pane string) error {
	return c.change("pane.focus", object{"pane_id": pane}, nil)
}

// SetDisplay puts text in place of the agent's name in the sidebar. Empty text clears it.
func (c Client) SetDisplay(pane, text string) error {
	params := object{"pane_id": pane, "source": "maestro", "clear_display_agent": text == ""}
	if text != "" {
		params["display_agent"] = text
	}
	return c.change("pane.report_metadata", params, nil)
}

// Notify shows a notification, if the user has turned them on. Sound is none, done or request.
// It fails while another is in the way.
func (c Client) Notify(title, body, sound string) error {
	var result struct{ Reason string }
	err := c.change("notification.show", object{"title": title, "body": body, "sound": cmp.Or(sound, "none")}, &result)
	if result.Reason == "busy" || result.Reason == "rate_limited" {
		return &Error{Code: result.Reason, Message: "the notification was not shown"}
	}
	return err
}

// Plugins returns the registry.
func (c Client) Plugins() ([]Plugin, error) {
	var result struct{ Plugins []Plugin }
	err := c.Call("plugin.list", nil, &result)
	return result.Plugins, err
}
