package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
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
	flags.liftChoices()
	take("-C", "--cd") // a seat works in its own folder
	for _, feature := range take("--enable") {
		flags.settings = append(flags.settings, "features."+feature+"=true")
	}
	for _, feature := range take("--disable") {
		flags.settings = append(flags.settings, "features."+feature+"=false")
	}
	for _, flag := range own.Flags {
		flags.readSwitch(flag)
	}
	return flags
}

// liftChoices turns settings of the sandbox and approvals into flags, which a profile can outrank.
func (f *ownFlags) liftChoices() {
	choices := map[string]*string{"sandbox_mode": &f.sandbox, "approval_policy": &f.approval}
	f.settings = slices.DeleteFunc(f.settings, func(setting string) bool {
		key, value, _ := strings.Cut(setting, "=")
		choice := choices[key]
		if choice == nil || f.fixed || strings.HasPrefix(value, "{") {
			return false
		}
		*choice = cmp.Or(*choice, strings.Trim(value, `"'`))
		return true
	})
}

// readSwitch takes a flag that has no value, or one that Maestro does not know.
func (f *ownFlags) readSwitch(flag string) {
	switch flag {
	case "--yolo", "--dangerously-bypass-approvals-and-sandbox":
		f.sandbox = "danger-full-access"
		f.approval = "never"
	case "--search":
		f.settings = append(f.settings, `web_search="live"`)
	case "--no-alt-screen":
		f.settings = append(f.settings, `tui.alternate_screen="never"`)
	case "--no-daemon": // no seat runs in the daemon
	default:
		f.others = append(f.others, flag)
	}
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
		return slices.Concat(f.others, settingFlags(f.settings), seatFlags)
	}
	rest := harness.Own{Flags: seatFlags}
	for flag, value := range map[string]string{"--profile": f.profile, "--model": f.model, "--sandbox": f.sandbox, "--ask-for-approval": f.approval} {
		if value != "" {
			_, rest = rest.Take(flag)
		}
	}
	return rest.Flags
}

// layerSettings lays -c flags over c.
func (c *config) layerSettings(settings []string, cwd string) {
	for _, line := range settings {
		// Codex takes a value that is no TOML for a string.
		if toml.Unmarshal([]byte(line), &object{}) != nil {
			key, value, _ := strings.Cut(line, "=")
			line = setting(key, value)
		}
		c.layerContent([]byte(line), filepath.Join(cwd, "flag"))
	}
}

// ownConfig returns the config that the person's own codex would have in the seat's folder.
func (h Harness) ownConfig(seat harness.Seat, profileName string, settings []string) config {
	user := userConfig(seat.ConfigDir, decodePolicy(seat.Own.Policy))
	return user.inFolder(seat.Cwd, h.RenderPath(seat.ConfigDir, profileName), settings)
}

// Hindrances implements harness.Hinderer.
func (h Harness) Hindrances(seat harness.Seat) []string {
	flags := readOwn(seat.Own)
	name := cmp.Or(flags.profile, harness.Prefix+seat.Profile.Name)
	answers, _ := h.seatTrust(seat.ConfigDir, h.RenderPath(seat.ConfigDir, name)) // a fault ends the launch itself
	user := h.ownConfig(seat, name, slices.Concat(answers.settings(), flags.settings))
	var found []string
	// A profile's sandbox is the person's choice for this very seat.
	if seat.Profile.Sandbox == "" && user.permissions(flags.sandbox) == ":read-only" {
		found = append(found, "can change no file without asking: your Codex sandbox is read-only; set sandbox in its profile")
	}
	if _, err := user.seatFlags(seat, flags.fill(seat.Profile)); err != nil {
		found = append(found, "cannot start: "+slp.AsError(err).Message)
	}
	if user.Features["shell_tool"] == false {
		found = append(found, "can run no maestro command: features.shell_tool is off in your Codex config")
	}
	return found
}
