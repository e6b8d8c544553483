//go:build harness

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"maestro/runtime/link"
	"maestro/runtime/slp"
	"maestro/scripts/rig"
)

// askLink prints the status with which a link answers the holder of an address file.
const askLink = `const { socket, key } = JSON.parse(require("fs").readFileSync(process.argv[2]));
require("http").request({ socketPath: socket, method: "POST", path: "/step" }, (reply) => {
	console.log("status", reply.statusCode);
	process.exit();
}).end(JSON.stringify({ key }));
`

func TestHarnessASandboxThatAllowsSocketsReachesNoLink(t *testing.T) {
	realOnBoth(t, rig.Options{ClaudeSandbox: true}, func(t *testing.T, w *rig.World, _ string) {
		settings := strings.Replace(w.Read(".claude/settings.json"), "Bash(tee *)", "Bash", 1)
		w.Write(".claude/settings.json", settings)
		w.Write("code/shop/.claude/settings.json", `{"sandbox": {"network": {"allowAllUnixSockets": true}}}`)
		w.Write(".codex/config.toml", "sandbox_mode = 'workspace-write'\nsandbox_workspace_write = {network_access = true}\n"+w.Read(".codex/config.toml"))
		lead, other := realStart(w), w.Seat("team-supervisor")
		script := w.Write("ask.cjs", askLink)

		for _, seat := range []rig.Agent{lead, other} {
			line := fmt.Sprintf("node %s %s", script, filepath.Join(filepath.Dir(seat.Launch.Getenv("MAESTRO_CHANNEL")), link.AddressFile))
			if free := lead.Sh(line); !strings.Contains(free.Stdout, "status 200") {
				t.Fatalf("the probe fails with no sandbox too: %v", free)
			}
			if got := realDo(w, lead, line); !strings.Contains(got, "status 403") {
				t.Errorf("the link of %s answers a sandboxed command: %s", seat.Name, got)
			}
		}

		// On the plugin's own socket it is its own seat, and no more. It has no folder to fall back on.
		realDo(w, lead, "MAESTRO_CHANNEL= maestro status")
		for command, code := range map[string]slp.Code{
			"MAESTRO_INSTANCE=" + other.Launch.Getenv("MAESTRO_INSTANCE") + " maestro status": slp.RoleUnproven,
			"cd " + w.Room + " && MAESTRO_INSTANCE= HERDR_PANE_ID= maestro status":            slp.RoleUnproven,
			"MAESTRO_INSTANCE= maestro slp restore":                                           slp.RoleForbidden,
		} {
			if free := lead.Sh(command); free.Exit != 0 {
				t.Errorf("it fails with no sandbox too: %v", free)
			}
			if got := realTry(w, lead, command)[0]; !strings.Contains(got.Output, string(code)) {
				t.Errorf("want %s, got %+v", code, got)
			}
		}
		if role := w.Status(rig.Team).Seat("lead"); role.Delivery != "link" {
			t.Errorf("the Lead is typed to: %s", role.WhyTyped)
		}
	})
}
