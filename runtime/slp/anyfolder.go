package slp

import (
	"regexp"
	"strings"
	"sync"
)

// FromAnyFolder rewrites a command for the Hub room so that it works wherever the person stands.
func FromAnyFolder(command string) string {
	for _, operation := range []string{"team ", "work ", "status", "decide ", "slp status"} {
		if strings.HasPrefix(command, "maestro "+operation) {
			return "maestro --hub " + strings.TrimPrefix(command, "maestro ")
		}
	}
	return command
}

// quotedWord is compiled at its first use, which spares both a process's start and each later reply.
var quotedWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` '[^']*'(\\.'[^']*')*`) })

// AdviceFromAnyFolder does the same for each command in a line of Maestro's own advice.
// A path that ShellQuote has quoted stays as it is.
func AdviceFromAnyFolder(line string) string {
	quoted := quotedWord().FindStringIndex(line)
	if quoted != nil {
		start, end := quoted[0], quoted[1]
		return AdviceFromAnyFolder(line[:start]) + line[start:end] + AdviceFromAnyFolder(line[end:])
	}
	const program = " maestro "
	parts := strings.Split(line, program)
	advice := FromAnyFolder(parts[0])
	for _, arguments := range parts[1:] {
		advice += " " + FromAnyFolder("maestro "+arguments)
	}
	return advice
}
