package claude

import "testing"

func TestOnlyAMentionOfAFileExpands(t *testing.T) {
	for prompt, want := range map[string]bool{"leave @secret.txt alone": true, "@~/.ssh/id": true, "ask ada@example.com": false, "2 @ 5": false} {
		if got := (Harness{}).Expands(prompt); got != want {
			t.Errorf("%q expands: %t", prompt, got)
		}
	}
}
