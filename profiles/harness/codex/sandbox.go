package codex

import (
	"cmp"
	"slices"

	"maestro/profiles/harness"
)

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

const rootsKey = "sandbox_workspace_write.writable_roots"

// grantChannel returns the flags that make the channel writable and leave the rest of the
// sandbox as the profile, or else the user, has it.
func (c config) grantChannel(sandbox, channel string) []string {
	base := c.permissions(sandbox)
	switch base {
	case ":danger-full-access":
		return nil
	case "":
		roots := append(c.roots(), channel) // the list replaces the user's
		return slices.Concat(harness.Option("--sandbox", sandbox), override(rootsKey, roots))
	}
	permissions := object{"extends": base, "filesystem": object{channel: "write"}}
	return slices.Concat(override("default_permissions", seatPermissions), override("permissions."+seatPermissions, permissions))
}

// approvalFlags keeps the approvals that Codex has outside a project, where it refuses a command
// that would leave the sandbox. It drops that default once any flag names a sandbox.
func (c config) approvalFlags(profile harness.Profile) []string {
	_, fallback := c.policy.profiles()
	hasDefaultSandbox := c.permissions(profile.Sandbox) == ":workspace" && c.Permissions == "" && fallback == ""
	if profile.Permission != "" || c.Approval != nil || !hasDefaultSandbox {
		return harness.Option("--ask-for-approval", profile.Permission)
	}
	asks := object{"sandbox_approval": false, "rules": false, "skill_approval": false, "request_permissions": true, "mcp_elicitations": true}
	return override("approval_policy", object{"granular": asks})
}
