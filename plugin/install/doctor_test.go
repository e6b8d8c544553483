package install

import (
	"os"
	"strings"
	"testing"

	"maestro/plugin"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func TestDoctorNamesEachFaultAndInstallMendsItsOwn(t *testing.T) {
	for _, fault := range []struct {
		check, detail string
		cause         func(*home)
	}{
		{"Herdr", "not on PATH", func(h *home) { h.dropTool("herdr") }},
		{"Hub room", "CLAUDE.md", func(h *home) { h.put("maestro/CLAUDE.md", "mine") }},
		{"Hub room", "bin/maestro", func(h *home) { h.ok(os.Chmod(h.Room.Launcher(), 0o600)) }},
		{"Hub room", manifestName, func(h *home) { h.put(h.Room.Plugin()+"/"+manifestName, string(plugin.Manifest)+"# older") }},
		{linkCheck, "no plugin", func(*home) { must(runHerdr("plugin", "uninstall", plugin.ID)) }},
		{linkCheck, "disabled", func(h *home) { h.editEntry("enabled", false) }},
		{linkCheck, "elsewhere", func(h *home) { h.linkPlugin("elsewhere", plugin.ID) }},
		{"PATH", "no binary", func(h *home) { h.remove(h.Room.Binary()) }},
		{"PATH", "not on PATH", func(h *home) { h.Setenv("PATH", h.dir) }},
		{"PATH", "but teams run", func(h *home) { h.put("maestro2/maestro", ""); h.Setenv("PATH", h.path("maestro2")+":"+h.tools) }},
		{"Harnesses", "none is on PATH", func(h *home) { h.dropTool("claude") }},
		{"Harnesses", "lead needs codex", func(h *home) { h.put("maestro/profiles/lead.yaml", "harness: codex") }},
		{"Pack", "no pack", func(h *home) { h.remove("maestro/SLP.md") }},
		{"Profiles", "brain", func(h *home) { h.put("maestro/profiles/lead.yaml", "brain: x") }},
		{"Renders", "maestro-lead.md", func(h *home) { h.put("maestro/profiles/lead.yaml", "model: opus") }},
		{"Config", "idle_after", func(h *home) { h.put("maestro/config.yaml", "idle_after: soon") }},
		{"Stores", "is gone", func(h *home) {
			h.health.Faults = []*slp.Error{slp.Errorf(slp.StoreMissing, "it is gone").Hintf("stop")}
		}},
		{"Plugin process", "no answer", func(h *home) {
			h.Health = func(bool) (api.Health, error) { return api.Health{}, slp.Errorf(slp.PluginUnavailable, "no answer") }
		}},
	} {
		t.Run(fault.check+" "+fault.detail, func(t *testing.T) {
			h := newHome(t)
			h.install()
			fault.cause(h)
			c := named(h.Doctor(), fault.check)
			if c.OK || !strings.Contains(c.Detail, fault.detail) || c.Fix == "" || c.Fix == "maestro doctor" {
				t.Fatalf("got %+v", c)
			}
			if c.Fix == installCommand || fault.detail == "disabled" {
				h.install()
				h.healthy()
			}
		})
	}
}
