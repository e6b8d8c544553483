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
	"maestro/runtime/slp"
	"maestro/store/files"
)

// Doctor checks all that a team needs. It changes nothing, but starts the plugin process, and
// opens a workspace for as long as it takes to try a seat.
func (h Host) Doctor() []Check {
	herdrCheck := checkHerdr()
	checks := []Check{herdrCheck, h.checkRoom()}
	if _, installed := h.receipt(); !installed {
		return append(checks, checkHarnesses(profiles.Pin{}))
	}
	if herdrCheck.OK {
		checks = append(checks, h.checkLink())
	}
	wired := !slices.ContainsFunc(checks, func(c Check) bool { return !c.OK })
	checks = append(checks, h.checkPath())
	checks = append(checks, h.checkProfiles(wired)...)
	checks = append(checks, h.checkConfig(), checkGit())
	checks = append(checks, checkKept()...)
	return append(checks, h.checkStores()...)
}

func checkHerdr() Check {
	version, err := herdrVersion()
	if err != nil {
		return failed("Herdr", err)
	}
	socket := herdr.SocketPath(os.Getenv)
	server, err := herdr.Client{Socket: socket}.Version()
	if herdr.Down(err) {
		return Check{Name: "Herdr", OK: true, Detail: version + ", with no server at " + socket, Fix: "before you start a team, run: herdr"}
	}
	if err != nil {
		return Check{Name: "Herdr", Detail: "the server does not answer: " + err.Error(), Fix: "run this outside an agent's sandbox, or restart Herdr"}
	}
	if err := requireRecent("Herdr's server", server); err != nil {
		return failed("Herdr", err)
	}
	return passed("Herdr", "%s, with server %s at %s", version, server, socket)
}

func (h Host) checkConfig() Check {
	if _, err := packs.LoadConfig(h.Room.Config()); err != nil {
		return failed("Config", err)
	}
	if !files.Exists(h.Room.Config()) {
		return passed("Config", "the defaults")
	}
	return passed("Config", "%s", h.Room.Config())
}

// checkProfiles leaves out what cannot be known while the pack or a profile is at fault.
// A seat is tried only if all that it runs through is wired.
func (h Host) checkProfiles(wired bool) []Check {
	pack, err := packs.Load(h.Room.Pack())
	if err != nil {
		return []Check{failed("Pack", err), checkHarnesses(profiles.Pin{})}
	}
	packCheck := passed("Pack", "version %s, digest %.12s", pack.Version, pack.Digest)
	pin, err := h.resolve(pack)
	if err != nil {
		return []Check{packCheck, failed("Profiles", err), checkHarnesses(profiles.Pin{})}
	}
	names := slices.Sorted(maps.Keys(pin.Profiles))
	harnesses := checkHarnesses(pin)
	checks := []Check{packCheck, passed("Profiles", "%s", strings.Join(names, ", ")), harnesses, h.checkDelivery(pin), checkRenders(pin)}
	if wired && harnesses.OK {
		checks = append(checks, h.checkSeats(pin)...)
	}
	return checks
}

func checkRenders(pin profiles.Pin) Check {
	stale := pin.Stale(renderDirs())
	if len(stale) > 0 && !slices.ContainsFunc(stale, canWrite) {
		return Check{Name: "Renders", OK: true, Detail: "cannot be written: " + strings.Join(stale, ", "),
			Fix: "nothing, unless you start a profile by hand"}
	}
	if len(stale) > 0 {
		return Check{Name: "Renders", Detail: "missing or out of date: " + strings.Join(stale, ", "), Fix: installCommand}
	}
	return passed("Renders", "up to date")
}

func checkProcess(health api.Health) Check {
	return passed("Plugin process", "version %s, pid %d", health.Version, health.PID)
}

func (h Host) checkStores() []Check {
	health, err := h.Health(true)
	if err != nil {
		process := failed("Plugin process", err)
		if process.Fix == slp.DefaultHint { // which is to run doctor
			process.Fix = "read " + h.Room.Log() + ", then run: " + installCommand
		}
		return []Check{process}
	}
	checks := []Check{checkProcess(health)}
	if len(health.Typed) > 0 {
		checks = append(checks, passed("Running seats", "%s", strings.Join(health.Typed, "; ")))
	}
	for _, fault := range health.Faults {
		checks = append(checks, failed("Stores", fault))
	}
	if len(health.Faults) == 0 {
		checks = append(checks, passed("Stores", "sound; teams running: %d", len(health.Running)))
	}
	return checks
}
