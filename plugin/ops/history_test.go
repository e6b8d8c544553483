package ops

import (
	"testing"
	"time"
)

func TestTheHistoryKeepsItsOrderWhenTheClockStepsBack(t *testing.T) {
	w := newWorld(t)
	w.Now = func() time.Time { return time.Unix(1_800_000_000-3600*w.ticks.Add(1), 0) }
	for _, step := range [][2]string{
		{lead, "take w1"}, {lead, "note w1 a"}, {hub, "decide b --work=w1"}, {lead, "decide c --work=w1"}, {lead, "return w1 d"},
		{boss, "status w1"}, {boss, "note w1 e"}, {boss, "accept w1 --reason=f"}, {hub, "note w1 g"},
	} {
		w.must(step[0], step[1])
	}
	got := ""
	for _, event := range w.read("w1").History {
		switch {
		case event.Note != nil:
			got += event.Note.Body
		case event.Return != nil:
			got += event.Return.Body
		case event.Decision != nil:
			got += event.Decision.Choice
		default:
			got += string(event.Acceptance.Reason)
		}
	}
	if got != "abcdefg" {
		t.Errorf("the history is %q", got)
	}
}
