package api

import (
	"fmt"
	"strconv"
	"strings"

	"maestro/runtime/slp"
)

// A Place is a point in a record's text: an entry's id, and how many bytes of it come before.
// It is written "17" or "17+24000".
type Place struct{ Entry, Offset int }

func (p Place) String() string {
	if p.Offset == 0 {
		return strconv.Itoa(p.Entry)
	}
	return fmt.Sprintf("%d+%d", p.Entry, p.Offset)
}

// ParsePlace reads the value of --from.
func ParsePlace(text string) (Place, error) {
	entryText, offsetText, hasOffset := strings.Cut(text, "+")
	if !hasOffset {
		offsetText = "0"
	}
	entry, entryErr := strconv.ParseUint(entryText, 10, 31)
	offset, offsetErr := strconv.ParseUint(offsetText, 10, 31)
	if entryErr != nil || offsetErr != nil {
		return Place{}, slp.Errorf(slp.InvalidArgument, "--from %q is no place in a text", slp.Shorten(text, 40)).
			Hintf("copy the command that maestro status <id> prints, or begin with --from 1")
	}
	return Place{Entry: int(entry), Offset: int(offset)}, nil
}
