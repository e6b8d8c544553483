package install

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/plugin"
	"maestro/plugin/herdr"
	"maestro/plugin/release"
	"maestro/runtime/slp"
	"maestro/store/files"
)

const (
	herdrTimeout = 15 * time.Second
	registryName = "plugins.json"
	lockName     = ".plugins.lock"
)

func herdrOnPath() bool {
	_, err := exec.LookPath("herdr")
	return err == nil
}

// runHerdr uses the command and not the socket, because its plugin link, list and uninstall work
// with no server. Its unlink and enable do not.
func runHerdr(args ...string) ([]byte, error) {
	if !herdrOnPath() {
		return nil, slp.Errorf(slp.HerdrUnavailable, "herdr is not on PATH").Hintf("install Herdr %s or later", plugin.MinHerdr)
	}
	ctx, cancel := context.WithTimeout(context.Background(), herdrTimeout)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "herdr", args...)
	command.Stderr = &stderr
	command.WaitDelay = time.Second
	out, err := command.Output()
	if err == nil {
		return out, nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return nil, slp.Errorf(slp.HerdrUnavailable, "herdr %s: %s", strings.Join(args, " "), slp.Shorten(failureCause(stderr.Bytes(), err), 400)).
		Hintf("mend what Herdr reports, or restart its server, then run the command again")
}

// failureCause returns the plainest account of a failed herdr command.
func failureCause(stderr []byte, err error) string {
	var reply struct{ Error herdr.Error }
	_ = json.Unmarshal(stderr, &reply)
	switch {
	case reply.Error.Message != "":
		return reply.Error.Message
	case len(stderr) > 0:
		return string(stderr)
	}
	return err.Error()
}

// herdrVersion returns the version of the herdr command, and refuses one that is too old.
func herdrVersion() (string, error) {
	out, err := runHerdr("--version")
	if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(slp.Shorten(string(out), 60), "herdr ")
	return version, requireRecent("Herdr", version)
}

func requireRecent(what, version string) error {
	if release.Older(version, plugin.MinHerdr) {
		return slp.Errorf(slp.HerdrUnavailable, "%s is version %s, and Maestro needs %s or later", what, version, plugin.MinHerdr).
			Hintf("update Herdr, and restart its server")
	}
	return nil
}

// registered returns Maestro's entry in Herdr's registry, which has no Root if there is none.
func registered() (herdr.Plugin, error) {
	out, err := runHerdr("plugin", "list", "--json")
	if err != nil {
		return herdr.Plugin{}, err
	}
	var reply struct {
		Result struct{ Plugins []herdr.Plugin }
	}
	if err := json.Unmarshal(out, &reply); err != nil {
		return herdr.Plugin{}, slp.Errorf(slp.HerdrUnavailable, "herdr plugin list --json: %v", err).Hintf("update Herdr and Maestro")
	}
	for _, entry := range reply.Result.Plugins {
		if entry.ID == plugin.ID {
			return entry, nil
		}
	}
	return herdr.Plugin{}, nil
}

// herdrPaths are what Herdr makes for a plugin and never removes.
func herdrPaths() []string {
	config := herdrFolder("XDG_CONFIG_HOME", ".config")
	state := herdrFolder("XDG_STATE_HOME", ".local/state")
	return []string{
		filepath.Join(config, registryName),
		filepath.Join(config, lockName),
		filepath.Join(config, "plugins", "github"),
		filepath.Join(config, "plugins", "config", plugin.ID),
		filepath.Join(state, "plugins", plugin.ID),
	}
}

func herdrFolder(variable, inHome string) string {
	base := os.Getenv(variable)
	if base == "" {
		base = filepath.Join(os.Getenv("HOME"), inHome)
	}
	return filepath.Join(base, "herdr")
}

// dropRegistry removes a registry that came into being for Maestro, unless another plugin has joined it.
func dropRegistry(r *receipt) {
	for _, path := range slices.Backward(r.Added) { // the registry comes before its lock
		registry := filepath.Join(filepath.Dir(path), registryName)
		isEmptyRegistry := path == registry && holds(path, []byte("[]"))
		isUnusedLock := filepath.Base(path) == lockName && !files.Exists(registry)
		if isEmptyRegistry || isUnusedLock {
			_ = os.Remove(path)
		}
	}
}
