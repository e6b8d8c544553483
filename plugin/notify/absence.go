package notify

import (
	"slices"
	"time"
)

// forgetAfter is how long a need must be gone before its return is news. It outlasts the moments
// after a restart, in which a standing need has yet to be seen again.
const forgetAfter = time.Minute

// absences holds since when each announced need has been gone.
type absences map[string]time.Time

// keep returns those of the announced keys that still stand, or have only just gone.
func (a absences) keep(announced, standing []string, now time.Time) []string {
	var kept []string
	for _, key := range announced {
		since, absent := a[key]
		switch {
		case slices.Contains(standing, key):
			delete(a, key)
		case !absent:
			a[key] = now
		case now.Sub(since) >= forgetAfter:
			delete(a, key)
			continue
		}
		kept = append(kept, key)
	}
	return kept
}
