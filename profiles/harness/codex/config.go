package codex

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
	"maestro/store/files"
)

// A config is the part of the user's own config on which a seat's launch depends. Codex's
// flag for one more writable folder cannot serve: it ends the program wherever the sandbox is
// read-only, and so in every folder that has yet to be trusted.
type config struct {
	Instructions string     `toml:"developer_instructions"`
	Features     object     `toml:"features"`
	Approval     any        `toml:"approval_policy"`
	Mode         string     `toml:"sandbox_mode"`
	Permissions  string     `toml:"default_permissions"`
	Workspace    *workspace `toml:"sandbox_workspace_write"`
	Environment  struct {
		IncludeOnly []string          `toml:"include_only"`
		Filters     map[string]string `toml:"filters"`
	} `toml:"shell_environment_policy"`
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`

	policy    policy
	isProject bool // Codex has, or will ask for, a word on trusting the folder
}

type workspace struct {
	Roots      []string `toml:"writable_roots"`
	NoSlashTmp bool     `toml:"exclude_slash_tmp"`
	NoTmpdir   bool     `toml:"exclude_tmpdir_env_var"`
}

// userConfig is what holds in every folder.
func userConfig(configDir string, p policy) config {
	c := config{policy: p}
	c.layer("/etc/codex/config.toml")
	c.layerAll(p.Defaults)
	c.layer(filepath.Join(configDir, "config.toml"))
	return c
}

// inFolder goes on to layer a profile's file, the project's files and -c settings, as Codex does.
func (c config) inFolder(cwd, profilePath string, settings []string) config {
	instructions := c.Instructions
	c.layer(profilePath)
	if strings.HasPrefix(filepath.Base(profilePath), harness.Prefix) { // a render's are not the user's
		c.Instructions = instructions
	}
	c.layerSettings(settings, cwd) // once for the trust in them, which decides on the project's files
	c.layerProject(cwd)
	c.layerSettings(settings, cwd)
	c.layerAll(c.policy.Overrules)
	return c
}

// layerProject counts a project's files unless the user has marked it untrusted, since Codex
// does not go on without an answer.
func (c *config) layerProject(cwd string) {
	folders, repository := harness.Checkout(cwd)
	c.isProject = repository != "" || c.Projects[cwd].Trust != "" || files.Exists(filepath.Join(cwd, ".codex"))
	untrusted := func(folder string) bool { return c.Projects[folder].Trust == "untrusted" }
	if slices.ContainsFunc(folders, untrusted) || untrusted(repository) {
		return
	}
	for _, folder := range slices.Backward(folders) {
		c.layer(filepath.Join(folder, ".codex", "config.toml"))
	}
}

// layer lays a file over c. One that cannot be read is Codex's to report.
func (c *config) layer(path string) { c.layerContent(harness.ReadSettings(path), path) }

// layerAll takes layers whose paths Codex has made absolute.
func (c *config) layerAll(layers [][]byte) {
	for _, content := range layers {
		c.layerContent(content, "/")
	}
}

func (c *config) layerContent(content []byte, path string) {
	var own config
	if err := toml.Unmarshal(content, &own); err != nil {
		return
	}
	_ = toml.Unmarshal(content, c)
	if own.Mode != "" { // the last file to choose between a mode and a permission profile wins
		c.Permissions = own.Permissions
	}
	for i, root := range own.roots() {
		if !filepath.IsAbs(root) && !strings.HasPrefix(root, "~") {
			c.Workspace.Roots[i] = filepath.Join(filepath.Dir(path), root)
		}
	}
}

func (c config) roots() []string {
	if c.Workspace == nil {
		return nil
	}
	return c.Workspace.Roots
}

// inheritsTrust reports whether cwd is a subfolder or worktree of a trusted repository, with no answer of its own.
func (c config) inheritsTrust(cwd string) bool {
	folders, repository := harness.Checkout(cwd)
	answered := func(folder string) bool { return folder != repository && c.Projects[folder].Trust != "" }
	return cwd != repository && c.Projects[repository].Trust == "trusted" && !slices.ContainsFunc(folders, answered)
}

// passEnvironment returns the flags that carry env past the user's policy.
func (c config) passEnvironment(env map[string]string) []string {
	const policy = "shell_environment_policy."
	args := override("allow_login_shell", false) // a login shell would reset PATH
	names := slices.Sorted(maps.Keys(env))
	hasIncludeFilter := slices.Contains(slices.Collect(maps.Values(c.Environment.Filters)), "include")
	for _, name := range names {
		args = append(args, override(policy+"set."+name, env[name])...)
		if hasIncludeFilter {
			args = append(args, override(policy+"filters."+name, "include")...)
		}
	}
	if !hasIncludeFilter && len(c.Environment.IncludeOnly) > 0 {
		args = append(args, override(policy+"include_only", slices.Concat(c.Environment.IncludeOnly, names))...)
	}
	return args
}
