package linkserver

// A step is what a seat's operations have come to since its last model request. It is not saved:
// losing it costs one request.
type step struct {
	endsTurn bool
	refused  bool
}

// Operated records the end of one of the seat's operations. The last one of a step says whether
// the turn may end, unless any was refused: the model must see that.
func (l *Link) Operated(endsTurn, refused bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.step.endsTurn = endsTurn
	l.step.refused = l.step.refused || refused
}

// NextStep reports whether the harness may end its turn instead of asking the model, and begins a new step.
func (l *Link) NextStep() (endTurn bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	endTurn = l.step.endsTurn && !l.step.refused
	l.step = step{}
	return endTurn
}

// Halt has the harness make no model request, or lets it again.
func (l *Link) Halt(halted bool) { l.halted.Store(halted) }

// isHalted also holds a seat whose tokens go uncounted. No budget covers the Hub's agents.
func (l *Link) isHalted() bool {
	return l.halted.Load() || !l.config.Shared && l.Unsaved() != nil
}
