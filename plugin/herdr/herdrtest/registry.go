package herdrtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const manifestName = "herdr-plugin.toml"

// A plugin is a manifest, and its entry in the registry.
type plugin struct {
	ID         string   `json:"plugin_id" toml:"id"`
	Name       string   `json:"name" toml:"name"`
	Version    string   `json:"version" toml:"version"`
	MinVersion string   `json:"min_herdr_version" toml:"min_herdr_version"`
	Startup    []entry  `json:"startup,omitempty" toml:"startup"`
	Actions    []entry  `json:"actions,omitempty" toml:"actions"`
	Events     []entry  `json:"events,omitempty" toml:"events"`
	Panes      []entry  `json:"panes,omitempty" toml:"panes"`
	Platforms  []string `json:"platforms,omitempty" toml:"platforms"`
	Root       string   `json:"plugin_root" toml:"-"`
	Enabled    bool     `json:"enabled" toml:"-"`
	Source     any      `json:"source" toml:"-"`
}

type entry struct {
	ID        string   `json:"id,omitempty" toml:"id"`
	Title     string   `json:"title,omitempty" toml:"title"`
	On        string   `json:"on,omitempty" toml:"on"`
	Placement string   `json:"placement,omitempty" toml:"placement"`
	Command   []string `json:"command" toml:"command"`
}

func (p plugin) runsHere() bool {
	return p.Enabled && (p.Platforms == nil || slices.Contains(p.Platforms, strings.Replace(runtime.GOOS, "darwin", "macos", 1)))
}

func readManifest(root string) (plugin, error) {
	p := plugin{Root: root}
	text, err := os.ReadFile(filepath.Join(root, manifestName))
	if err != nil {
		return p, refuse("plugin_manifest_not_found", "%v", err)
	}
	if err := toml.Unmarshal(text, &p); err != nil {
		return p, refuse("plugin_manifest_parse_failed", "%v", err)
	}
	noCommand := func(e entry) bool { return len(e.Command) == 0 }
	if slices.Contains([]string{p.ID, p.Name, p.Version, p.MinVersion}, "") || slices.ContainsFunc(slices.Concat(p.Startup, p.Actions, p.Events, p.Panes), noCommand) {
		return p, refuse("plugin_manifest_parse_failed", "%s lacks a required field", manifestName)
	}
	return p, nil
}

// The registry is a file that the server and the herdr command share. Each use reads it, and
// the manifests, afresh.
type registry struct{ getenv func(string) string }

func (r registry) dir(variable, fallback string) string {
	return filepath.Join(cmp.Or(r.getenv(variable), filepath.Join(r.getenv("HOME"), fallback)), "herdr")
}

func (r registry) configDir() string { return r.dir("XDG_CONFIG_HOME", ".config") }

func (r registry) file() string { return filepath.Join(r.configDir(), "plugins.json") }

func (r registry) load() ([]plugin, error) {
	plugins := []plugin{}
	text, err := os.ReadFile(r.file())
	if errors.Is(err, fs.ErrNotExist) {
		return plugins, nil
	}
	if err = cmp.Or(err, json.Unmarshal(text, &plugins)); err != nil {
		return nil, err
	}
	for i, stored := range plugins {
		if fresh, err := readManifest(stored.Root); err == nil {
			fresh.Enabled, fresh.Source = stored.Enabled, stored.Source
			plugins[i] = fresh
		}
	}
	return plugins, nil
}

// replace removes the plugin with the id and adds others. It reports whether one was there.
func (r registry) replace(id string, with ...plugin) (bool, error) {
	plugins, err := r.load()
	if err != nil {
		return false, err
	}
	kept := slices.DeleteFunc(plugins, func(p plugin) bool { return p.ID == id })
	text, err := json.Marshal(append(kept, with...))
	if err = cmp.Or(err, os.MkdirAll(r.configDir(), 0o700)); err != nil {
		return false, err
	}
	draft := r.file() + "." + newTerminalID()
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return false, err
	}
	return len(kept) < len(plugins), os.Rename(draft, r.file())
}

func (r registry) list(in *params) (object, error) {
	plugins, err := r.load()
	return object{"type": "plugin_list", "plugins": slices.DeleteFunc(plugins, func(p plugin) bool { return in.PluginID != "" && p.ID != in.PluginID })}, err
}

func (r registry) link(in *params) (object, error) {
	root, err := filepath.EvalSymlinks(strings.TrimSuffix(in.Path, manifestName))
	if err != nil {
		return nil, refuse("plugin_manifest_not_found", "%v", err)
	}
	p, err := readManifest(root)
	if err != nil {
		return nil, err
	}
	if p.Enabled, p.Source = in.Enabled == nil || *in.Enabled, in.Source; p.Source == nil {
		p.Source = object{"kind": "local"}
	}
	_, err = r.replace(p.ID, p)
	return object{"type": "plugin_linked", "plugin": p}, err
}

// unlink leaves the plugin's panes running.
func (r registry) unlink(in *params) (object, error) {
	removed, err := r.replace(in.PluginID)
	return object{"type": "plugin_unlinked", "plugin_id": in.PluginID, "removed": removed}, err
}
