package herdrtest

import "testing"

func TestTitleIsFoundWhereverTheOutputIsCut(t *testing.T) {
	const output = "a\x1b\x1b]0;old\a\x1b[1m✳\x1b]11;?\x1b\\\x1b]9;✳ note\a\x1b]2;✳ one; two\x1b\\z"
	for cut := range len(output) {
		f := titleFilter{colors: true}
		passed := string(f.pass([]byte(output[:cut]))) + string(f.pass([]byte(output[cut:])))
		if passed != "a\x1b\x1b[1m✳\x1b]11;?\x1b\\z" || f.title != "✳ one; two" {
			t.Errorf("cut at %d: passed %q, title %q", cut, passed, f.title)
		}
	}
}
