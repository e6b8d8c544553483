package slp

import "testing"

func TestBudgetsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]Budget{
		"2M": 2_000_000, "2m": 2_000_000, " 2 M\r": 2_000_000, "1.5M": 1_500_000, "4.1M": 4_100_000, "500K": 500_000, "1b": 1_000_000_000,
		"2,000,000": 2_000_000, "2_000_000": 2_000_000, "1": 1, "none": NoBudget, "None": NoBudget,
	} {
		got, err := ParseBudget(text)
		if got != want || err != nil {
			t.Errorf("%q is %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "lots", "0", "-1", "1,5M", "2.000", "$20", "2MB", "1e6", "NaN", "0.0001k", "1001B", "99999999999999999999"} {
		if got, err := ParseBudget(text); err == nil {
			t.Errorf("%q is taken for %d", text, got)
		}
	}
}

func TestTheSuggestedBudgetLetsATeamGoOn(t *testing.T) {
	for spent := int64(0); spent < int64(MaxBudget)/2; spent += 1 + spent/7 {
		next := NextBudget(spent)
		typed, err := ParseBudget(next.String())
		if err != nil || typed != next || typed.UsedUpBy(spent) {
			t.Fatalf("after %d the suggestion %d reads %q, which is %d, %v", spent, next, next, typed, err)
		}
	}
}

func TestCountsAreShortAndNeverRoundedUp(t *testing.T) {
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1k", 999_999: "999k", 1_259_999: "1.25M", 20_000_000: "20M", 1e12: "1000B"} {
		if got := ShortCount(n); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
}

func TestACacheReadCountsATenth(t *testing.T) {
	tokens := Tokens{Input: 1, Output: 20, CacheWrite: 300, CacheRead: 40_000}
	if got := tokens.Spent(); got != 4321 {
		t.Errorf("got %d", got)
	}
}
