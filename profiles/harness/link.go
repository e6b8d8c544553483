package harness

import (
	"context"
	"encoding/json"
	"io"

	"maestro/profiles/harness/linkclient"
	"maestro/runtime/link"
)

// A Linker can be reached over a link, which its Launch sets up if the Seat has a Link.
type Linker interface {
	// Unlinkable says what in the user's settings rules a link out in the folder, or is empty.
	// It reads files and runs nothing.
	Unlinkable(configDir, cwd string) string
	// LinksSince is the oldest release that can be linked, such as "2.1.0".
	LinksSince() string
}

// A LinkDecoder posts raw events on its link. Decode is a link.Decoder.
type LinkDecoder interface {
	Decode(raw, memory json.RawMessage) ([]link.Event, json.RawMessage, error)
}

// A Hooker has its harness run `maestro slp hook <harness> <address file>` for some events.
type Hooker interface {
	// Hook is that command.
	Hook(ctx context.Context, client *linkclient.Client, stdin io.Reader, stdout io.Writer) error
}

// A HubLinker can link an agent that a person starts in the Hub room.
type HubLinker interface {
	// HubLinkFiles returns the files, by path, that have the agent use the address, and the folder
	// in the room that holds them and nothing else.
	HubLinkFiles(room, addressFile string) (folder string, files map[string][]byte)
}

// NeedsLink reports whether a harness is never typed into, since Maestro cannot read its screen.
func NeedsLink(h Harness) bool {
	_, readable := h.(ScreenReader)
	return h != nil && !readable
}
