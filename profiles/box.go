package profiles

import "maestro/profiles/harness"

// The states of a box.
const (
	BoxEmpty     = harness.BoxEmpty
	BoxDraft     = harness.BoxDraft
	BoxDialog    = harness.BoxDialog
	BoxLoggedOut = harness.BoxLoggedOut
)

// ReadBox is ReadScreen for a caller that closes no offers.
func ReadBox(agent, ansiScreen string) (box harness.Box, known bool) {
	reading, known := ReadScreen(agent, ansiScreen)
	if reading.Box == harness.BoxOffer {
		return BoxDialog, known
	}
	return reading.Box, known
}
