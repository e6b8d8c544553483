package profiles

import (
	"os"

	"maestro/profiles/harness"
)

// ReadPolicy asks the harness with this program's name, which is at path, for its managed settings.
func ReadPolicy(name, path string) []byte {
	for _, h := range harnesses {
		reader, reads := h.(harness.PolicyReader)
		if reads && h.Info().Program == name {
			return reader.ReadPolicy(path)
		}
	}
	return nil
}

// Finish gives a harness its last word on a launch. It comes before Wrap, and takes the same arguments.
func Finish(program string, argv []string, env map[string]string) error {
	for _, h := range harnesses {
		finisher, finishes := h.(harness.Finisher)
		if finishes && h.Info().Program == argv[0] {
			return finisher.Finish(program, env[harness.WrapVariable])
		}
	}
	return nil
}

// Wrap runs a launch that needs its harness's wrapper, and returns nil when that has ended.
// Otherwise it returns the command line that the launcher is to become. program is argv[0]'s path.
func Wrap(program string, argv []string, env map[string]string) []string {
	addressFile := env[harness.WrapVariable]
	os.Unsetenv(harness.WrapVariable)
	for _, h := range harnesses {
		wrapper, wraps := h.(harness.Wrapper)
		if !wraps || addressFile == "" || h.Info().Program != argv[0] {
			continue
		}
		unlinked := wrapper.Wrap(program, argv[1:], addressFile)
		if unlinked == nil {
			return nil
		}
		return append([]string{argv[0]}, unlinked...)
	}
	return argv
}
