package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFullLogIsKeptAndWritingGoesOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plugin.log")
	log, err := openLog(path)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	full := strings.Repeat("x", logLimit) + "panic"
	for _, text := range []string{full, "later"} {
		if _, err := log.WriteString(text); err != nil {
			t.Fatal(err)
		}
		if err := rotateLog(log, path); err != nil {
			t.Fatal(err)
		}
	}
	old, _ := os.ReadFile(path + ".old")
	current, _ := os.ReadFile(path)
	if string(old) != full || string(current) != "later" {
		t.Errorf("the old log has %d bytes, and the new one %.20q", len(old), current)
	}
}
