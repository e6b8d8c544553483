package cli

import (
	"fmt"
	"os"
	"os/exec"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// runSetup runs the project's setup command in a launcher's pane. Nobody is there to answer it, so it gets no input.
func runSetup(plan api.LaunchPlan) *api.SetupResult {
	fmt.Printf("%sSetting up %s\n$ %s\n", clearScreen, slp.Inert(plan.Dir), slp.Inert(plan.Setup))
	cmd := exec.Command("/bin/sh", "-c", plan.Setup)
	cmd.Dir = plan.Dir
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return &api.SetupResult{Failure: err.Error()}
	}
	return &api.SetupResult{}
}
