package codex

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"maestro/profiles/harness"
)

func TestARenderThatWasSavedWithAByteOrderMarkIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "maestro-lead.config.toml")
	clean, _, err := harness.PlanRender(Harness{}, path, harness.Profile{}, "Lead.", false)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, append([]byte("\uFEFF"), clean...), 0o600); err != nil {
		t.Fatal(err)
	}
	got, _, err := harness.PlanRender(Harness{}, path, harness.Profile{}, "Lead.", false)
	if err != nil || !bytes.Equal(got, clean) {
		t.Errorf("got %q, %v, want %q", got, err, clean)
	}
}
