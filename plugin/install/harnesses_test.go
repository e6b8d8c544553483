package install

import "testing"

func TestAVersionIsSetBesideTheTestedReleases(t *testing.T) {
	one := [2]string{"1.9.0", "1.9.0"}
	several := [2]string{"1.9.0", "1.11.0"}
	for _, c := range []struct {
		version string
		tested  [2]string
		want    string
	}{
		{"1.9.0", one, "agent 1.9.0 (tested: 1.9.0)"},
		{"1.8.9", one, "agent 1.8.9 (older than the tested 1.9.0)"},
		{"1.10.0", one, "agent 1.10.0 (newer than the tested 1.9.0)"},
		{"1.10.0", several, "agent 1.10.0 (tested: 1.9.0 to 1.11.0)"},
		{"", one, "agent (tested: 1.9.0)"},
	} {
		if got := describeHarness("agent", c.version, c.tested); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
