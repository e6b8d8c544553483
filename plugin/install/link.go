package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/plugin"
	"maestro/plugin/herdr"
	"maestro/runtime/slp"
	"maestro/store/files"
)

const (
	linkCheck    = "Plugin link"
	herdrTimeout = 15 * time.Second
	registryName = "plugins.json"
	lockName     = ".plugins.lock"
)

// runHerdr uses the command and not the socket, because its plugin link, list and uninstall work
// with no server. Its unlink and enable do not.
func runHerdr(args ...string) ([]byte, error) {
	if _, err := exec.LookPath("herdr"); err != nil {
		return nil, slp.Errorf(slp.HerdrUnavailable, "herdr is not on PATH").Hintf("install Herdr %s or later", plugin.MinHerdr)
	}
	ctx, cancel := context.WithTimeout(context.Background(), herdrTimeout)
	defer cancel()
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "herdr", args...)
	command.Stderr, command.WaitDelay = &complaint, time.Second
	out, err := command.Output()
	if err != nil {
		var reply struct{ Error herdr.Error }
		_ = json.Unmarshal(complaint.Bytes(), &reply)
		cause := cmp.Or(reply.Error.Message, complaint.String(), cmp.Or(ctx.Err(), err).Error())
		return nil, slp.Errorf(slp.HerdrUnavailable, "herdr %s: %s", strings.Join(args, " "), slp.Shorten(cause, 400)).
			Hintf("mend what Herdr reports, or restart its server, then run the command again")
	}
	return out, nil
}

func herdrVersion() (string, error) {
	out, err := runHerdr("--version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(slp.Shorten(string(out), 60), "herdr ")
	return version, recent("Herdr", version)
}

func older(version, than string) bool {
	numbers := func(version string) []int {
		n := make([]int, 3)
		_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2])
		return n
	}
	return slices.Compare(numbers(version), numbers(than)) < 0
}

func recent(what, version string) error {
	if older(version, plugin.MinHerdr) {
		return slp.Errorf(slp.HerdrUnavailable, "%s is version %s, and Maestro needs %s or later", what, version, plugin.MinHerdr).
			Hintf("update Herdr, and restart its server")
	}
	return nil
}

// registered returns Maestro's entry in Herdr's registry, which has no Root if there is none.
func registered() (herdr.Plugin, error) {
	out, err := runHerdr("plugin", "list", "--json")
	if err != nil {
		return herdr.Plugin{}, err
	}
	var reply struct {
		Result struct{ Plugins []herdr.Plugin }
	}
	if err := json.Unmarshal(out, &reply); err != nil {
		return herdr.Plugin{}, slp.Errorf(slp.HerdrUnavailable, "herdr plugin list --json: %v", err).Hintf("update Herdr and Maestro")
	}
	for _, entry := range reply.Result.Plugins {
		if entry.ID == plugin.ID {
			return entry, nil
		}
	}
	return herdr.Plugin{}, nil
}

// hook is what Herdr runs for an entry. In a copy that Herdr installed, it is a copy of the launcher.
func hook(entry herdr.Plugin) string { return filepath.Join(entry.Root, "bin", "maestro") }

func (h Host) serves(entry herdr.Plugin) bool {
	return entry.Root == h.Room.Plugin() || entry.Root != "" && holds(hook(entry), h.launcher())
}

func (h Host) link() (Check, error) {
	entry, err := registered()
	if err != nil {
		return Check{}, err
	}
	if entry.Managed && files.Exists(entry.Root) {
		if !entry.Enabled {
			_, _ = runHerdr("plugin", "enable", plugin.ID) // with no server, the check below says what to do
		}
		err = write(hook(entry), h.launcher(), 0o700)
		return advice(h.checkLink()), err
	}
	_, err = runHerdr("plugin", "link", h.Room.Plugin()) // this also enables it
	if entry.Root != "" && !h.serves(entry) {
		return passed(linkCheck, "%s, in place of %s", h.Room.Plugin(), entry.Root), err
	}
	return passed(linkCheck, "%s", h.Room.Plugin()), err
}

func (h Host) checkLink() Check {
	switch entry, err := registered(); {
	case err != nil:
		return failed(linkCheck, err)
	case entry.Root == "":
		return Check{Name: linkCheck, Detail: "Herdr has no plugin " + plugin.ID, Fix: again}
	case !h.serves(entry):
		return Check{Name: linkCheck, Detail: "Herdr runs " + entry.Root + ", which does not serve this Hub room", Fix: again}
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
	if _, err := exec.LookPath("herdr"); err != nil {
		return Check{linkCheck, true, "kept, since herdr is not on PATH", "herdr plugin uninstall " + plugin.ID}, nil //nolint:nilerr // Herdr may have been removed first
	}
	entry, err := registered()
	if err != nil || !h.serves(entry) {
		return passed(linkCheck, "none to this Hub room"), err
	}
	_, err = runHerdr("plugin", "uninstall", plugin.ID)
	return passed(linkCheck, "removed"), err
}

// herdrPaths are what Herdr makes for a plugin and never removes.
func herdrPaths() []string {
	folder := func(variable, fallback string) string {
		return filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(os.Getenv("HOME"), fallback)), "herdr")
	}
	config, state := folder("XDG_CONFIG_HOME", ".config"), folder("XDG_STATE_HOME", ".local/state")
	return []string{
		filepath.Join(config, registryName), filepath.Join(config, lockName), filepath.Join(config, "plugins", "github"),
		filepath.Join(config, "plugins", "config", plugin.ID), filepath.Join(state, "plugins", plugin.ID),
	}
}

// dropRegistry removes a registry that came into being for Maestro, unless another plugin has joined it.
func dropRegistry(r *receipt) {
	for _, path := range slices.Backward(r.Added) {
		registry := filepath.Join(filepath.Dir(path), registryName)
		if path == registry && holds(path, []byte("[]")) || filepath.Base(path) == lockName && !files.Exists(registry) {
			_ = os.Remove(path)
		}
	}
}
