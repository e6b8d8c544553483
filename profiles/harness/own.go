package harness

import (
	"slices"
	"strings"
)

// Own is what the person's alias, function or script adds to a harness's command line.
// It stands before a Command's Args, unless the Command says that it holds it.
type Own struct {
	Flags []string
	// Fixed says that the person's script adds them by itself, so that none can be changed or left out.
	Fixed bool
	// Unknown says that it may add flags or a config folder that could not be seen.
	Unknown bool
	// Policy is what a PolicyReader has returned.
	Policy []byte
}

// Has reports whether a flag is there, under any of its names.
func (o Own) Has(names ...string) bool {
	return slices.ContainsFunc(o.Flags, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains(names, name)
	})
}

// Take returns the values of a flag that takes one, and the other flags.
func (o Own) Take(names ...string) (values []string, rest Own) {
	rest.Fixed = o.Fixed
	for i := 0; i < len(o.Flags); i++ {
		name, value, joined := strings.Cut(o.Flags[i], "=")
		switch {
		case !slices.Contains(names, name):
			rest.Flags = append(rest.Flags, o.Flags[i])
		case joined:
			values = append(values, value)
		case i+1 < len(o.Flags):
			i++
			values = append(values, o.Flags[i])
		}
	}
	return values, rest
}

// Value returns the last value of a flag that takes one, or "".
func (o Own) Value(names ...string) string {
	values, _ := o.Take(names...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// A Hinderer has settings under which a seat starts, and then cannot do its work.
type Hinderer interface {
	// Hindrances names each such setting, where it is set, and what it keeps the seat from.
	Hindrances(seat Seat) []string
}

// AddInstructions puts a seat's instructions after the person's own.
func AddInstructions(own, seat string) string {
	if strings.TrimSpace(own) == "" {
		return seat
	}
	return own + "\n\n" + seat
}
