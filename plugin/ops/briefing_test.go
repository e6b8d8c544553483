package ops

import (
	"strings"
	"testing"

	"maestro/runtime/attention"
	"maestro/runtime/slp"
)

// brief returns what a link would bring with all of a seat's notices.
func (w *world) buildBriefing(name slp.Actor, underWay ...Showing) Briefing {
	w.t.Helper()
	var notices []int
	for _, n := range w.shop().Notices {
		if n.To == name {
			notices = append(notices, n.ID)
		}
	}
	briefing, err := w.BuildBriefing(w.team("shop"), attention.Prompt{To: name, Notices: notices}, w.shop().LastEntry, underWay)
	w.check(err)
	return briefing
}

// wake is brief, and the receipt.
func (w *world) wake(name slp.Actor) string {
	w.t.Helper()
	briefing := w.buildBriefing(name)
	w.check(w.RecordBriefingArrived(w.team("shop"), name, briefing.Shown))
	return briefing.Text
}

func TestANoticeBringsWhatIsNewAndTheNextStep(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	long := strings.Repeat("b", 300) + "END"
	w.add(lead, long+" --to=api")
	w.add(lead, "other --to=web")

	has(t, w.wake(peerAPI), "objective: "+long, "next: maestro work take w2 && <your first command>")
	has(t, w.prints(peerAPI, "take w2"), "objective: bbb", "!END")
	has(t, w.prints(peerAPI, "take w2"), "END")

	w.must(peerAPI, "note w2 WHICH --blocked")
	has(t, w.wake(lead), "WHICH", "!objective", `next: maestro work note w2 "<answer>" --end-turn`)
	w.must(lead, "note w2 THIS")
	has(t, w.wake(peerAPI), "note from lead: THIS", "!WHICH", "!objective", "next: when the work is done")

	w.must(peerAPI, "return w2 BUILT")
	has(t, w.wake(lead), "BUILT", "!WHICH", "maestro work accept w2 --end-turn")
	w.must(lead, "accept w2")
	w.must(web, "take w3")
	w.must(web, "return w3 ALSO")
	has(t, w.wake(lead), "maestro work accept w3 && maestro work return w1", "!accept w3 --end-turn")
}

func TestNextHasOnlyWhatTheSeatsHarnessCanDo(t *testing.T) {
	w := newWorldOn(t, "copilot")
	first, err := w.FirstPrompt(w.team("shop"), lead)
	w.check(err)
	has(t, first, "next: maestro work take w1", "!&&")
	w.must(lead, "take w1")
	w.add(lead, "one --to=api")
	w.add(lead, "other --to=web")
	has(t, w.wake(peerAPI), "next: maestro work take w2", "!&&")

	w.must(peerAPI, "take w2")
	w.must(peerAPI, "note w2 WHICH --blocked")
	has(t, w.wake(lead), `next: maestro work note w2 "<answer>"`, "!--end-turn")
	w.must(lead, "note w2 THIS")
	w.wake(peerAPI)

	w.must(peerAPI, "return w2 BUILT")
	w.next(lead, "maestro status w2, then your check, then maestro work accept w2")
	has(t, w.wake(lead), "next: maestro work accept w2", "--rework", "!--end-turn")
	w.must(lead, "accept w2")
	w.next(lead, "unless more needs handing out, end your turn")

	w.must(hub, "note shop:w1 CASH")
	has(t, w.wake(boss), "if the team has yet to act on it", "!--end-turn")
}

func TestTwoReturnsInOnePromptEndNoTurnEarly(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.itemIn(peerAPI, "returned")
	w.itemIn(web, "returned")
	has(t, w.wake(lead), "w2 RETURNED", "w3 RETURNED", "maestro work accept w2", "!--end-turn")
	w.must(lead, "accept w2")
	w.next(lead, "maestro work accept w3 once you have seen your check pass")
}

func TestAChangeOfMindDuringAReviewIsPartOfTheNextStep(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.itemIn(peerAPI, "returned")
	has(t, w.wake(lead), "maestro work accept w2", "!judge it")
	w.must(hub, "note w1 RENAME")
	w.must(boss, "note w1 RENAME")
	has(t, w.prints(lead, "status w1"), "RENAME", "maestro work accept w2", "judge it by the notes on w1 too")
}

func TestANoteIsShownOnlyByTheReceiptOfATextThatHasIt(t *testing.T) {
	w := newWorld(t)
	id := w.itemIn(peerAPI, "active")
	w.note(id, "FIRST")
	underWay := w.buildBriefing(peerAPI)
	if w.shop().Item(workID(id)).Unread == 0 {
		t.Error("a note counts as shown before its receipt")
	}
	w.note(id, "SECOND")
	w.check(w.RecordBriefingArrived(w.team("shop"), peerAPI, underWay.Shown))
	has(t, w.refused(peerAPI, "return "+id+" result", slp.UnreadNote).Message, "SECOND", "!FIRST")

	w.note(id, strings.Repeat("x", 38_000))
	w.note(id, "do not deploy")
	has(t, w.wake(peerAPI), "do not deploy", "next: maestro status w2 --from")
	w.refused(peerAPI, "return "+id+" result", slp.UnreadNote)
}

func TestANoteIsSentOnce(t *testing.T) {
	w := newWorld(t)
	id := w.itemIn(peerAPI, "active")
	w.note(id, "FIRST")
	lost := w.buildBriefing(peerAPI)
	w.note(id, "SECOND")
	second := w.buildBriefing(peerAPI, lost.Shown...)
	has(t, second.Text, "SECOND", "!FIRST")
	w.check(w.RecordBriefingArrived(w.team("shop"), peerAPI, second.Shown))

	// The first never arrives, so it is still unread. Its line has it whole.
	n := w.shop().Notices[len(w.shop().Notices)-1]
	again, err := w.BuildBriefing(w.team("shop"), attention.Prompt{To: peerAPI, Text: n.Line, Notices: []int{n.ID}}, w.shop().LastEntry, nil)
	w.check(err)
	has(t, n.Line, "FIRST")
	has(t, again.Text, "!FIRST")
	has(t, w.refused(peerAPI, "return "+id+" result", slp.UnreadNote).Message, "FIRST")
}

func TestTheFirstPromptHoldsWhatIsOwedAndAnyOperationAnswersIt(t *testing.T) {
	w := newWorld(t)
	first := func(name slp.Actor) string {
		prompt, err := w.FirstPrompt(w.team("shop"), name)
		w.check(err)
		has(t, prompt, "ready challenge "+w.shop().Seat(name).Challenge+"\nyou: "+string(name))
		return prompt
	}
	has(t, first(boss), "next: maestro status --ready "+w.shop().Seat(boss).Challenge)
	has(t, first(lead), "objective: objective", "next: maestro work take w1 && <your first command>")

	answers := func(name, line string) bool {
		who, err := w.Identify(w.caller(name), nil)
		w.check(err)
		w.check(w.MarkReady(who, w.request(line)))
		return w.shop().Seat(slp.Actor(name)).Answered()
	}
	if answers(boss, "status --ready=wrong") || !answers(boss, "status") || !answers(lead, "take w1") {
		t.Error("any operation but a wrong answer makes a seat ready")
	}
}
