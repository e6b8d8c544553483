package slp

// PausedLine is what a seat's commands answer while its team is paused.
const PausedLine = "paused: end your turn"

// A Pause holds a running generation still. The zero value is none.
type Pause struct {
	// By is the Hub, or Runtime once the budget is used up.
	By     Actor  `json:"by"`
	Reason string `json:"reason,omitempty"`
	// Spent is what the generation had spent when its budget paused it.
	Spent int64 `json:"spent,omitempty"`
}

// Paused reports whether the generation is held still. A stop ends a pause.
func (g *Generation) Paused() bool { return g.Pause.By != "" && !g.StopBegun() }

// OverBudget reports whether it is the budget that has paused the generation.
func (g *Generation) OverBudget() bool { return g.Paused() && g.Pause.By == Runtime }

// BudgetCommand lets the team go on, up to the given budget.
func (g *Generation) BudgetCommand(budget Budget) string {
	return g.RepairCommand() + " --budget " + budget.String()
}

// AttendCommand has approvals wait for the human again.
func (g *Generation) AttendCommand() string { return g.RepairCommand() + " --unattended=false" }

// Wake has a seat go on with a turn that was cut short through no fault of its own.
func (c *Change) Wake(seat Actor, why string) {
	c.Drop(func(n *Notice) bool { return n.Kind == GoOn && n.To == seat })
	c.Send(Notice{Kind: GoOn, To: seat, Line: "[from runtime] " + why + "; go on, and read: maestro status"})
}

// Holds returns what keeps a notice back until the human acts: a pause or a loop. It is empty if neither does.
func (t *Team) Holds(n *Notice) Obstacle {
	item := t.Item(n.Item)
	switch {
	case n.To == Hub:
		return ""
	case t.Paused():
		return ObstaclePaused
	case item != nil && item.Looping():
		return ObstacleLoop
	}
	return ""
}
