package slp

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Budget is how many tokens a generation may spend before it pauses. Zero means not set.
type Budget int64

const (
	// NoBudget lets a generation spend without bound.
	NoBudget Budget = -1
	// MaxBudget keeps a doubled budget far from overflow.
	MaxBudget Budget = 1_000_000_000_000
)

// ParseBudget reads a budget as people type it: 2M, 1.5m, 500k, 2,000,000 or none.
func ParseBudget(text string) (Budget, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	if word == "none" {
		return NoBudget, nil
	}
	refusal := fmt.Errorf("must be a number of tokens from 1 to %s, such as 500k or 2M, or none, not %q", MaxBudget, Shorten(text, 40))
	// Separators go only between thousands, so that 1,5M is not taken for 15M.
	parts := regexp.MustCompile(`^(\d+|\d{1,3}(?:[,_]\d{3})+)(\.\d+)? ?([kmb]?)$`).FindStringSubmatch(word)
	if parts == nil || parts[2] != "" && parts[3] == "" {
		return 0, refusal
	}
	digits := strings.NewReplacer(",", "", "_", "").Replace(parts[1])
	exponent := map[string]string{"k": "e3", "m": "e6", "b": "e9"}[parts[3]]
	tokens, err := strconv.ParseFloat(digits+parts[2]+exponent, 64)
	if err != nil || tokens < 1 || tokens > float64(MaxBudget) {
		return 0, refusal
	}
	return Budget(tokens), nil
}

// String writes a budget for people.
func (b Budget) String() string {
	if b == NoBudget {
		return "none"
	}
	return ShortCount(int64(b))
}

// UsedUpBy reports whether spending so many tokens reaches the budget.
func (b Budget) UsedUpBy(spent int64) bool { return b > 0 && spent >= int64(b) }

// NextBudget is the budget to suggest to a team that has spent so much: twice that, to two digits.
func NextBudget(spent int64) Budget {
	twice := max(2*spent, 2)
	unit := int64(1)
	for twice/unit >= 100 {
		unit *= 10
	}
	return min(Budget(twice/unit*unit), MaxBudget)
}

// ShortCount writes a number of tokens to at most three digits, rounded down, such as 1.25M.
func ShortCount(n int64) string {
	units := []string{"", "k", "M", "B"}
	unit := 0
	scale := int64(1)
	for n/scale >= 1000 && unit < len(units)-1 {
		scale *= 1000
		unit++
	}
	step := int64(1)
	for n/step >= 1000 {
		step *= 10
	}
	return strconv.FormatFloat(float64(n/step*step)/float64(scale), 'f', -1, 64) + units[unit]
}

// Spent is what the tokens count against a budget. A cache read counts a tenth, as it costs.
func (t *Tokens) Spent() int64 {
	if t == nil {
		return 0
	}
	return t.Input + t.Output + t.CacheWrite + t.CacheRead/10
}

// MarshalJSON writes NoBudget as null.
func (b Budget) MarshalJSON() ([]byte, error) {
	if b == NoBudget {
		return []byte("null"), nil
	}
	return json.Marshal(int64(b))
}

// UnmarshalJSON reads null as NoBudget.
func (b *Budget) UnmarshalJSON(data []byte) error {
	*b = NoBudget
	return json.Unmarshal(data, (*int64)(b))
}
