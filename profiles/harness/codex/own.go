package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
)

// This file keeps the person's own flags in force. Codex refuses most flags twice, and its
// app-server takes only settings, so each flag is read for what it means.

// ownFlags are the flags of the person's alias or function.
type ownFlags struct {
	profile, model, sandbox, approval string
	// settings are in the form that -c takes.
	settings []string
	// others are passed on as they are.
	others []string
	fixed  bool
}

func readOwn(own harness.Own) ownFlags {
	take := func(names ...string) (values []string) {
		values, own = own.Take(names...)
		return values
	}
	last := func(names ...string) string {
		value := own.Value(names...)
		take(names...)
		return value
	}
	flags := ownFlags{fixed: own.Fixed}
	flags.settings = take("-c", "--config")
	flags.profile = last("-p", "--profile")
	flags.model = last("-m", "--model")
	flags.sandbox = last("-s", "--sandbox")
	flags.approval = last("-a", "--ask-for-approval")
	// As settings these would go to a linked seat's TUI too, which then refuses to resume.
	flags.settings = slices.DeleteFunc(flags.settings, func(setting string) bool {
		key, value, _ := strings.Cut(setting, "=")
		choice := map[string]*string{"sandbox_mode": &flags.sandbox, "approval_policy": &flags.approval}[key]
		if choice == nil || flags.fixed || strings.HasPrefix(value, "{") {
			return false
		}
		*choice = cmp.Or(*choice, strings.Trim(value, `"'`))
		return true
	})
	take("-C", "--cd") // a seat works in its own folder
	for _, feature := range take("--enable") {
		flags.settings = append(flags.settings, "features."+feature+"=true")
	}
	for _, feature := range take("--disable") {
		flags.settings = append(flags.settings, "features."+feature+"=false")
	}
	for _, flag := range own.Flags {
		switch flag {
		case "--yolo", "--dangerously-bypass-approvals-and-sandbox":
			flags.sandbox = "danger-full-access"
			flags.approval = "never"
		case "--search":
			flags.settings = append(flags.settings, `web_search="live"`)
		case "--no-alt-screen":
			flags.settings = append(flags.settings, `tui.alternate_screen="never"`)
		case "--no-daemon": // no seat runs in the daemon
		default:
			flags.others = append(flags.others, flag)
		}
	}
	return flags
}

// fill gives a profile the person's choice wherever it has none of its own.
func (f ownFlags) fill(profile harness.Profile) harness.Profile {
	profile.Model = cmp.Or(profile.Model, f.model)
	profile.Sandbox = cmp.Or(profile.Sandbox, f.sandbox)
	profile.Permission = cmp.Or(profile.Permission, f.approval)
	return profile
}

// around returns a seat's flags with the person's. Where the person's script adds those by
// itself, it is the seat's that must give way.
func (f ownFlags) around(seatFlags []string) []string {
	if !f.fixed {
		flags := slices.Clone(f.others)
		for _, setting := range f.settings {
			flags = append(flags, "-c", setting)
		}
		return append(flags, seatFlags...)
	}
	rest := harness.Own{Flags: seatFlags}
	for flag, value := range map[string]string{"--profile": f.profile, "--model": f.model, "--sandbox": f.sandbox, "--ask-for-approval": f.approval} {
		if value != "" {
			_, rest = rest.Take(flag)
		}
	}
	return rest.Flags
}

// layerSettings lays the person's -c flags over c.
func (c *config) layerSettings(settings []string, cwd string) {
	for _, setting := range settings {
		// Codex takes a value that is no TOML for a string.
		if toml.Unmarshal([]byte(setting), &object{}) != nil {
			key, value, _ := strings.Cut(setting, "=")
			setting = override(key, value)[1]
		}
		c.layerContent([]byte(setting), filepath.Join(cwd, "flag"))
	}
}

// ownConfig returns the config that the person's own codex would have in the seat's folder.
func (h Harness) ownConfig(seat harness.Seat, profileName string, flags ownFlags) config {
	c := readConfig(seat.ConfigDir, h.RenderPath(seat.ConfigDir, profileName), seat.Cwd)
	c.layerSettings(flags.settings, seat.Cwd)
	return c
}

// Hindrances implements harness.Hinderer.
func (h Harness) Hindrances(seat harness.Seat) []string {
	flags := readOwn(seat.Own)
	user := h.ownConfig(seat, cmp.Or(flags.profile, harness.Prefix+seat.Profile.Name), flags)
	var found []string
	// A profile's sandbox is the person's choice for this very seat.
	if seat.Profile.Sandbox == "" && user.permissions(flags.sandbox) == ":read-only" {
		found = append(found, "can change no file without asking: your Codex sandbox is read-only; set sandbox in its profile")
	}
	if user.Features["shell_tool"] == false {
		found = append(found, "can run no maestro command: features.shell_tool is off in your Codex config")
	}
	return found
}
