package opencode

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"maestro/plugin/release"
	"maestro/profiles/harness"
	"maestro/profiles/harness/script"
	"maestro/runtime/slp"
)

// inlineConfig is laid over the user's files.
const inlineConfig = "OPENCODE_CONFIG_CONTENT"

// Finish adds the plugin to the person's own inline config. It refuses OpenCode 1, which has the
// same command and cannot load the plugin.
func (Harness) Finish(program, addressFile string) error {
	version, _ := release.Of(program)
	if strings.HasPrefix(version, "1.") {
		return slp.Errorf(slp.HarnessNotFound, "OpenCode 1 (%s) cannot fill a seat", version).
			Hintf("install OpenCode 2: npm install -g @opencode/cli")
	}
	openDatabaseAlone(program, version, filepath.Dir(filepath.Dir(addressFile)))
	config, err := withPlugin(os.Getenv(inlineConfig), script.Folder(addressFile))
	if err != nil {
		return slp.Errorf(slp.InvalidArgument, "your %s cannot be read: %v", inlineConfig, err).
			Hintf("make it plain JSON, or move it into opencode.json")
	}
	return os.Setenv(inlineConfig, config)
}

// openDatabaseAlone has one seat of each team open OpenCode's database while all other seats wait. Of
// two servers that create or migrate it at once, one quits. If this fails, the launch may still succeed.
func openDatabaseAlone(program, version, teamFolder string) {
	// The lock is on the database's folder, which all teams and Hub rooms of the account share.
	folder := filepath.Join(harness.ConfigDir(os.Getenv, "XDG_DATA_HOME", ".local/share"), "opencode")
	_ = os.MkdirAll(folder, 0o700)
	lock, err := os.Open(folder)
	if err != nil {
		return
	}
	defer lock.Close()
	_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)

	opened := filepath.Join(teamFolder, "opencode.opened")
	if string(harness.ReadSettings(opened)) == version {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_ = exec.CommandContext(ctx, program, "session", "list", "--standalone").Run()
	_ = harness.WriteFile(opened, []byte(version))
}

func withPlugin(own, folder string) (string, error) {
	var config map[string]any
	if strings.TrimSpace(own) != "" {
		if err := json.Unmarshal([]byte(own), &config); err != nil {
			return "", err
		}
	}
	if config == nil {
		config = map[string]any{}
	}
	plugins, _ := config["plugins"].([]any)
	config["plugins"] = append(plugins, folder)
	merged, err := json.Marshal(config)
	return string(merged), err
}
