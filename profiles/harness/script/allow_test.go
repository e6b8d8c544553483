package script

import (
	"testing"

	"maestro/profiles/harness"
)

func TestOnlyTheSeatsCommandsAreAllowed(t *testing.T) {
	r := rules{prefixes: []string{"maestro status", "maestro work", "go test"}, whole: "make check > log", cwd: "/p"}
	for line, want := range map[string]bool{
		"maestro status": true,
		`maestro work note w1 '/etc/hosts is $wrong > x' "a \"b\""`: true,
		"maestro work note w1 - <<'EOF'\n$(touch x) > y\nEOF":       true,
		"maestro work take w1 && maestro status 2>&1 | head -n 30":  true,
		"cd /p/sub && go test ./... 2>/dev/null":                    true,
		"make check > log":                                          true,

		"":                             false,
		"head":                         false,
		"maestro":                      false,
		"maestrox status":              false,
		"maestro statusx":              false,
		"maestro team start /p":        false,
		"make check > log; touch x":    false,
		"maestro status && touch x":    false,
		"maestro status\ntouch x":      false,
		"maestro status > x":           false,
		"maestro status >& x":          false,
		"maestro work - < /etc/passwd": false,
		"maestro status | head secret": false,
		`maestro work "$(touch x)"`:    false,
		"maestro work `touch x`":       false,
		"maestro work <(touch x)":      false,
		"maestro work $SECRET":         false,
		"PATH=. maestro status":        false,
		"cd /elsewhere && go test":     false,
		"cd /p/../q && go test":        false,
		"cd ~ && go test":              false,
		"cd - && go test":              false,
		"maestro work 'unclosed":       false,

		"maestro work - <<EOF\n$(touch x)\nEOF": false,
	} {
		if got := r.allows(line); got != want {
			t.Errorf("%q is allowed: %t", line, got)
		}
	}
}

func TestTheHubMayStartATeamWithoutThePersonsFlags(t *testing.T) {
	r := rules{prefixes: harness.HubCommands(), cwd: "/hub", isHub: true}
	for line, want := range map[string]bool{
		`maestro team start ~/shop "Is it {done}? Try --check" --branch b`: true,
		"./bin/maestro status | head":                                      true,
		"maestro work note shop:w1 --check":                                true,

		"maestro team start /p x --check true":        false,
		"maestro team start /p x '--budget=none'":     false,
		`maestro team start /p x --ch"ec"\k true`:     false,
		"maestro team start /p x --ch\\\neck true":    false,
		"maestro team start /p x \"--ch\\\neck\" a":   false,
		"maestro team start /p x --{check,check}=a":   false,
		`maestro team start /p x $'\x2d-check' true`:  false,
		"maestro status; maestro team start --budget": false,
		"cd sub && ./bin/maestro status":              false,
		"maestro uninstall":                           false,
		"A=1":                                         false,
	} {
		if got := r.allows(line); got != want {
			t.Errorf("%q is allowed: %t", line, got)
		}
	}
}
