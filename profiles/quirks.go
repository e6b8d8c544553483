package profiles

import (
	"strings"

	"maestro/runtime/slp"
)

// Quirks returns what a harness's seats must not be told to do.
func Quirks(name string) slp.Quirks {
	h := Named(name)
	if h == nil {
		return slp.Quirks{}
	}
	return h.Info().Quirks
}

// reword takes out of a role's text the advice that a harness cannot follow.
func reword(text string, q slp.Quirks) string {
	var changes []string
	if q.AsksAboutJoins {
		changes = append(changes,
			"short ones joined with `&&`, and each long text in a call of its own.",
			"each in a call of its own, since a line that joins `maestro` to another program may need an approval.",
			"`maestro status <id> && <your check>`",
			"`maestro status <id>`, then your check")
	}
	if q.CannotEndTurn {
		changes = append(changes,
			" Add `--end-turn` to a `maestro work` or `decide` that is the last thing you do. A return or a `--blocked` note that leaves you no work needs none.", "")
	}
	return strings.NewReplacer(changes...).Replace(text)
}
