package api

import "maestro/runtime/slp"

// CheckView shows the run of the team's check that a return came with.
type CheckView struct {
	Command  string  `json:"command"`
	Passed   bool    `json:"passed"`
	ExitCode int     `json:"exitCode"`
	Seconds  float64 `json:"seconds"`
	Output   string  `json:"output"`
	TimedOut bool    `json:"timedOut"`
	// FilesChanged says that the files are no longer as they were when the check began.
	FilesChanged bool `json:"filesChanged"`
}

func checkCommand(flag, command string) error {
	if len(command) > slp.MaxCommand {
		return slp.Errorf(slp.InvalidArgument, "%s is longer than %d KiB", flag, slp.MaxCommand>>10).Hintf("put it in a script, and name that")
	}
	return checkOptionalText(flag, command)
}
