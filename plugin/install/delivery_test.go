package install

import (
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles"
	"maestro/profiles/harness"
)

func TestAnOldHarnessIsSaidToBeTypedToOnlyIfItCanBe(t *testing.T) {
	h := newHome(t)
	for _, name := range profiles.HarnessNames() {
		h.put(filepath.Join(h.tools, profiles.Program(name)), "#!/bin/sh\necho 0.0.1\n")
		check := h.checkDelivery(profiles.Pin{Profiles: map[string]profiles.Profile{"peer": {Name: "peer", Harness: name}}})
		if strings.Contains(check.Detail, "peer is typed to") == harness.NeedsLink(profiles.Named(name)) {
			t.Errorf("%s: %s", name, check.Detail)
		}
	}
}
