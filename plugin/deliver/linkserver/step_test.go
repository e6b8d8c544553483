package linkserver

import "testing"

func TestAStepsLastOperationEndsTheTurnUnlessOneWasRefused(t *testing.T) {
	type operation struct{ endsTurn, refused bool }
	plain, ending, refused := operation{}, operation{endsTurn: true}, operation{refused: true}
	var l Link
	for _, step := range []struct {
		operations []operation
		want       bool
	}{
		{[]operation{refused, ending}, false},
		{[]operation{plain, ending}, true},
		{nil, false},
		{[]operation{ending, plain}, false},
		{[]operation{ending, refused}, false},
	} {
		for _, o := range step.operations {
			l.Operated(o.endsTurn, o.refused)
		}
		if got := l.NextStep(); got != step.want {
			t.Errorf("after %+v the turn ends: %t", step.operations, got)
		}
	}
}
