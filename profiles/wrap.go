package profiles

import (
	"os"

	"maestro/profiles/harness"
)

// ReadPolicy asks the harness with this program's name, which is at path, for its managed settings.
func ReadPolicy(name, path string) []byte {
	if reader, reads := forProgram(name).(harness.PolicyReader); reads {
		return reader.ReadPolicy(path)
	}
	return nil
}

// Finish gives a harness its last word on a launch. It comes before Wrap, and takes the same arguments.
func Finish(program string, argv []string, env map[string]string) error {
	if finisher, finishes := forProgram(argv[0]).(harness.Finisher); finishes {
		return finisher.Finish(program, env[harness.WrapVariable])
	}
	return nil
}

// Wrap runs a launch that needs its harness's wrapper, and returns nil when that has ended.
// Otherwise it returns the command line that the launcher is to become. program is argv[0]'s path.
func Wrap(program string, argv []string, env map[string]string) []string {
	addressFile := env[harness.WrapVariable]
	os.Unsetenv(harness.WrapVariable)
	wrapper, wraps := forProgram(argv[0]).(harness.Wrapper)
	if !wraps || addressFile == "" {
		return argv
	}
	unlinked := wrapper.Wrap(program, argv[1:], addressFile)
	if unlinked == nil {
		return nil
	}
	return append([]string{argv[0]}, unlinked...)
}
