package install

import (
	"maps"
	"os"
	"slices"
	"strings"

	"maestro/plugin/release"
	"maestro/profiles"
	"maestro/profiles/harness"
)

// checkDelivery says which profiles' seats would be typed to, and why. That is no failure.
func (h Host) checkDelivery(pin profiles.Pin) Check {
	dirs := profiles.DirsFrom(os.Getenv)
	tooOld := map[string]string{}
	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(pin.Profiles)) {
		profile := pin.Profiles[name]
		why := profiles.WhyTyped(profile, dirs, string(h.Room))
		if why == "" {
			if _, asked := tooOld[profile.Harness]; !asked {
				tooOld[profile.Harness] = tooOldToLink(profiles.Named(profile.Harness))
			}
			why = tooOld[profile.Harness]
		}
		switch {
		case why == "":
		case harness.NeedsLink(profiles.Named(profile.Harness)):
			reasons = append(reasons, name+" may not start: "+why)
		default:
			reasons = append(reasons, name+" is typed to: "+why)
		}
	}
	if len(reasons) > 0 {
		return passed("Delivery", "%s", strings.Join(reasons, "; "))
	}
	return passed("Delivery", "every profile's seat gets a link")
}

// tooOldToLink asks an installed Linker for its version.
func tooOldToLink(h harness.Harness) string {
	version := versionOf(h.Info().Name)
	needed := h.(harness.Linker).LinksSince()
	if version == "" || !release.Older(version, needed) {
		return ""
	}
	return h.Info().Title + " is version " + version + ", and a link needs " + needed + " or later"
}
