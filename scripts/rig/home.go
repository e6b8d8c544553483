package rig

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"maestro/scripts/rig/harness"
	"maestro/scripts/rig/model"
)

// The user allows Claude a few commands of the task, and none of Maestro's.
const claudeSettings = `{
	"permissions": {"defaultMode": "manual", "allow": ["Bash(tee *)", "Bash(sh greet.sh *)", "Bash(sleep *)", "Bash(printenv *)"]},
	"sandbox": {"enabled": %[1]t, "failIfUnavailable": %[1]t}
}`

// Without the second key, Claude offers auto mode after its first turn, in a dialog.
const claudeState = `{"hasCompletedOnboarding": true, "hasSeenAutoDefaultNudge": true}`

const codexConfig = `model_provider = "rig"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
daemon_updates = false
[model_providers.rig]
name = "rig"
base_url = "%s/v1"
wire_api = "responses"
env_key = "ANTHROPIC_AUTH_TOKEN"
env_http_headers = { "%s" = "%s" }
`

// furnish makes the programs, the environment and the user's files.
func (w *World) furnish() {
	w.t.Helper()
	for _, dir := range []string{"bin", "real", "launches", "tmp", "race", "home/.local/bin"} {
		w.Check(os.MkdirAll(filepath.Join(w.Dir, dir), 0o700))
	}
	w.placePrograms()
	path := strings.Join([]string{filepath.Dir(w.Maestro), filepath.Join(w.Dir, "bin"), "/usr/bin", "/bin"}, ":")
	w.Hub = Caller{w: w, Dir: w.Room}.With(
		"HOME="+w.Home, "PATH="+path, "SHELL="+w.tool(cmp.Or(w.Shell, "sh")), "TMPDIR="+filepath.Join(w.Dir, "tmp"),
		"TERM=xterm-256color", "LANG=C.UTF-8", "HERDR_SOCKET_PATH="+w.Client.Socket, harness.DirVariable+"="+w.Dir,
		"GORACE=atexit_sleep_ms=0 log_path="+filepath.Join(w.Dir, "race", "report"), "GIT_CONFIG_NOSYSTEM=1",
		"ANTHROPIC_BASE_URL="+w.Model.URL, "ANTHROPIC_AUTH_TOKEN=for-loopback-only", "DISABLE_TELEMETRY=1",
		"DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	).With(w.guestEnvironment()...).With(w.Env...)

	w.Write(".profile", "export PATH='"+path+"'\n") // a login shell's system profile resets it
	w.Write(".zshrc", "")                           // or zsh offers to write one
	w.Write(".gitconfig", "[user]\nname = Rig\nemail = rig@example.invalid\n[init]\ndefaultBranch = main\n")
	w.Write(".claude.json", claudeState)
	w.Write(".claude/settings.json", fmt.Sprintf(claudeSettings, w.ClaudeSandbox))
	w.Write(".codex/config.toml", fmt.Sprintf(codexConfig, w.Model.URL, model.LaunchHeader, harness.LaunchVariable))
	w.furnishGuests()
	w.Trust(w.Room)
}

func (w *World) placePrograms() {
	w.t.Helper()
	built, err := binary("maestro/scripts/rig/helper", "")
	w.Check(err)
	helper := filepath.Join(w.Dir, "helper") // in the world's folder, by which Processes knows it
	w.Check(os.Link(built, helper))
	links := map[string]string{"bin/git": w.tool("git"), "bin/herdr": helper}
	if w.Herdr == Real {
		links["bin/herdr"] = w.tool("herdr")
	}
	for _, name := range w.Harnesses {
		links["bin/"+name] = helper
		if w.RealHarnesses {
			links["real/"+name] = w.tool(name)
		}
	}
	if w.RealHarnesses {
		links["bin/node"] = w.node() // npm's codex and pi are scripts
	}
	for link, target := range links {
		w.Check(os.Symlink(target, filepath.Join(w.Dir, link)))
	}
	// No test may ask the machine's own power management for anything.
	for _, name := range []string{"caffeinate", "systemd-inhibit"} {
		w.Check(os.Symlink(helper, filepath.Join(w.Dir, "bin", name)))
	}
	maestro, err := binary("maestro/cli/maestro", cmp.Or(w.Binary, os.Getenv("MAESTRO_BIN")))
	w.Check(err)
	w.Check(os.Link(maestro, w.Maestro))
}

// isolated makes sure that real programs have loopback only, unless isolate.sh has said that
// this system cannot do that.
func isolated() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp && os.Getenv("RIG_ISOLATED") != "no" {
			return errors.New("real Herdr and real harnesses get loopback only: run this under scripts/rig/isolate.sh")
		}
	}
	return err
}
