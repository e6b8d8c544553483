package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"

	"maestro/scripts/rig/harness"
	"maestro/scripts/rig/model"
)

// pi, OpenCode and Copilot CLI have no fakes. These are a user's settings for the real ones.

const piModels = `{"providers": {"rig": {
	"baseUrl": "%s/pi", "api": "anthropic-messages", "apiKey": "for-loopback-only", "headers": {"%s": "$%s"},
	"compat": {"sendSessionAffinityHeaders": true, "forceAdaptiveThinking": true},
	"models": [{"id": "scripted", "reasoning": true}, {"id": "other", "reasoning": true}]
}}}`

const piSettings = `{
	"defaultProvider": "rig", "defaultModel": "scripted", "retry": {"enabled": false}, "compaction": {"keepRecentTokens": 1}
}`

// The user allows OpenCode a few commands of the task, and none of Maestro's.
const opencodeConfig = `{
	"update": "disable", "share": "disabled", "model": "anthropic/claude-sonnet-4-6",
	"provider": {"anthropic": {"options": {"baseURL": "%s/opencode/v1", "apiKey": "for-loopback-only", "headers": {"%s": "{env:%s}"}}}},
	"permission": {"bash": {"*": "ask", "tee *": "allow", "sh greet.sh *": "allow", "sleep *": "allow", "printenv *": "allow"}}
}`

// So does the user of Copilot, in the project.
const copilotPermissions = `{"locations": {%q: {"tool_approvals": [
	{"kind": "commands", "commandIdentifiers": ["tee", "sh", "sleep", "printenv"]}
]}}}`

func (w *World) furnishGuests() {
	project := filepath.Join(w.Home, "code", Team)
	w.Write(".pi/agent/models.json", fmt.Sprintf(piModels, w.Model.URL, model.LaunchHeader, harness.LaunchVariable))
	w.Write(".pi/agent/settings.json", piSettings)
	w.Write(".config/opencode/opencode.json", fmt.Sprintf(opencodeConfig, w.Model.URL, model.LaunchHeader, harness.LaunchVariable))
	w.Write(".copilot/config.json", fmt.Sprintf(`{"trustedFolders": [%q, %q]}`, project, w.Room))
	w.Write(".copilot/permissions-config.json", fmt.Sprintf(copilotPermissions, project))
}

// GiveOpenCodeAPort keeps the server that a plain `opencode` starts off the port of the user's own.
func (w *World) GiveOpenCodeAPort() {
	free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	w.Check(err)
	defer free.Close()
	w.Write(".config/opencode/service.json", fmt.Sprintf(`{"port": %d}`, free.Addr().(*net.TCPAddr).Port))
}

func (w *World) guestEnvironment() []string {
	cache, _ := os.UserCacheDir()
	return []string{
		"PI_OFFLINE=1", "PI_TELEMETRY=0",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_FREE_MODELS=1", "npm_config_offline=true",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=claude-sonnet-4.6", "COPILOT_PROVIDER_TYPE=anthropic",
		"COPILOT_PROVIDER_BASE_URL=" + w.Model.URL + "/copilot", "COPILOT_PROVIDER_API_KEY=for-loopback-only",
		"COPILOT_CACHE_HOME=" + filepath.Join(cache, "maestro-ci", "copilot"), // it unpacks 230 MB there, once
	}
}

// node returns the Node that .ci/run has installed for pi, or else the system's.
func (w *World) node() string {
	if path, err := exec.LookPath("node22"); err == nil {
		return path
	}
	return w.tool("node")
}
