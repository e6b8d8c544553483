package slp

import "testing"

func TestEachCommandInAdviceWorksFromAnyFolder(t *testing.T) {
	for line, want := range map[string]string{
		"maestro status": "maestro --hub status",
		"maestro work note w1 x; or maestro team stop shop":            "maestro --hub work note w1 x; or maestro --hub team stop shop",
		"in maestro status and on maestro board":                       "in maestro --hub status and on maestro board",
		"maestro install, in ~/maestro status":                         "maestro install, in ~/maestro status",
		"the team's: maestro team start '/a maestro work b'":           "the team's: maestro --hub team start '/a maestro work b'",
		`maestro team start '/it'\''s maestro work b'; maestro status`: `maestro --hub team start '/it'\''s maestro work b'; maestro --hub status`,
	} {
		got := AdviceFromAnyFolder(line)
		if got != want {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}
