package harness

import "time"

// A ScreenReader can tell from a harness's screen what it is doing, and whether it is safe to type to.
// Only a box that it positively recognises may read as empty.
type ScreenReader interface {
	ReadScreen(Screen) Reading
	// InputRow returns the row on which the input box's text begins, or -1. The screen may have no styles.
	InputRow(Screen) int
}

// A Reading is what a screen shows. Working and Background are set only on clear evidence,
// so their absence says nothing.
type Reading struct {
	Box Box
	// Working says that a turn is running.
	Working bool
	// Background says that the turn has ended, and that a command which still runs will start the next.
	Background bool

	// Draft is the text that shows in a box which Enter would send. Folded says that it is only the
	// mark that stands for one long paste.
	Draft  string
	Folded bool
	// DialogDelay is how long after a paste an approval leaves that box alone, at the least.
	DialogDelay time.Duration
}

// A Box is the state of a harness's input box. It is empty also while the harness works.
type Box string

// Only BoxEmpty and BoxLoggedOut are safe to type into.
const (
	// BoxEmpty is an empty box, with no dialog or menu anywhere on the screen.
	BoxEmpty Box = "empty"
	// BoxLoggedOut is empty, under word that nobody is logged in. A prompt finds a login made elsewhere.
	BoxLoggedOut Box = "loggedout"
	// BoxDraft holds a person's unsent text.
	BoxDraft Box = "draft"
	// BoxDialog is a question for the human: trust, login, approval or an update.
	BoxDialog Box = "dialog"
	// BoxOffer is an offer or a usage-limit menu that the harness has opened by itself.
	// Esc closes it, and agrees to nothing.
	BoxOffer Box = "offer"
	// BoxOther is a menu, a search, shell mode, a harness that is still starting, or anything unknown.
	BoxOther Box = "other"
)
