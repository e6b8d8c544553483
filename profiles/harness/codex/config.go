package codex

import (
	"bytes"
	"cmp"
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

	isProject bool // Codex has, or will ask for, a word on trusting the folder
}

type workspace struct {
	Roots []string `toml:"writable_roots"`
}

// userConfig is what holds in every folder.
func userConfig(configDir string) config {
	var c config
	c.layer("/etc/codex/config.toml")
	c.layer(filepath.Join(configDir, "config.toml"))
	return c
}

// readConfig layers the files as Codex does. A project's files count unless the user has
// marked it untrusted, since Codex does not go on without an answer.
func readConfig(configDir, profilePath, cwd string) config {
	c := userConfig(configDir)
	instructions := c.Instructions
	c.layer(profilePath)
	if strings.HasPrefix(filepath.Base(profilePath), harness.Prefix) { // a render's are not the user's
		c.Instructions = instructions
	}

	folders, repository := projectFolders(cwd)
	c.isProject = repository != "" || c.Projects[cwd].Trust != "" || files.Exists(filepath.Join(cwd, ".codex"))
	untrusted := func(folder string) bool { return c.Projects[folder].Trust == "untrusted" }
	if slices.ContainsFunc(folders, untrusted) || untrusted(repository) {
		return c
	}
	for _, folder := range slices.Backward(folders) {
		c.layer(filepath.Join(folder, ".codex", "config.toml"))
	}
	return c
}

// layer lays a file over c. One that cannot be read is Codex's to report.
func (c *config) layer(path string) { c.layerContent(harness.ReadSettings(path), path) }

func (c *config) layerContent(content []byte, path string) {
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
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
	folders, repository := projectFolders(cwd)
	answered := func(folder string) bool { return folder != repository && c.Projects[folder].Trust != "" }
	return cwd != repository && c.Projects[repository].Trust == "trusted" && !slices.ContainsFunc(folders, answered)
}

// projectFolders returns cwd and its parents up to the root of its checkout, and the main
// checkout, whose trust a linked worktree shares. Outside git, that is "".
func projectFolders(cwd string) (folders []string, repository string) {
	for folder := cwd; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		dotGit := filepath.Join(folder, ".git")
		gitDir, isWorktree := strings.CutPrefix(string(harness.ReadSettings(dotGit)), "gitdir: ")
		// HEAD is looked for, since a sandbox leaves empty .git folders about.
		if isWorktree || files.Exists(filepath.Join(dotGit, "HEAD")) {
			repository, _, _ = strings.Cut(gitDir, "/.git/worktrees/")
			return folders, cmp.Or(repository, folder)
		}
	}
	return []string{cwd}, ""
}

// permissions returns the permission profile in force, or "" for a sandbox mode that can write.
func (c config) permissions(sandbox string) string {
	mode := cmp.Or(sandbox, c.Mode)
	switch {
	case sandbox == "" && c.Permissions != "":
		return c.Permissions
	case mode == "read-only":
		return ":read-only"
	case mode != "" || c.isProject:
		return ""
	case c.Workspace != nil: // outside a project, a list of roots turns the default read-only
		return ":read-only"
	}
	return ":workspace"
}

// hasFullAccess reports whether commands run in no sandbox at all.
func (c config) hasFullAccess(sandbox string) bool {
	base := c.permissions(sandbox)
	return base == ":danger-full-access" || base == "" && cmp.Or(sandbox, c.Mode) == "danger-full-access"
}

// seatPermissions names the permission profile that a launch defines.
const seatPermissions = "maestro-seat"

// grantChannel returns the flags that make the channel writable and leave the rest of the
// sandbox as the profile, or else the user, has it.
func (c config) grantChannel(sandbox, channel string) []string {
	base := c.permissions(sandbox)
	switch base {
	case ":danger-full-access":
		return nil
	case "":
		roots := append(c.roots(), channel) // the list replaces the user's
		return slices.Concat(harness.Option("--sandbox", sandbox), override("sandbox_workspace_write.writable_roots", roots))
	}
	permissions := object{"extends": base, "filesystem": object{channel: "write"}}
	return slices.Concat(override("default_permissions", seatPermissions), override("permissions."+seatPermissions, permissions))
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
