package slp

import "slices"

// A time that this process has read from its clock is monotonic. One that it has loaded from a
// store is not: if the clock has stepped back, it lies ahead, and a timer that starts from it
// would wait for the whole step. Such timers start again from now.

// RewindTimers sets to now each time of a notice or an item that starts a timer and lies ahead.
func (c *Change) RewindTimers() {
	now := Time{c.Now}
	for _, n := range c.Notices {
		if !n.At.After(c.Now) && !n.SentAt.After(c.Now) {
			continue
		}
		rewound := *n
		rewound.At = earlier(n.At, now)
		rewound.SentAt = earlier(n.SentAt, now)
		c.Amend(rewound)
	}
	for _, item := range c.Items {
		if item.WrittenAt.After(c.Now) {
			item = c.edit(item)
			item.WrittenAt = now
			c.keep(item)
		}
	}
}

// TimersAhead reports whether RewindTimers has anything to do.
func (g *Generation) TimersAhead(now Time) bool {
	return slices.ContainsFunc(g.SeatsAndRuntimePane(), func(s *Seat) bool { return s.Since.After(now.Time) || s.SeenAt.After(now.Time) })
}

// RewindTimers sets to now each time of a clone's seats that lies ahead.
func (g *Generation) RewindTimers(now Time) {
	for _, seat := range g.SeatsAndRuntimePane() {
		seat.Since = earlier(seat.Since, now)
		seat.SeenAt = earlier(seat.SeenAt, now)
	}
}

func earlier(a, b Time) Time {
	if a.After(b.Time) {
		return b
	}
	return a
}
