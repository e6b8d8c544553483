package install

import (
	"maps"
	"os"
	"slices"
	"strings"

	"maestro/packs"
	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/store/files"
)

// Doctor checks all that a team needs. It changes nothing, but starts the plugin process.
func (h Host) Doctor() []Check {
	checks := []Check{checkHerdr(), h.checkRoom()}
	if _, installed := h.receipt(); !installed {
		return append(checks, checkHarnesses(profiles.Pin{}))
	}
	if checks[0].OK {
		checks = append(checks, h.checkLink())
	}
	_, err := packs.LoadConfig(h.Room.Config())
	config := outcome(passed("Config", "%s", h.Room.Config()), err)
	if !files.Exists(h.Room.Config()) {
		config.Detail = "the defaults"
	}
	return slices.Concat(checks, []Check{h.checkPath()}, h.checkProfiles(), []Check{config}, h.checkStores())
}

func outcome(c Check, err error) Check {
	if err != nil {
		return failed(c.Name, err)
	}
	return c
}

func checkHerdr() Check {
	version, err := herdrVersion()
	if err != nil {
		return failed("Herdr", err)
	}
	socket := herdr.SocketPath(os.Getenv)
	switch server, err := (herdr.Client{Socket: socket}).Version(); {
	case herdr.Down(err):
		return Check{"Herdr", true, version + ", with no server at " + socket, "before you start a team, run: herdr"}
	case err != nil:
		return Check{"Herdr", false, "the server does not answer: " + err.Error(), "run this outside an agent's sandbox, or restart Herdr"}
	default:
		return outcome(passed("Herdr", "%s, with server %s at %s", version, server, socket), recent("Herdr's server", server))
	}
}

// checkProfiles leaves out what cannot be known while the pack or a profile is at fault.
func (h Host) checkProfiles() []Check {
	pack, err := packs.Load(h.Room.Pack())
	if err != nil {
		return []Check{failed("Pack", err), checkHarnesses(profiles.Pin{})}
	}
	pin, err := h.resolve(pack)
	checks := []Check{
		passed("Pack", "version %s, digest %.12s", pack.Version, pack.Digest),
		outcome(passed("Profiles", "%s", strings.Join(slices.Sorted(maps.Keys(pin.Profiles)), ", ")), err),
		checkHarnesses(pin),
	}
	if err != nil {
		return checks
	}
	checks = append(checks, h.checkDelivery(pin))
	if stale := pin.Stale(profiles.DirsFrom(os.Getenv)); len(stale) > 0 {
		return append(checks, Check{Name: "Renders", Detail: "missing or out of date: " + strings.Join(stale, ", "), Fix: again})
	}
	return append(checks, passed("Renders", "up to date"))
}

func checkHarnesses(pin profiles.Pin) Check {
	found := profiles.Installed(os.Getenv("PATH"))
	if len(found) == 0 {
		return Check{Name: "Harnesses", Detail: "neither claude nor codex is on PATH", Fix: "install Claude Code or Codex, then run: " + again}
	}
	for _, name := range slices.Sorted(maps.Values(pin.Seats)) {
		if harness := pin.Profiles[name].Harness; !slices.Contains(found, harness) {
			return Check{Name: "Harnesses", Detail: "profile " + name + " needs " + harness + ", which is not on PATH",
				Fix: "install it, or change that profile's harness"}
		}
	}
	return passed("Harnesses", "%s", strings.Join(found, ", "))
}

func checkProcess(health api.Health) Check {
	return passed("Plugin process", "version %s, pid %d", health.Version, health.PID)
}

func (h Host) checkStores() []Check {
	health, err := h.Health(true)
	if err != nil {
		process := failed("Plugin process", err)
		if process.Fix == "maestro doctor" {
			process.Fix = "read " + h.Room.Log() + ", then run: " + again
		}
		return []Check{process}
	}
	checks := []Check{checkProcess(health)}
	for _, fault := range health.Faults {
		checks = append(checks, failed("Stores", fault))
	}
	if len(health.Faults) == 0 {
		checks = append(checks, passed("Stores", "sound; teams running: %d", len(health.Running)))
	}
	return checks
}
