package profiles

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A Box is the state of a harness's input box.
type Box int

// Only BoxEmpty is safe to type into.
const (
	BoxEmpty  Box = iota
	BoxDraft      // a person's unsent text
	BoxDialog     // trust, login, approval, update: a question for the human
	BoxOther      // a menu, a search, shell mode, still starting, or not recognised
)

// ReadBox reads a pane's visible screen, with its ANSI styles. known is false for other agents.
func ReadBox(harness, ansiScreen string) (box Box, known bool) {
	h := harnessNamed(harness)
	if h == nil {
		return BoxOther, false
	}
	return h.readBox(screen(strings.Split(ansi.Strip(ansiScreen), "\n"))), true
}

type screen []string
