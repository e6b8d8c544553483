package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
	"maestro/profiles/harness/codex/appserver"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// An organization can set Codex's defaults, overrule its flags and forbid sandboxes. Codex then
// starts with some other sandbox than it was asked for, which may be wider or lack the channel.

// A policy is an organization's say. The zero value has none.
type policy struct {
	// Defaults lie below the user's config, and Overrules above the flags. Each is TOML, the lowest first.
	Defaults, Overrules [][]byte
	appserver.Requirements
	// Failure is why Codex did not say.
	Failure string
}

// isManaged spares most launches the question, which takes a Codex of its own.
func isManaged(configDir string) bool {
	const preferences, codexPreferences = "/Library/Managed Preferences", "com.openai.codex.plist"
	return slices.ContainsFunc([]string{
		"/etc/codex/managed_config.toml",
		"/etc/codex/requirements.toml",
		filepath.Join(configDir, "cloud-config-bundle-cache.json"),
		filepath.Join(preferences, codexPreferences),
		filepath.Join(preferences, os.Getenv("USER"), codexPreferences),
	}, files.Exists)
}

// ReadPolicy implements harness.PolicyReader.
func (h Harness) ReadPolicy(program string) []byte {
	if !isManaged(h.ConfigDir(os.Getenv)) {
		return nil
	}
	p, err := askPolicy(program)
	if err != nil {
		p.Failure = err.Error()
	}
	encoded, _ := json.Marshal(p)
	return encoded
}

func decodePolicy(encoded []byte) policy {
	var p policy
	_ = json.Unmarshal(encoded, &p) // nothing, if Codex is not managed
	return p
}

func askPolicy(program string) (policy, error) {
	const patience = 20 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	answer, err := appserver.ReadPolicy(ctx, program)
	if err != nil {
		return policy{}, err
	}
	p := policy{Requirements: answer.Requirements}
	for _, layer := range slices.Backward(answer.Layers) {
		content, err := toml.Marshal(layer.Config)
		if err != nil {
			return policy{}, err
		}
		switch layer.Name.Type {
		case "mdm", "system", "enterpriseManaged":
			p.Defaults = append(p.Defaults, content)
		case "legacyManagedConfigTomlFromFile", "legacyManagedConfigTomlFromMdm":
			p.Overrules = append(p.Overrules, content)
		}
	}
	return p, nil
}

// check refuses a policy under which no seat can start.
func (p policy) check() error {
	if p.Failure != "" {
		return slp.Errorf(slp.InvalidProfile, "Codex did not say what its managed configuration allows: %s", p.Failure).
			Hintf("run codex, and mend what it says")
	}
	if p.overruled().Instructions != "" {
		return slp.Errorf(slp.InvalidProfile, "Codex's managed configuration sets developer_instructions, which would replace the seat's role").
			Hintf("give its profile another harness")
	}
	return nil
}

// overruled returns the settings that no flag can change.
func (p policy) overruled() config {
	var c config
	c.layerAll(p.Overrules)
	return c
}

// profiles returns the only permission profiles that can be had, and the one that Codex falls
// back on. That is "" if a launch may define its own.
func (p policy) profiles() (allowed map[string]bool, fallback string) {
	if p.AllowedPermissionProfiles != nil {
		return p.AllowedPermissionProfiles, cmp.Or(p.DefaultPermissions, ":workspace")
	}
	fixed := p.overruled().Permissions
	return map[string]bool{fixed: true}, fixed
}

// sandboxFlags is grantChannel within the policy. It refuses a seat that would get another
// sandbox than it asks for, or no channel.
func (c config) sandboxFlags(sandbox, channel string) ([]string, error) {
	if _, fallback := c.policy.profiles(); fallback != "" {
		return c.listedProfileFlags(sandbox, channel)
	}
	needed := "workspace-write" // as which Codex counts a read-only seat too, for its channel
	if c.hasFullAccess(sandbox) {
		needed = "danger-full-access"
	}
	modes := c.policy.AllowedSandboxModes
	if modes != nil && !slices.Contains(modes, needed) {
		return nil, forbiddenSandbox(needed)
	}
	switch {
	case modes != nil && c.hasFullAccess(sandbox):
		return harness.Option("--sandbox", sandbox), nil
	case c.policy.overruled().roots() != nil && c.permissions(sandbox) == "":
		return []string{"--sandbox=" + needed, "--add-dir=" + channel}, nil
	}
	return c.grantChannel(sandbox, channel), nil
}

// listedProfileFlags adds the channel to a profile that the policy allows.
func (c config) listedProfileFlags(sandbox, channel string) ([]string, error) {
	allowed, inForce := c.policy.profiles()
	var flags []string
	switch {
	case sandbox != "":
		inForce = map[string]string{"read-only": ":read-only", "workspace-write": ":workspace", "danger-full-access": ":danger-full-access"}[sandbox]
		if !allowed[inForce] {
			return nil, forbiddenSandbox(sandbox)
		}
		flags = override("default_permissions", inForce)
	case allowed[c.Permissions]:
		inForce = c.Permissions
	}
	if inForce == ":read-only" {
		return nil, forbiddenSandbox("read-only with a writable channel")
	}
	return append(flags, "--add-dir="+channel), nil
}

func forbiddenSandbox(sandbox string) error {
	return slp.Errorf(slp.InvalidProfile, "Codex's managed configuration does not allow the sandbox that this seat needs: %s", sandbox).
		Hintf("give its profile another sandbox, none, or another harness; then stop the team and start it again")
}
