package slp

import "slices"

// A State is where an item stands in the one lifecycle.
type State string

// The four work states.
const (
	Open     State = "OPEN"
	Active   State = "ACTIVE"
	Returned State = "RETURNED"
	Done     State = "DONE"
)

// An Item is a piece of work: what was fixed when it was added, and what its entries add up to.
// An Item in a Team is never changed in place.
type Item struct {
	ID         WorkID `json:"-"`
	Generation int    `json:"-"`
	Summary    string `json:"-"`
	CreatedBy  Actor  `json:"createdBy"`
	AssignedTo Actor  `json:"assignedTo"`
	CreatedAt  Time   `json:"createdAt"`
	// Profile and Worktree say how to launch the assignee.
	Profile  string `json:"profile,omitempty"`
	Worktree string `json:"worktree,omitempty"`

	State    State `json:"state"`
	Revision int   `json:"revision,omitempty"`
	Outcome  Flag  `json:"outcome,omitempty"`
	Granted  bool  `json:"granted,omitempty"`
	// Waiting is set while another item has the Peer's worktree. Nothing is owed on it until its turn comes.
	Waiting bool `json:"waiting,omitempty"`
	// Opened is the entry with the objective. Moved is the latest add, return or grant.
	Opened    int        `json:"opened"`
	Moved     int        `json:"moved"`
	Questions []Question `json:"questions,omitempty"`
	// Answers lists the notes that were not for all open questions, since their entries do not say so.
	Answers []NamedAnswer `json:"answers,omitempty"`
	// WrittenAt is when a role last wrote here, and Stalls are those recorded since.
	WrittenAt Time    `json:"writtenAt"`
	Stalls    []Stall `json:"stalls,omitempty"`
	Rounds    Rounds  `json:"rounds,omitzero"`
	// HubSpoke is set from an entry of the Hub's until the Team Supervisor's next.
	HubSpoke bool `json:"hubSpoke,omitempty"`
	// Amended says that the Hub has written here unasked, so the objective may be out of date.
	Amended bool `json:"amended,omitempty"`
	// Checked says that the latest return passed the team's check, with the files as they were returned.
	Checked bool `json:"checked,omitempty"`
	// Unread is the first note from above that the assignee has not been shown.
	Unread  int     `json:"unread,omitempty"`
	Refusal Refusal `json:"refusal,omitzero"`
}

// A Stall is one that the runtime has recorded.
type Stall struct {
	Seat Actor `json:"seat"`
	Kind Flag  `json:"kind"`
}

// A Refusal remembers an UNREAD_NOTE, so that a request whose reply was lost gets it again.
type Refusal struct {
	Request string `json:"request"`
	From    int    `json:"from"`
}

// UnreadFrom returns the first entry that a return with this request id is refused for, or zero.
func (i *Item) UnreadFrom(request string) int {
	if request != "" && request == i.Refusal.Request {
		return i.Refusal.From
	}
	return i.Unread
}

// Reviewer returns who accepts the item.
func (i *Item) Reviewer() Actor { return i.AssignedTo.Above() }

// Live reports whether anything about the item can still be owed.
func (i *Item) Live() bool { return i.State != Done || len(i.Questions) > 0 }

// HeldBy reports whether the seat is working on the item.
func (i *Item) HeldBy(seat Actor) bool { return i.State == Active && i.AssignedTo == seat }

// Concerns reports whether the actor may note the item, and has it listed: a Peer only its own.
func (i *Item) Concerns(actor Actor) bool { return actor.Role() != RolePeer || actor == i.AssignedTo }

// Authorize refuses an entry that is not its actor's to make, whatever the item's state.
func (i *Item) Authorize(e Entry, team string) error {
	id := i.ID.For(e.Actor, team)
	refuse := func(format string, args ...any) error {
		return Errorf(RoleForbidden, format, args...).Hintf("maestro status %s", id)
	}
	switch {
	case (e.Act == ActTake || e.Act == ActReturn) && e.Actor != i.AssignedTo:
		return refuse("only %s can %s %s", i.AssignedTo, e.Act, id)
	case (e.Act == ActAccept || e.Flag == Rework) && e.Actor != i.Reviewer():
		return refuse("only %s reviews %s", i.Reviewer(), id)
	case !i.Concerns(e.Actor):
		return refuse("%s is %s's item, and a Peer writes only on its own", id, i.AssignedTo)
	case e.Flag == Blocked && e.Actor == Hub:
		return refuse("no seat stands above the Hub: ask the human")
	}
	return nil
}

// Admit is the lifecycle. It refuses an entry that the item's state does not allow, and reports
// a take or acceptance that has already happened.
func (i *Item) Admit(e Entry) (repeated bool, err error) {
	switch {
	case e.Act == ActTake && i.State == Active, e.Act == ActAccept && i.State == Done && i.Outcome == e.Flag:
		return true, nil

	case e.Act == ActTake && i.Waiting:
		return false, Errorf(InvalidState, "%s waits until your earlier item is DONE, since a worktree holds one item at a time", i.ID).
			Hintf("maestro status")
	case e.Act == ActTake && i.State == Returned && !i.Granted:
		return false, Errorf(ReworkRequired, "%s is RETURNED, and %s has not asked for rework", i.ID, i.Reviewer()).
			Hintf("%s", endTurn)
	case e.Flag == Rework && i.Granted:
		return false, Errorf(ReworkAlreadyGranted, "return %d of %s has already been sent back", i.Revision, i.ID).
			Hintf(`maestro work note %s "<what to add>"`, i.ID)

	case e.Act == ActTake && (i.State == Open || i.State == Returned),
		e.Act == ActReturn && i.State == Active,
		e.Act == ActAccept && i.State == Returned,
		e.Flag == Cancelled && i.State == Open,
		e.Flag == Rework && i.State == Returned,
		e.Act == ActNote && e.Flag != Rework,
		e.Act == ActDecide:
		return false, nil
	}
	return false, i.wrongState(e)
}

func (i *Item) wrongState(e Entry) error {
	verb := string(e.Act)
	switch e.Flag {
	case Rework:
		verb = "send back"
	case Cancelled:
		verb = "cancel"
	}
	err := Errorf(InvalidState, "cannot %s %s: it is %s", verb, i.ID, i.State)
	switch {
	case e.Act == ActReturn && (i.State == Open || i.Granted):
		return err.Hintf("maestro work take %s", i.ID)
	case e.Actor == i.Reviewer() && i.State != Done:
		return err.Hintf(`%s must return it first; to say so: maestro work note %s "<what you want>"`, i.AssignedTo, i.ID)
	}
	return err.Hintf("maestro status %s", i.ID)
}

// apply folds an entry into the item, and returns the seats whose questions it answers.
func (i *Item) apply(e Entry) (answered []Actor) {
	if e.Actor == Runtime {
		return nil
	}
	i.WrittenAt = e.At
	i.Stalls = nil
	if e.Actor == Hub && e.Act != ActAdd {
		i.HubSpoke = true
	} else if e.Actor == Supervisor {
		i.HubSpoke = false
	}
	answered = i.closeQuestions(e)
	if e.Answers != 0 {
		i.Answers = append(slices.Clip(i.Answers), NamedAnswer{Entry: e.ID, Question: e.Answers})
	}
	if e.Actor == Hub && e.Act != ActAdd && len(answered) == 0 {
		i.Amended = true
	}
	switch {
	case e.Act == ActAdd:
		i.State = Open
		i.Opened = e.ID
		i.Moved = e.ID
		i.CreatedBy = e.Actor
		i.CreatedAt = e.At
	case e.Act == ActTake:
		i.State = Active
		i.Granted = false
	case e.Act == ActReturn:
		i.State = Returned
		i.Checked = e.Check != nil && e.Check.Passed() && !e.Check.FilesChanged
		i.Moved = e.ID
		i.Revision++
	case e.Act == ActAccept:
		i.Waiting = false
		i.State = Done
		i.Outcome = e.Flag
		i.Granted = false
	case e.Flag == Rework:
		i.Granted = true
		i.Moved = e.ID
	case e.Flag == Blocked:
		i.Questions = append(i.Questions, Question{By: e.Actor, Entry: e.ID, Summary: Shorten(e.Body, SummaryLength)})
	}
	if e.Act == ActNote && e.Actor.Outranks(i.AssignedTo) && i.Unread == 0 {
		i.Unread = e.ID
	}
	return answered
}
