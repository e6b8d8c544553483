//go:build harness

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestHarnessHubWithNoScreenReaderIsLinked(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ command, shows, asks string }{
		{command: "pi --approve", shows: "scripted"},
		{command: "opencode", shows: "Sonnet 4.6", asks: "Permission required"},
		{command: "copilot --experimental", shows: "commands", asks: "Do you want to"},
	} {
		name, _, _ := strings.Cut(c.command, " ")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := realWorld(t, rig.Options{Harnesses: []string{"pi", name}}, "harness: pi\n")
			w.Install()
			w.GiveOpenCodeAPort()
			hub := w.BareHubAgent(c.command, c.shows)
			if step := hub.Do(fmt.Sprintf("maestro team start %s 'Fix the till'", w.Project)); !strings.Contains(step.Output, "RUNNING") {
				w.Fatalf("the Hub Supervisor got %+v", step)
			}
			hub.Rest()

			const draft = "half a thought"
			hub.Type(draft)
			hub.WaitScreen(draft)
			w.Seat("team-supervisor").Must("work", "note", "w1", "Which till?", "--blocked")
			hub.WaitPrompt("Which till?")
			hub.Rest()
			if !strings.Contains(hub.Screen(), draft) || slices.ContainsFunc(hub.Prompts(), func(p string) bool { return strings.Contains(p, draft) }) {
				w.Fatalf("the draft was not left alone")
			}
			if c.asks != "" {
				hub.Type("\x15")
				hub.Order(model.Run("maestro team start " + w.Project + " --budget none"))
				hub.WaitScreen(c.asks)
			}
		})
	}
}

// Copilot loads no extension unless its experimental features are on.
func TestHarnessHubWithNoLinkAndNoScreenReaderIsUnreachable(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{Harnesses: []string{"pi", "copilot"}}, "harness: pi\n")
	w.Install()
	hub := w.BareHubAgent("copilot", "commands")
	hub.Do("maestro team start " + w.Project + " 'Fix the till'")
	w.Seat("team-supervisor").Must("work", "note", "w1", "Which till?", "--blocked")
	w.Wait("an unreachable notice", func() bool { return len(w.Hub.JSON("slp", "status").Unreachable) == 1 })
	treeSays(t, w.Hub.Must("slp", "status"), "cannot see a draft", "Which till?")
	if prompts := hub.Prompts(); len(prompts) > 0 {
		t.Errorf("the Hub was sent %q", prompts)
	}
}

func TestHarnessHubFilesAreOnlyForInstalledHarnesses(t *testing.T) {
	t.Parallel()
	w := realWorld(t, rig.Options{Harnesses: []string{"pi", "copilot"}}, "harness: pi\n")
	found := func() string { return w.Hub.In(w.Room).Sh("ls -d .github .opencode .pi").Stdout }
	w.Install()
	if got := found(); got != ".github\n.pi\n" {
		t.Errorf("install wrote %q", got)
	}
	w.Write(w.Room+"/.github/hooks/maestro.json", "{}")
	treeSays(t, w.Hub.Run("doctor").Stdout, "out of date", ".github/hooks/maestro.json")
	w.Check(os.Remove(w.Dir + "/bin/copilot"))
	w.Hub.Must("uninstall")
	if got := found(); got != "" {
		t.Errorf("uninstall left %q", got)
	}
}
