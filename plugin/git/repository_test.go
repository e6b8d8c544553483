package git

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"maestro/store/files"
)

func TestExclude(t *testing.T) {
	for old, want := range map[string]string{"": "/x/\n", "a": "a\n/x/\n", "/x/\r\n": "/x/\r\n", "#/x/\n": "#/x/\n/x/\n"} {
		dir := t.TempDir()
		name := filepath.Join(dir, "info", "exclude")
		var err error
		if old != "" {
			err = files.Write(name, []byte(old), 0o600)
		}
		if err := errors.Join(err, Exclude(dir, "/x/"), Exclude(dir, "/x/")); err != nil {
			t.Fatal(err)
		}
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("%q became %q, want %q", old, got, want)
		}
	}
}
