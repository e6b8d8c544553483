package profiles

import (
	"maestro/profiles/harness"
)

// ReadScreen reads a pane's visible screen, with its ANSI styles. agent is what Herdr calls the
// pane's agent. known is false if Maestro cannot read such an agent's screen.
func ReadScreen(agent, ansiScreen string) (reading harness.Reading, known bool) {
	reader, ok := ForAgent(agent).(harness.ScreenReader)
	if !ok {
		return harness.Reading{Box: harness.BoxOther}, false
	}
	return reader.ReadScreen(harness.ParseScreen(ansiScreen)), true
}

// AboveInputBox returns the lines of a screen that stand above the input box of any harness,
// or all of them if none shows.
func AboveInputBox(lines []string) []string {
	screen := make(harness.Screen, len(lines))
	for i, line := range lines {
		screen[i] = harness.Row(line)
	}
	for _, h := range harnesses {
		reader, ok := h.(harness.ScreenReader)
		if !ok {
			continue
		}
		if row := reader.InputRow(screen); row >= 0 {
			return lines[:row]
		}
	}
	return lines
}
