package herdr

import "cmp"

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
		Root   Pane                `json:"root_pane"`
		Plugin struct{ Pane Pane } `json:"plugin_pane"`
	}
	if err := c.change(method, params, &result); err != nil {
		return Pane{}, err
	}
	if result.Root.ID != "" {
		return result.Root, nil
	}
	return result.Plugin.Pane, nil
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

// Paste puts text into an agent's pane as one paste, with no Enter.
func (c Client) Paste(pane, text string) error {
	// Herdr has no paste for agents. Sending no keys has it check that the agent is in front.
	err := c.sendKeys(pane)
	if Is(err, "agent_not_ready") || Is(err, "agent_not_found") {
		return err
	}
	return c.change("pane.send_input", object{"pane_id": pane, "text": text}, nil)
}

// PressEnter presses Enter in an agent that is in front in its pane, whatever it shows.
func (c Client) PressEnter(pane string) error { return c.sendKeys(pane, "Enter") }

func (c Client) sendKeys(pane string, keys ...string) error {
	return c.change("agent.send_keys", object{"target": pane, "keys": append([]string{}, keys...)}, nil)
}

// PressEscape presses Esc in a pane, whatever runs there.
func (c Client) PressEscape(pane string) error {
	return c.change("pane.send_keys", object{"pane_id": pane, "keys": []string{"Esc"}}, nil)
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
		return Pane{}, err
	}
	moved, err := c.move(pane, label, before.Focused)
	if !Is(err, "zoomed_tab") {
		return moved, err
	}
	if err := c.unzoomKeepingFocus(pane); err != nil {
		return Pane{}, err
	}
	return c.move(pane, label, before.Focused)
}

func (c Client) move(pane, label string, focus bool) (Pane, error) {
	var result struct {
		Move struct {
			Reason string // why nothing was moved
			Pane   Pane
		} `json:"move_result"`
	}
	destination := object{"type": "new_workspace", "label": label}
	err := c.change("pane.move", object{"pane_id": pane, "destination": destination, "focus": focus}, &result)
	if err != nil {
		return Pane{}, err
	}
	if result.Move.Reason != "" {
		return result.Move.Pane, &Error{Code: result.Move.Reason, Message: "Herdr has left the pane where it was"}
	}
	return result.Move.Pane, nil
}

// Unzoom shows all the panes of a pane's tab again, and moves the focus to that pane.
func (c Client) Unzoom(pane string) error {
	return c.change("pane.zoom", object{"pane_id": pane, "mode": "off"}, nil)
}

func (c Client) unzoomKeepingFocus(pane string) error {
	before, err := c.Snapshot()
	if err != nil {
		return err
	}
	if err := c.Unzoom(pane); err != nil {
		return err
	}
	for _, other := range before.Panes {
		if other.Focused {
			_ = c.Focus(other.ID)
			break
		}
	}
	return nil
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
