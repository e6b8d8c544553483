package show

import "testing"

func TestARefusalNamesItsSubjectOnlyIfItHasOne(t *testing.T) {
	for subject, want := range map[string]string{
		"":      "lead was refused, since nobody answered (command): ls",
		"/shop": "lead was refused, since nobody answered (command, /shop): ls",
	} {
		if got := Refusal("lead", "command", subject, "ls"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
