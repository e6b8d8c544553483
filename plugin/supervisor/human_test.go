package supervisor

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"maestro/runtime/slp"
)

func TestTrustIsLookedForOnlyUntilItIsGiven(t *testing.T) {
	s := calmSim(newPlace(t))
	s.ready(slp.Supervisor)
	s.ready(slp.Lead)
	s.check(os.Mkdir(filepath.Join(s.project, ".codex"), 0o700)) // Codex asks about no plain folder
	configDir := t.TempDir()
	s.check(s.team().Edit(s.team().View().Generation, func(g *slp.Generation) bool {
		g.Seat(slp.Lead).Untrusted = map[string]string{"codex": configDir}
		return true
	}))
	looksForTrust := func() bool { return len(s.team().View().Seat(slp.Lead).Untrusted) > 0 }

	later := s.clock.Add(time.Minute)
	s.runUntil("some ticks", func() bool { return s.clock.After(later) })
	if !looksForTrust() {
		t.Fatal("the warning has ended with no answer")
	}
	answer := fmt.Sprintf("[projects.%q]\ntrust_level = 'trusted'\n", s.project)
	s.check(os.WriteFile(filepath.Join(configDir, "config.toml"), []byte(answer), 0o600))
	s.runUntil("the looks to end", func() bool { return !looksForTrust() })
}
