package profiles

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/store/files"
)

// A codexConfig is the part of the user's own config on which a seat's grant depends. Codex's
// flag for one more writable folder cannot serve: it ends the program wherever the sandbox is
// read-only, and so in every folder that has yet to be trusted.
type codexConfig struct {
	Mode        string          `toml:"sandbox_mode"`
	Permissions string          `toml:"default_permissions"`
	Workspace   *codexWorkspace `toml:"sandbox_workspace_write"`
	Environment struct {
		IncludeOnly []string          `toml:"include_only"`
		Filters     map[string]string `toml:"filters"`
	} `toml:"shell_environment_policy"`
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`

	isProject bool // Codex has, or will ask for, a word on trusting the folder
}

type codexWorkspace struct {
	Roots []string `toml:"writable_roots"`
}

// readCodexConfig layers the files as Codex does. A project's count unless the user has
// marked it untrusted, since Codex does not go on without an answer.
func readCodexConfig(dir, profile, cwd string) (config codexConfig) {
	for _, path := range []string{"/etc/codex/config.toml", filepath.Join(dir, "config.toml"), profile} {
		config.layer(path)
	}
	folders, repository := projectFolders(cwd)
	config.isProject = repository != "" || config.Projects[cwd].Trust != "" || files.Exists(filepath.Join(cwd, ".codex"))
	untrusted := func(folder string) bool { return config.Projects[folder].Trust == "untrusted" }
	if !slices.ContainsFunc(folders, untrusted) && !untrusted(repository) {
		for _, folder := range slices.Backward(folders) {
			config.layer(filepath.Join(folder, ".codex", "config.toml"))
		}
	}
	return config
}

// layer lays a file over c. One that cannot be read is Codex's to report.
func (c *codexConfig) layer(path string) {
	b := readRegular(path)
	var own codexConfig
	if toml.Unmarshal(b, &own) != nil {
		return
	}
	_ = toml.Unmarshal(b, c)
	if own.Mode != "" { // the last file to choose between a mode and a permission profile wins
		c.Permissions = own.Permissions
	}
	for i, root := range own.roots() {
		if !filepath.IsAbs(root) && !strings.HasPrefix(root, "~") {
			c.Workspace.Roots[i] = filepath.Join(filepath.Dir(path), root)
		}
	}
}

func (c codexConfig) roots() []string {
	if c.Workspace == nil {
		return nil
	}
	return c.Workspace.Roots
}

// projectFolders returns cwd and its parents up to the root of its checkout, and the main
// checkout, whose trust a linked worktree shares. Outside git, that is "".
func projectFolders(cwd string) (folders []string, repository string) {
	for folder := cwd; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		link, linked := strings.CutPrefix(string(readRegular(filepath.Join(folder, ".git"))), "gitdir: ")
		if linked || files.Exists(filepath.Join(folder, ".git", "HEAD")) { // a sandbox leaves empty .git folders about
			repository, _, _ = strings.Cut(link, "/.git/worktrees/")
			return folders, cmp.Or(repository, folder)
		}
	}
	return []string{cwd}, ""
}

// permissions returns the permission profile in force, or "" for a sandbox mode that can write.
func (c codexConfig) permissions(sandbox string) string {
	switch mode := cmp.Or(sandbox, c.Mode); {
	case sandbox == "" && c.Permissions != "":
		return c.Permissions
	case mode == "read-only", mode == "" && c.Workspace != nil && !c.isProject:
		return ":read-only"
	case mode == "" && !c.isProject: // a list of roots would turn this default read-only
		return ":workspace"
	}
	return ""
}

// grantChannel returns the flags that make the channel writable and leave the rest of the
// sandbox as the profile, or else the user, has it.
func (c codexConfig) grantChannel(sandbox, channel string) []string {
	switch base := c.permissions(sandbox); base {
	case ":danger-full-access":
		return nil
	case "": // the list replaces the user's
		return append(option("--sandbox", sandbox), override("sandbox_workspace_write.writable_roots", append(c.roots(), channel))...)
	default:
		return append(override("default_permissions", "maestro-seat"),
			override("permissions.maestro-seat", object{"extends": base, "filesystem": object{channel: "write"}})...)
	}
}

// passEnvironment returns the flags that carry env past the user's policy. A login shell would reset PATH.
func (c codexConfig) passEnvironment(env map[string]string) []string {
	const policy = "shell_environment_policy."
	args, names := override("allow_login_shell", false), slices.Sorted(maps.Keys(env))
	includes := slices.Contains(slices.Collect(maps.Values(c.Environment.Filters)), "include")
	for _, name := range names {
		args = append(args, override(policy+"set."+name, env[name])...)
		if includes {
			args = append(args, override(policy+"filters."+name, "include")...)
		}
	}
	if !includes && len(c.Environment.IncludeOnly) > 0 {
		args = append(args, override(policy+"include_only", append(c.Environment.IncludeOnly, names...))...)
	}
	return args
}

func override(key string, value any) []string {
	var line strings.Builder
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(object{"v": value})
	return []string{"-c", key + "=" + strings.TrimSpace(strings.TrimPrefix(line.String(), "v = "))}
}

// shareTrust returns a profile's file with the answers that the human gave to other seats'
// trust dialogs, or nil if it lacks none. Codex keeps them per profile, so a Peer opened at
// night would otherwise wait on a question that has been answered.
func shareTrust(content []byte, others map[string]string) []byte {
	config, gained := object{}, false
	if toml.Unmarshal(content, &config) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		other := object{}
		_ = toml.Unmarshal(readRegular(others[name]), &other)
		for _, keys := range [][]string{{"projects"}, {"hooks", "state"}} {
			for subject, answer := range table(other, keys) {
				if answers := table(config, keys); answers[subject] == nil {
					answers[subject], gained = answer, true
				}
			}
		}
	}
	if !gained {
		return nil
	}
	content, _ = markedTOML(config)
	return content
}

// table returns the table at a path of keys, which it makes if need be.
func table(o object, keys []string) object {
	for _, key := range keys {
		if _, found := o[key].(object); !found {
			o[key] = object{}
		}
		o = o[key].(object)
	}
	return o
}

// readRegular returns a regular file of a sane size, or nothing. A project can hold anything under any name.
func readRegular(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 16<<20 {
		return nil
	}
	b, _ := os.ReadFile(path)
	return b
}
