package rig

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
)

// Codex's sandbox may write all of /tmp, which would hide a missing grant.
const tempRoot = "/var/tmp"

var binaries struct {
	sync.Mutex
	dir    string
	failed map[string]error
}

// binary returns the path of a main package's program, built at most once in this process.
// It has the failpoints, and the race detector if this process has. A path in from is copied
// instead.
func binary(pkg, from string) (string, error) {
	binaries.Lock()
	defer binaries.Unlock()
	if binaries.dir == "" {
		dir, err := os.MkdirTemp(tempRoot, "rigbin")
		if err != nil {
			return "", err
		}
		binaries.dir, binaries.failed = dir, map[string]error{}
	}
	path := filepath.Join(binaries.dir, fmt.Sprintf("%x", sha256.Sum256([]byte(cmp.Or(from, pkg)))))
	if _, done := binaries.failed[path]; !done {
		cmd := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", raceBuild()), "-tags=failpoints", "-ldflags=-w", "-o", path, pkg)
		if from != "" {
			cmd = exec.Command("cp", from, path)
		}
		binaries.failed[path] = nil
		if output, err := cmd.CombinedOutput(); err != nil {
			binaries.failed[path] = fmt.Errorf("%s: %w\n%s", cmd, err, output)
		}
	}
	return path, binaries.failed[path]
}

func raceBuild() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func removeBinaries() {
	binaries.Lock()
	defer binaries.Unlock()
	_ = os.RemoveAll(binaries.dir)
	binaries.dir = ""
}
