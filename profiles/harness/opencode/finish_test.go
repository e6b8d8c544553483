package opencode

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestThePersonsInlineConfigIsKept(t *testing.T) {
	for own, want := range map[string]string{
		"":                                `{"plugins":["/seat"]}`,
		"null":                            `{"plugins":["/seat"]}`,
		`{"model":"a/b","plugins":["x"]}`: `{"model":"a/b","plugins":["x","/seat"]}`,
	} {
		if got, err := withPlugin(own, "/seat"); got != want || err != nil {
			t.Errorf("%q became %q, %v", own, got, err)
		}
	}
	if _, err := withPlugin("{", "/seat"); err == nil {
		t.Error("a config that cannot be read would be lost")
	}
}

func TestTeamsOpenTheDatabaseOneAtATime(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_DATA_HOME", "")
	program := filepath.Join(home, "opencode")
	if err := os.WriteFile(program, []byte("#!/bin/sh\nprintf '(' >> ~/log; sleep 0.05; printf ')' >> ~/log\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	var seats sync.WaitGroup
	for _, team := range []string{"a", "a", "b", "b", "c"} {
		seats.Go(func() { openDatabaseAlone(program, "2.0.0", filepath.Join(home, team)) })
	}
	seats.Wait()
	if log, _ := os.ReadFile(filepath.Join(home, "log")); string(log) != "()()()" {
		t.Errorf("want three openings in a row, got %s", log)
	}
}
