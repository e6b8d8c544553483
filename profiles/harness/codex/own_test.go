package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles/harness"
)

func TestThePersonsFlagsAndRulesStayInForce(t *testing.T) {
	for _, c := range []struct {
		own             string
		fixed           bool
		profile         harness.Profile
		want, not, stop string
	}{
		{want: `Never push.\n\nLead."`},
		{own: "-c developer_instructions=Mine", want: `Mine\n\nLead."`},
		{own: "-p work", want: `--profile work -c developer_instructions="At work.\n\nLead."`},
		{own: "--yolo", want: "--ask-for-approval=never --sandbox=danger-full-access", not: "--yolo"},
		{own: "--yolo", fixed: true, want: "--cd=", not: "--sandbox"},
		{own: "-m small", profile: harness.Profile{Model: "large"}, want: "--model=large", not: "small"},
		{own: "--enable x --oss", want: "--oss -c features.x=true"},
		{own: "-c sandbox_mode=read-only", want: "':read-only'", stop: "read-only"},
		{own: "-s read-only", profile: harness.Profile{Sandbox: "workspace-write"}, want: "--sandbox=workspace-write"},
		{own: "--disable shell_tool", stop: "shell_tool"},
	} {
		dir := t.TempDir()
		for name, rule := range map[string]string{"config.toml": "Never push.", "work.config.toml": "At work."} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte("\uFEFFdeveloper_instructions = '"+rule+"'\r\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		c.profile.Name = "lead"
		seat := harness.Seat{
			Profile: c.profile, Instructions: "Lead.", RenderedInstructions: "Rendered.", ConfigDir: dir, Cwd: dir, Channel: "/channel",
			Own: harness.Own{Flags: strings.Fields(c.own), Fixed: c.fixed},
		}
		command, err := Harness{}.Launch(seat)
		line := strings.Join(command.Args, " ")
		if err != nil || !strings.Contains(line, c.want) || c.not != "" && strings.Contains(line, c.not) {
			t.Errorf("%q gives %s, %v", c.own, line, err)
		}
		stops := strings.Join(Harness{}.Hindrances(seat), "; ")
		if !strings.Contains(stops, c.stop) || c.stop == "" && stops != "" {
			t.Errorf("%q is hindered by %q", c.own, stops)
		}
	}
}
