package attention

import (
	"slices"
	"testing"
	"time"

	"maestro/runtime/slp"
)

func TestANeedKeepsItsKeyWhileItsWordsChange(t *testing.T) {
	n := newNight(t)
	var needs []slp.Need
	for _, obstacle := range []slp.Obstacle{slp.ObstacleDraft, slp.ObstacleNoBox} {
		n.observed.Seats[peer] = Observation{PaneState: PaneState{Activity: slp.ActivityIdle, Unsafe: obstacle}}
		n.pass(16 * time.Minute)
		needs = append(needs, NeedsHuman(n.team, n.observed)...)
	}
	if len(needs) != 2 || needs[0].Key != needs[1].Key || needs[0].Reason == needs[1].Reason {
		t.Fatalf("needs %+v", needs)
	}
	if needs[0].Kind != slp.NeedUnreachable || needs[0].Action != slp.ActionVisit {
		t.Errorf("the need is %+v", needs[0])
	}
}

func TestAReceiptEndsNewsAndNoDebt(t *testing.T) {
	n := newNight(t)
	n.write(2, slp.Lead, slp.ActNote, "")
	plan := Decide(n.team, nil, n.observed, n.now)
	Delivered(plan.Change, plan.Prompts[0])
	var left []slp.NoticeKind
	for _, notice := range plan.Notices {
		left = append(left, notice.Kind)
	}
	if len(plan.Prompts[0].Notices) != 2 || !slices.Equal(left, []slp.NoticeKind{slp.Owed}) {
		t.Errorf("after %+v there stand %v", plan.Prompts, left)
	}
}
