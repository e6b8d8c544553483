package profiles

import (
	"strings"
	"testing"

	"maestro/runtime/slp"
)

func TestARoleHasOnlyTheAdviceThatItsHarnessCanFollow(t *testing.T) {
	for _, name := range HarnessNames() {
		pin := resolve(t, map[string]string{"peer.yaml": "harness: " + name})
		quirks := Quirks(name)
		for _, role := range seatRoles {
			text := pin.Instructions(role, "peer")
			if strings.Contains(text, "&&") == quirks.AsksAboutJoins || strings.Contains(text, "--end-turn") == quirks.CannotEndTurn {
				t.Errorf("%s on %s, with %+v, is told:\n%s", role, name, quirks, text)
			}
			if quirks == (slp.Quirks{}) && !strings.HasPrefix(text, pin.Roles[role]) {
				t.Errorf("%s on %s is reworded:\n%s", role, name, text)
			}
		}
	}
}
