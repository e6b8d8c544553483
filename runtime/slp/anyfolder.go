package slp

import "strings"

// FromAnyFolder rewrites a command for the Hub room so that it works wherever the person stands.
func FromAnyFolder(command string) string {
	for _, operation := range []string{"team ", "work ", "status", "decide "} {
		if strings.HasPrefix(command, "maestro "+operation) {
			return "maestro --hub " + strings.TrimPrefix(command, "maestro ")
		}
	}
	return command
}
