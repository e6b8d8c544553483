package slp

import (
	"strings"
	"testing"
)

func TestACommitMessageIsMadeFromTheItem(t *testing.T) {
	for objective, want := range map[string]string{
		"Add a cart. Done when make test passes.": "Add a cart",
		"\nFix cart.js.\r\nIt rounds down.":       "Fix cart.js",
		"1. Add a cart":                           "1. Add a cart",
		strings.Repeat("long ", 50):               Shorten(strings.Repeat("long ", 50), 72),
	} {
		got := CommitMessage(objective, &Entry{Body: "Done\x00\n", Risk: "rounding"})
		if got != want+"\n\nDone\\x00\n\nRisk: rounding\n" {
			t.Errorf("%q gives %q", objective, got)
		}
	}
}
