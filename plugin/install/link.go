package install

import (
	"path/filepath"

	"maestro/plugin"
	"maestro/plugin/herdr"
	"maestro/store/files"
)

const linkCheck = "Plugin link"

// hook is what Herdr runs for an entry. In a copy that Herdr installed, it is a copy of the launcher.
func hook(entry herdr.Plugin) string { return filepath.Join(entry.Root, "bin", "maestro") }

// serves reports whether an entry's hooks reach this Hub room.
func (h Host) serves(entry herdr.Plugin) bool {
	if entry.Root == "" {
		return false
	}
	return entry.Root == h.Room.Plugin() || holds(hook(entry), h.launcher())
}

// link registers the plugin with Herdr. A copy that Herdr has installed stays registered, and is
// pointed at this room.
func (h Host) link() (Check, error) {
	entry, err := registered()
	if err != nil {
		return Check{}, err
	}
	if entry.Managed && files.Exists(entry.Root) {
		if !entry.Enabled {
			_, _ = runHerdr("plugin", "enable", plugin.ID) // with no server, the check below says what to do
		}
		if err := write(hook(entry), h.launcher(), 0o700); err != nil {
			return Check{}, err
		}
		return advice(h.checkLink()), nil
	}
	if _, err := runHerdr("plugin", "link", h.Room.Plugin()); err != nil { // this also enables it
		return Check{}, err
	}
	if entry.Root != "" && !h.serves(entry) {
		return passed(linkCheck, "%s, in place of %s", h.Room.Plugin(), entry.Root), nil
	}
	return passed(linkCheck, "%s", h.Room.Plugin()), nil
}

func (h Host) checkLink() Check {
	entry, err := registered()
	switch {
	case err != nil:
		return failed(linkCheck, err)
	case entry.Root == "":
		return Check{Name: linkCheck, Detail: "Herdr has no plugin " + plugin.ID, Fix: installCommand}
	case !h.serves(entry):
		return Check{Name: linkCheck, Detail: "Herdr runs " + entry.Root + ", which does not serve this Hub room", Fix: installCommand}
	case !entry.Enabled:
		return Check{Name: linkCheck, Detail: "the plugin is disabled", Fix: "with Herdr running: herdr plugin enable " + plugin.ID}
	case entry.Managed:
		return passed(linkCheck, "%s, installed by Herdr", entry.Root)
	default:
		return passed(linkCheck, "%s", entry.Root)
	}
}

// unlink also takes out a copy that Herdr installed, whose hooks would fail from now on.
func (h Host) unlink() (Check, error) {
	if !herdrOnPath() { // Herdr may have been removed first
		return Check{Name: linkCheck, OK: true, Detail: "kept, since herdr is not on PATH", Fix: "herdr plugin uninstall " + plugin.ID}, nil
	}
	entry, err := registered()
	if err != nil {
		return Check{}, err
	}
	if !h.serves(entry) {
		return passed(linkCheck, "none to this Hub room"), nil
	}
	if _, err := runHerdr("plugin", "uninstall", plugin.ID); err != nil {
		return Check{}, err
	}
	return passed(linkCheck, "removed"), nil
}
