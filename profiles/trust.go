package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// Untrusted returns the config folder of each harness on which a Peer could run, and would be asked for trust.
func (p Pin) Untrusted(g *slp.Generation, dirs Dirs) Dirs {
	peers := Dirs{}
	for name, profile := range p.Profiles {
		if name == g.PeerProfile || p.isForPeers(name) {
			peers[profile.Harness] = dirs[profile.Harness]
		}
	}
	maps.DeleteFunc(peers, func(name, configDir string) bool { return len(trustSteps(g, name, configDir)) == 0 })
	return peers
}

// TrustWarnings says how to settle each trust question that a Peer would still be asked, when
// nobody is there to answer. It reads no file for a team whose Lead's launch found none.
func TrustWarnings(g *slp.Generation) []string {
	lead := g.Seat(slp.Lead)
	if lead == nil || g.StopBegun() {
		return nil
	}
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(lead.Untrusted)) {
		configDir := lead.Untrusted[name]
		shown := false
		for _, seat := range g.Seats {
			if seat.Harness == name {
				configDir = cmp.Or(seat.HarnessDir, configDir) // an alias may choose another account
				shown = shown || seat.Launching() && seat.Name.Role() != slp.RolePeer
			}
		}
		for _, step := range trustSteps(g, name, configDir) {
			if step.ForWorktrees || !shown {
				warnings = append(warnings, wordStep(Named(name).Info(), step))
			}
		}
	}
	return warnings
}

func wordStep(info harness.Info, step harness.TrustStep) string {
	where := ""
	if step.ForWorktrees {
		where = " in a worktree"
	}
	folder := slp.ShellQuote(step.Folder)
	command := "cd " + folder + " && " + info.Program
	if !files.Exists(step.Folder) {
		command = "mkdir -p " + folder + " && " + command
	}
	return fmt.Sprintf("a Peer on %s would wait at its trust question%s. Before you leave, run this, %s, and quit:\n%s",
		info.Title, where, step.Answer, command)
}

func trustSteps(g *slp.Generation, name, configDir string) []harness.TrustStep {
	asker, asks := Named(name).(harness.TrustAsker)
	if !asks || configDir == "" {
		return nil
	}
	folders := harness.Folders{Team: g.Folder(), Root: g.Project}
	if g.CommonDir != "" {
		folders.Worktrees = g.Worktrees
	}
	if filepath.Base(g.CommonDir) == ".git" {
		folders.Root = filepath.Dir(g.CommonDir)
	}
	return asker.TrustSteps(configDir, folders)
}

// ShowsStartDialog reports whether a harness with no screen reader shows a dialog that it can open before its link.
func ShowsStartDialog(agent, ansiScreen string) bool {
	reader, reads := ForAgent(agent).(harness.StartReader)
	return reads && reader.ShowsDialog(harness.ParseScreen(ansiScreen))
}

// ShowsLoggedOut reports whether a harness with no screen reader has started with no login.
func ShowsLoggedOut(agent, ansiScreen string) bool {
	reader, reads := ForAgent(agent).(harness.LoginReader)
	return reads && reader.ShowsLoggedOut(harness.ParseScreen(ansiScreen))
}

// IsAboutTrust reports whether the dialog on a screen is the harness's trust question.
func IsAboutTrust(agent, ansiScreen string) bool {
	asker, asks := ForAgent(agent).(harness.TrustAsker)
	return asks && harness.ParseScreen(ansiScreen).Says(asker.TrustWords())
}
