package profiles

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A codexConfig is the part of the user's own config on which a seat's grant depends. Codex's
// flag for one more writable folder cannot serve: it ends the program wherever the sandbox is
// read-only, and so in every folder that has yet to be trusted.
type codexConfig struct {
	Mode        string `toml:"sandbox_mode"`
	Permissions string `toml:"default_permissions"`
	Workspace   struct {
		Roots []string `toml:"writable_roots"`
	} `toml:"sandbox_workspace_write"`
	Environment struct {
		IncludeOnly []string          `toml:"include_only"`
		Filters     map[string]string `toml:"filters"`
	} `toml:"shell_environment_policy"`
	Projects map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
}

// readCodexConfig layers the files as Codex does. A project's count unless the user has
// marked it untrusted, since Codex does not go on without an answer.
func readCodexConfig(dir, profile, cwd string) (config codexConfig) {
	for _, path := range []string{"/etc/codex/config.toml", filepath.Join(dir, "config.toml"), profile} {
		config.layer(path)
	}
	folders, repository := projectFolders(cwd)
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
	for i, root := range own.Workspace.Roots {
		if !filepath.IsAbs(root) && !strings.HasPrefix(root, "~") {
			c.Workspace.Roots[i] = filepath.Join(filepath.Dir(path), root)
		}
	}
}

// projectFolders returns cwd and its parents up to the root of its checkout, and, for a linked
// worktree, the main checkout, whose trust it shares.
func projectFolders(cwd string) (folders []string, repository string) {
	for folder := cwd; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			link := strings.TrimPrefix(string(readRegular(filepath.Join(folder, ".git"))), "gitdir: ")
			repository, _, _ = strings.Cut(link, "/.git/worktrees/")
			return folders, repository
		}
	}
	return []string{cwd}, ""
}

// grantChannel returns the flags that make the channel writable and leave the rest of the
// sandbox as the profile, or else the user, has it.
func (c codexConfig) grantChannel(sandbox, channel string) []string {
	base := c.Permissions
	if sandbox == "read-only" || sandbox == "" && base == "" && c.Mode == "read-only" {
		base = ":read-only"
	} else if sandbox != "" || base == "" || base == ":danger-full-access" {
		// This key counts only in a writable workspace, and replaces the user's list.
		return append(option("--sandbox", sandbox), override("sandbox_workspace_write.writable_roots", append(c.Workspace.Roots, channel))...)
	}
	return append(override("default_permissions", "maestro-seat"),
		override("permissions.maestro-seat", object{"extends": base, "filesystem": object{channel: "write"}})...)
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
