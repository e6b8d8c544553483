package slp

// An Activity is what an agent is doing, as its link says, or else Herdr and the screen.
type Activity string

// The activities. ActivityBackground is an agent whose turn has ended with a command still running.
const (
	ActivityUnknown    Activity = "unknown"
	ActivityIdle       Activity = "idle"
	ActivityWorking    Activity = "working"
	ActivityBackground Activity = "background"
	ActivityDialog     Activity = "dialog"
	// Only a link tells of these two. ActivityStopped follows the person's Esc.
	ActivityLimited Activity = "rate-limited"
	ActivityStopped Activity = "stopped"
)
