package slp

import (
	"strings"
	"testing"
)

func TestACommitMessageIsMadeFromTheItem(t *testing.T) {
	for objective, want := range map[string]string{
		"Add a cart. Done when make test passes.": "Add a cart",
		"\nFix cart.js.\r\nIt rounds down.":       "Fix cart.js",
		"1. Add a cart":                           "1. Add a cart",
		"Fix net vs. gross. It rounds down.":      "Fix net vs. gross",
		"Add coins (e.g. EUR). Keep the rest.":    "Add coins (e.g. EUR)",
	} {
		got := new(Item).CommitMessage(objective, &Entry{Body: "Done\x00\n", Risk: "rounding"})
		if got != want+"\n\nDone\\x00\n\nRisk: rounding\n" {
			t.Errorf("%q gives %q", objective, got)
		}
	}
}

func TestASubjectIsCutOnlyIfNeitherTextHasOneThatFits(t *testing.T) {
	long := strings.Repeat("long ", 50) + "end"
	for result, want := range map[string]string{
		"Add a cart.": "Add a cart\n",
		"Too " + long: Shorten(long, 72) + "\n\nToo " + long + "\n",
	} {
		got := new(Item).CommitMessage(long, &Entry{Body: result})
		if got != want {
			t.Errorf("%q gives %q, want %q", result, got, want)
		}
	}
}

func TestAChangeOfMindTakesTheSubjectFromTheResult(t *testing.T) {
	item := &Item{AssignedTo: Lead}
	check := func(result, want string) {
		t.Helper()
		got := item.CommitMessage("Add a cart", &Entry{Body: result})
		if got != want {
			t.Errorf("%q gives %q, want %q", result, got, want)
		}
	}
	item.apply(Entry{ID: 1, Actor: Hub, Act: ActAdd})
	item.apply(Entry{ID: 2, Actor: Supervisor, Act: ActNote, Flag: Blocked, Body: "Which currency?"})
	item.apply(Entry{ID: 3, Actor: Hub, Act: ActNote, Body: "Euros"})
	check("It is in", "Add a cart\n\nIt is in\n")

	item.apply(Entry{ID: 4, Actor: Hub, Act: ActNote, Body: "Make it a wish list"})
	item.apply(Entry{ID: 5, Actor: Supervisor, Act: ActNote, Body: "Make it a wish list"})
	check("Add a wish list.", "Add a wish list\n")
	check("Add a wish list. It is kept.", "Add a wish list\n\nIt is kept.\n")
	check("Add a wish list\n\n.env is kept.", "Add a wish list\n\n.env is kept.\n")
}
