package codex

import (
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles/harness"
	"maestro/profiles/harness/codex/appserver"
)

func splitLaunch(t *testing.T, profile harness.Profile, profileFile string) (appserver.Launch, error) {
	t.Helper()
	profile.Name = "lead"
	seat := harness.Seat{
		Profile: profile, Instructions: "--role", RenderedInstructions: "role", Prompt: "--go", Resume: "earlier", Tag: "abcd",
		Cwd: t.TempDir(), ConfigDir: t.TempDir(), Channel: "/channel",
	}
	profilePath := filepath.Join(seat.ConfigDir, "maestro-lead--abcd.config.toml")
	if err := harness.WriteFile(profilePath, []byte(harness.Mark+profileFile)); err != nil {
		t.Fatal(err)
	}
	command, err := Harness{}.Launch(seat)
	if err != nil {
		t.Fatal(err)
	}
	return Harness{}.split(parseLaunchLine(command.Args), seat.ConfigDir)
}

func TestTheServerGetsTheSandboxAndTheTrust(t *testing.T) {
	profile := harness.Profile{Model: "m", Effort: "low", Permission: "never", Sandbox: "workspace-write", Lean: true}
	launch, err := splitLaunch(t, profile, "[projects.'/shop']\ntrust_level = 'trusted'\n[tui]\ncount = 1")
	if err != nil {
		t.Fatal(err)
	}
	server, tui := strings.Join(launch.ServerArgs, " "), strings.Join(launch.TUIArgs("unix:///relay"), " ")
	for _, want := range []string{"sandbox_mode='workspace-write'", "approval_policy='never'", "model='m'", "/channel", "'/shop'", "--role"} {
		if !strings.Contains(server, want) {
			t.Errorf("the server lacks %s: %s", want, server)
		}
	}
	if !strings.HasPrefix(tui, "resume earlier --remote=unix:///relay ") || !strings.HasSuffix(tui, " -- --go") ||
		strings.Contains(tui, "workspace") || strings.Contains(tui, "never") {
		t.Errorf("the TUI gets %s", tui)
	}
	if want := (appserver.Pin{Sandbox: "workspace-write", Approval: "never"}); launch.Pin != want {
		t.Errorf("the pin is %+v", launch.Pin)
	}
}

func TestAPersonsOwnKeyInTheProfileRulesALinkOut(t *testing.T) {
	for key, file := range map[string]string{"mcp_servers": "[mcp_servers.db]\ncommand = 'db'", "hooks": "[[hooks.Stop]]\n[hooks.state]"} {
		_, err := splitLaunch(t, harness.Profile{}, file)
		if err == nil || !strings.Contains(err.Error(), "move "+key) {
			t.Errorf("with %s: %v", key, err)
		}
	}
}

func TestWhichReleasesAreLinked(t *testing.T) {
	for text, linked := range map[string]bool{
		"codex-cli 0.177.4\n": true, "codex-tui/1.0.0-alpha.2 (Debian 0.1.0)": true, "codex-cli 0.99.0": false, "junk": false,
	} {
		if _, err := (Harness{}).checkVersion(text); (err == nil) != linked {
			t.Errorf("%q: %v", text, err)
		}
	}
}
