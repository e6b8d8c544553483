package profiles

import (
	"path/filepath"
	"strings"
	"testing"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

func TestTrustWarnings(t *testing.T) {
	const piSettings = "shop/.pi/settings.json"
	claudeTrusts := func(folder string) string {
		return `{"projects": {"` + folder + `": {"hasTrustDialogAccepted": true}}}`
	}
	for name, c := range map[string]struct {
		harness   string
		files     map[string]string
		leadShows bool
		want      string // the folders of the steps
	}{
		"claude":                 {harness: "claude", want: "shop"},
		"claude, trusted":        {harness: "claude", files: map[string]string{"config.json": claudeTrusts("HOME/shop")}},
		"claude, moved folder":   {harness: "claude", files: map[string]string{"config/.claude.json": claudeTrusts("HOME/shop")}},
		"claude, trusted above":  {harness: "claude", files: map[string]string{"config.json": claudeTrusts("HOME")}, want: "shop"},
		"claude, shown":          {harness: "claude", leadShows: true},
		"codex":                  {harness: "codex", want: "shop"},
		"codex, in a seat":       {harness: "codex", files: map[string]string{"config/maestro-trust.toml": "[projects.'HOME/shop']\ntrust_level = 'trusted'"}},
		"copilot":                {harness: "copilot", want: "shop"},
		"copilot, trusted":       {harness: "copilot", files: map[string]string{"config/config.json": "// Managed.\n{\"trustedFolders\": [\"HOME/shop\"]}"}},
		"opencode":               {harness: "opencode"},
		"pi, nothing to load":    {harness: "pi"},
		"pi":                     {harness: "pi", files: map[string]string{piSettings: "{}"}, want: "shop trees/team"},
		"pi, shown":              {harness: "pi", files: map[string]string{piSettings: "{}"}, leadShows: true, want: "trees/team"},
		"pi, project trusted":    {harness: "pi", files: map[string]string{piSettings: "{}", "config/trust.json": `{"HOME/shop": true}`}, want: "trees/team"},
		"pi, answered for above": {harness: "pi", files: map[string]string{piSettings: "{}", "config/trust.json": `{"HOME/shop": false, "HOME/trees": true}`}},
		"pi, told not to ask":    {harness: "pi", files: map[string]string{piSettings: "{}", "config/settings.json": `{"defaultProjectTrust": "never"}`}},
	} {
		t.Run(name, func(t *testing.T) {
			home, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			must(t, harness.WriteFile(home+"/shop/.git/HEAD", nil))
			for path, text := range c.files {
				must(t, harness.WriteFile(filepath.Join(home, path), []byte(strings.ReplaceAll(text, "HOME", home))))
			}
			g := &slp.Generation{Project: home + "/shop", CommonDir: home + "/shop/.git", Worktrees: home + "/trees/team"}
			pin := Pin{Profiles: map[string]Profile{"second": {Harness: c.harness}, "lead": {Harness: "copilot"}}}
			lead := slp.Seat{Name: slp.Lead, Harness: c.harness, State: slp.Ready}
			lead.Untrusted = pin.Untrusted(g, Dirs{"copilot": home + "/config", c.harness: home + "/config"})
			if c.leadShows {
				lead.State = slp.NeedsHuman
			}
			g.Seats = []slp.Seat{lead}

			var folders []string
			for _, warning := range TrustWarnings(g) {
				_, command, _ := strings.Cut(warning, "cd ")
				folder, _, _ := strings.Cut(command, " && "+c.harness)
				folders = append(folders, strings.TrimPrefix(strings.Trim(folder, "'"), home+"/"))
			}
			if got := strings.Join(folders, " "); got != c.want {
				t.Errorf("the steps are in %q, want %q", got, c.want)
			}
		})
	}
}

func TestADialogBeforeTheLinkIsSeenHoweverItWraps(t *testing.T) {
	for _, c := range []struct {
		agent, screen string
		dialog, trust bool
	}{
		{"copilot", "│  2. Yes, and remember │\n│  this folder          │\n│ enter to select · esc to │\n│ cancel │\n╰──╯", true, true},
		{"copilot", "│ 1. Yes │\n│ enter to │\n│ select │", true, false},
		{"copilot", "❯\n← open sidebar · / commands", false, false},
		{"pi", " → Trust\n   Do not trust\n\n ↑↓ navigate  enter\n select  escape/ctrl+c cancel\n\n───", true, true},
		{"pi", "───\n\n───\n~/shop (main)", false, false},
	} {
		dialog := ShowsStartDialog(c.agent, c.screen)
		trust := IsAboutTrust(c.agent, c.screen)
		if dialog != c.dialog || trust != c.trust {
			t.Errorf("dialog %v, trust %v for:\n%s", dialog, trust, c.screen)
		}
	}
}

func TestAMissingLoginIsSeenHoweverItWraps(t *testing.T) {
	for screen, want := range map[string]bool{
		"Please use /login to sign\nin to use Copilot\n❯":            true,
		"Authentication token found but\ncould not be validated.\n❯": true,
		"● Tip: /login\n❯": false,
	} {
		if ShowsLoggedOut("copilot", screen) != want {
			t.Errorf("want %v for:\n%s", want, screen)
		}
	}
}
