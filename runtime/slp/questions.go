package slp

import "slices"

// NoQuestion is what a note answers that only releases a guard.
const NoQuestion = -1

// A Question is an unanswered --blocked note.
type Question struct {
	By      Actor  `json:"by"`
	Entry   int    `json:"entry"`
	Summary string `json:"summary"`
	// MovedOn is set once the asker has written again, and so no longer waits. Only a question
	// to the human outlasts that.
	MovedOn bool `json:"movedOn,omitempty"`
}

// AskedBy reports whether the actor waits for an answer on the item.
func (i *Item) AskedBy(actor Actor) bool {
	return slices.ContainsFunc(i.Questions, func(q Question) bool { return q.By == actor && !q.MovedOn })
}

// HumanQuestions returns the item's open questions to the human, oldest first.
func (i *Item) HumanQuestions() []Question {
	var open []Question
	for _, q := range i.Questions {
		if q.By == Supervisor {
			open = append(open, q)
		}
	}
	return open
}

// closeQuestions ends the questions that an entry answers or withdraws, and returns the seats
// that have had an answer.
func (i *Item) closeQuestions(e Entry) (answered []Actor) {
	var open []Question
	for _, q := range i.Questions {
		switch {
		case e.Settles(q):
			answered = append(answered, q.By)
		case q.By != e.Actor:
			open = append(open, q)
		case q.By == Supervisor:
			q.MovedOn = true
			open = append(open, q)
		}
	}
	i.Questions = open
	return answered
}

// A NamedAnswer ties a note to the one question that it closed, or to NoQuestion.
type NamedAnswer struct {
	Entry    int `json:"entry"`
	Question int `json:"question"`
}

// AnsweredBy returns what the entry's Answers was when it was written.
func (i *Item) AnsweredBy(entry int) (question int) {
	for _, a := range i.Answers {
		if a.Entry == entry {
			return a.Question
		}
	}
	return 0
}

// Settles reports whether the entry, from above, answers q. A --blocked note passes a question
// up instead, and the Hub speaks only to the Team Supervisor.
func (e Entry) Settles(q Question) bool {
	if e.Answers != 0 && e.Answers != q.Entry {
		return false
	}
	return e.Actor.Outranks(q.By) && e.Flag != Blocked && (e.Actor != Hub || q.By == Supervisor)
}
