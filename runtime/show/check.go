package show

import (
	"fmt"

	"maestro/runtime/api"
)

// Verdict says how a check ended.
func Verdict(c *api.CheckView) string {
	switch {
	case c.Passed:
		return fmt.Sprintf("passed in %.1fs", c.Seconds)
	case c.TimedOut:
		return fmt.Sprintf("FAILED: it was ended after %.0fs, the check_timeout", c.Seconds)
	}
	return fmt.Sprintf("FAILED with exit status %d after %.1fs", c.ExitCode, c.Seconds)
}

// checkLabel says how a check ended, and whether that still holds.
func checkLabel(c *api.CheckView) string {
	if c.FilesChanged {
		return Verdict(c) + ", but files have changed since it began"
	}
	return Verdict(c)
}

// check prints what Maestro saw, apart from what the seat claims. A pass needs no output to be read.
func (p *Page) check(c *api.CheckView) {
	if c == nil {
		return
	}
	p.field("check, run by Maestro, "+checkLabel(c), c.Command)
	if !c.Passed {
		p.field("its output ends", c.Output)
	}
}
