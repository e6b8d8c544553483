package opencode

import "testing"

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
