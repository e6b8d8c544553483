package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"maestro/profiles"
)

// launchFile, in the environment, makes the test binary the launcher of a seat that has no team.
const launchFile = "E2E_LAUNCH_FILE"

type loneLaunch struct {
	Argv []string
	Env  map[string]string
}

func launchAlone(file string) (exit int) {
	var launch loneLaunch
	data, _ := os.ReadFile(file)
	if err := json.Unmarshal(data, &launch); err != nil {
		fmt.Println(err)
		return 1
	}
	for name, value := range launch.Env {
		os.Setenv(name, value)
	}
	program, _ := exec.LookPath(launch.Argv[0])
	argv := profiles.Wrap(program, launch.Argv, launch.Env)
	if argv == nil {
		return 0
	}
	fmt.Println(syscall.Exec(program, argv, os.Environ()))
	return 1
}
