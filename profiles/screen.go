package profiles

import "maestro/profiles/harness"

// A Box is the state of a harness's input box.
type Box = harness.Box

// The states of a box.
const (
	BoxEmpty     = harness.BoxEmpty
	BoxDraft     = harness.BoxDraft
	BoxDialog    = harness.BoxDialog
	BoxOther     = harness.BoxOther
	BoxLoggedOut = harness.BoxLoggedOut
)

// ReadBox reads a pane's visible screen, with its ANSI styles. known is false for an agent whose
// screen Maestro cannot read.
func ReadBox(agent, ansiScreen string) (box Box, known bool) {
	reader, ok := ForAgent(agent).(harness.ScreenReader)
	if !ok {
		return BoxOther, false
	}
	return reader.ReadBox(harness.ParseScreen(ansiScreen)), true
}
