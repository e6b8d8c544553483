package slp

// An Activity is what Herdr and the screen say that an agent is doing.
type Activity string

// The activities. ActivityBackground is an agent whose turn has ended with a command still running.
const (
	ActivityUnknown    Activity = "unknown"
	ActivityIdle       Activity = "idle"
	ActivityWorking    Activity = "working"
	ActivityBackground Activity = "background"
	ActivityDialog     Activity = "dialog"
)
