package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASettingCountsBehindAByteOrderMark(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "settings.json"), []byte("\uFEFF{\"disableAllHooks\": true}\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if why := (Harness{}).Unlinkable(dir, t.TempDir()); !strings.HasPrefix(why, "disableAllHooks is set") {
		t.Errorf("the reason is %q", why)
	}
}
