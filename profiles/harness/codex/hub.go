package codex

import (
	"cmp"

	"github.com/pelletier/go-toml/v2"

	"maestro/runtime/slp"
)

// hubPermissions names the permission profile of a Codex that is started in the Hub room.
const hubPermissions = "maestro-hub"

// HubFiles implements harness.HubFurnisher. Codex may write in the folder where it starts, and
// the room's files name commands that run outside any sandbox. So it gets the user's sandbox
// with the room read-only, but for the channel.
func (h Harness) HubFiles(room slp.Room, configDir string) map[string][]byte {
	const head = "# Written by maestro install, from the sandbox in your Codex config.\n"
	managed := decodePolicy(h.ReadPolicy(h.Info().Program))
	user := userConfig(configDir, managed)
	user.layerAll(managed.Overrules)
	user.isProject = true // this very file makes it one
	settings := object{}
	if !user.hasFullAccess("") {
		base := cmp.Or(user.permissions(""), ":workspace")
		filesystem := object{":workspace_roots": object{".": "read"}, room.Channel(): "write"}
		// Codex applies these exclusions to no permission profile.
		if w := user.Workspace; w != nil && user.permissions("") == "" {
			if w.NoSlashTmp {
				filesystem[":slash_tmp"] = "read"
			}
			if w.NoTmpdir {
				filesystem[":tmpdir"] = "read"
			}
		}
		settings["default_permissions"] = hubPermissions
		settings["permissions"] = object{hubPermissions: object{"extends": base, "filesystem": filesystem}}
	}
	content, _ := toml.Marshal(settings)
	return map[string][]byte{".codex/config.toml": append([]byte(head), content...)}
}
