package herdr

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"maestro/plugin/shell"
	"maestro/runtime/slp"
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
	server := c.serverID()
	if err := c.Call("session.snapshot", nil, &result); err != nil {
		return Snapshot{}, err
	}
	if server == "" || server != c.serverID() {
		return Snapshot{}, &CallError{Method: "session.snapshot", Err: errors.New("the server restarted during the call")}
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

// serverID names this run of the server. Herdr has no boot id, but each run makes a new socket file.
func (c Client) serverID() string {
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

// TabFocused reports whether a tab is the one on show.
func (c Client) TabFocused(id string) (bool, error) {
	var result struct{ Tab struct{ Focused bool } }
	err := c.Call("tab.get", object{"tab_id": id}, &result)
	return result.Tab.Focused, err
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

// InFront says who would read a line that was typed into the pane.
func (c Client) InFront(pane string) (shell.Front, error) {
	info, err := c.processes(pane)
	if err != nil {
		return shell.Front{}, err
	}
	return shell.InFront(info.Shell), nil
}

// HasJob reports whether a person has a job in the pane, beside a harness.
func (c Client) HasJob(pane string, harness slp.Run) (bool, error) {
	info, err := c.processes(pane)
	if err != nil {
		return false, err
	}
	return shell.HasJob(info.Shell, harness), nil
}

// Screen returns what the pane shows as plain text. With ansi it returns what the pane's program
// has drawn, with its styles, even if a person has scrolled back.
func (c Client) Screen(pane string, ansi bool) (string, error) {
	params := object{"pane_id": pane, "source": "visible", "format": "text"}
	if ansi {
		params["format"] = "ansi"
		scroll, err := c.scroll(pane)
		if err != nil {
			return "", err
		}
		if scroll.Back > 0 {
			params["source"] = "recent"
			params["lines"] = scroll.Rows
		}
	}
	var result struct{ Read struct{ Text string } }
	err := c.Call("pane.read", params, &result)
	return result.Read.Text, err
}

type scrollPosition struct {
	Back int `json:"offset_from_bottom"`
	Rows int `json:"viewport_rows"`
}

func (c Client) scroll(pane string) (scrollPosition, error) {
	var result struct {
		Pane struct{ Scroll scrollPosition }
	}
	err := c.Call("pane.get", object{"pane_id": pane}, &result)
	return result.Pane.Scroll, err
}

// Plugins returns the registry.
func (c Client) Plugins() ([]Plugin, error) {
	var result struct{ Plugins []Plugin }
	err := c.Call("plugin.list", nil, &result)
	return result.Plugins, err
}
