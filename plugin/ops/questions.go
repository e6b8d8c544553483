package ops

import (
	"fmt"
	"slices"

	"maestro/runtime/slp"
)

// checkAnswer refuses an answer to one question, unless that is still open.
func checkAnswer(item *slp.Item, e slp.Entry, team string) error {
	if e.Answers <= 0 || slices.ContainsFunc(item.Questions, e.Settles) {
		return nil
	}
	id := item.ID.For(e.Actor, team)
	return slp.Errorf(slp.InvalidState, "that question on %s has already been answered", id).Hintf("maestro status %s", id)
}

// answeredBy returns the questions to the human that an entry closes. item is nil unless it is live.
func answeredBy(e slp.Entry, item *slp.Item) []string {
	if item == nil {
		return nil
	}
	var summaries []string
	for _, q := range item.HumanQuestions() {
		if e.Settles(q) {
			summaries = append(summaries, q.Summary)
		}
	}
	return summaries
}

// namingItsQuestion has a note say which of the open questions it is for, if not for all, since its asker cannot tell.
func namingItsQuestion(e slp.Entry, item *slp.Item) slp.Entry {
	open := len(item.HumanQuestions())
	switch {
	case e.Answers > 0 && open > 1:
		e.Body = fmt.Sprintf("%s\n\n(This answers only: %s)", e.Body, answeredBy(e, item)[0])
	case e.Answers == slp.NoQuestion && open > 0:
		e.Body += "\n\n(This only releases the guard, and answers no question.)"
	}
	return e
}

// checkNothingAsked keeps a Team Supervisor's stop from taking a question to the human with it.
func checkNothingAsked(t *slp.Team) error {
	for _, item := range t.Items {
		if open := item.HumanQuestions(); len(open) > 0 {
			return slp.Errorf(slp.TeamUnfinished, "the Hub has yet to answer on %s: %s", item.ID, open[0].Summary).
				Hintf("end your turn; its answer will wake you")
		}
	}
	return nil
}
