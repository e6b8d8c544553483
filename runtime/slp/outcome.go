package slp

// An Outcome says how a generation's work has ended. Every view and notification takes it from here.
type Outcome string

// The outcomes.
const (
	OutcomeUnfinished Outcome = "unfinished"
	OutcomeDone       Outcome = "done"
	OutcomeBlocked    Outcome = "blocked"
	OutcomeCancelled  Outcome = "cancelled"
	OutcomeAbandoned  Outcome = "abandoned"
	// OutcomeUnknown is that of a generation whose stop recorded no result, and whose project store is lost.
	OutcomeUnknown Outcome = ""
)

// Finished reports whether the work has ended, well or not.
func (o Outcome) Finished() bool { return o != OutcomeUnfinished && o != OutcomeUnknown }

// A Result is the accepted return of the Lead's that speaks for the whole team, with its texts
// shortened. The zero Result says that none has been accepted.
type Result struct {
	Item    WorkID `json:"item,omitempty"`
	Entry   int    `json:"entry,omitempty"`
	Summary string `json:"summary,omitempty"`
	Blocker string `json:"blocker,omitempty"`
}

// Blocked reports whether the return was accepted although something stood in its way.
func (r Result) Blocked() bool { return r.Blocker != "" }

// After returns the result once one more item of the Lead's has been accepted with the given return.
func (r Result) After(item *Item, returned *Entry) Result {
	next := Result{
		Item:    item.ID,
		Entry:   returned.ID,
		Summary: Shorten(returned.Body, SummaryLength),
		Blocker: Shorten(returned.Blocker, SummaryLength),
	}
	// Only work that was added after a blocker was reported can have removed it.
	addedSince := item.Opened > r.Entry
	if r.Blocked() && !next.Blocked() && !addedSince {
		return r
	}
	return next
}

// Outcome returns how the team's work stands.
func (t *Team) Outcome() Outcome {
	if t.Stopped() {
		return t.Stop.Outcome()
	}
	return outcomeOf(t.Counts, t.Result, t.Stop.Emergency)
}

// Outcome returns how the work stood when the stop ended.
func (s Stop) Outcome() Outcome { return outcomeOf(s.Counts, s.Result, s.Emergency) }

func outcomeOf(counts Counts, result *Result, emergency bool) Outcome {
	allDone := counts.Done > 0 && counts.Unfinished() == 0
	switch {
	case !allDone && emergency:
		return OutcomeAbandoned
	case !allDone:
		return OutcomeUnfinished
	case result == nil:
		return OutcomeUnknown
	case result.Item == 0:
		return OutcomeCancelled
	case result.Blocked():
		return OutcomeBlocked
	}
	return OutcomeDone
}
