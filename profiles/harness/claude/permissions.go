package claude

import (
	"slices"
	"strings"

	"maestro/profiles/harness"
)

// leavingSandbox matches a command that the model wants to run outside the sandbox.
const leavingSandbox = "Bash(dangerouslyDisableSandbox:true)"

// seatPermissions are added to the user's own. A rule to ask outranks any rule that allows.
func seatPermissions(seat harness.Seat) object {
	deny := slices.Clone(seat.Profile.DisallowedTools)
	for _, profile := range seat.Profiles {
		deny = append(deny, "Agent("+harness.Prefix+profile+")")
	}
	if seat.Profile.Lean {
		deny = append(deny, LeanTools()...)
	}
	allow := allowRules(slices.Concat(harness.SeatCommands(), seat.Allow))
	if seat.Check != "" {
		allow = append(allow, exactRule(seat.Check))
	}
	permissions := object{"allow": allow, "deny": deny}
	// Claude would let these rules approve that too, and a return runs the project's own code.
	if seat.Check != "" || len(seat.Allow) > 0 {
		permissions["ask"] = []string{leavingSandbox}
	}
	return permissions
}

func hubPermissions() object {
	// Claude looks through xargs, whose further arguments no rule can see.
	ask := []string{"Bash(*xargs *maestro team start*)"}
	for _, program := range []string{"", "./bin/"} {
		for _, flag := range harness.PersonsFlags() {
			ask = append(ask, "Bash("+program+"maestro team start *"+flag+"*)")
		}
	}
	return object{"allow": allowRules(harness.HubCommands()), "ask": ask, "deny": roomRules()}
}

// roomRules make the room's own files read-only, to the sandbox too. A rule to ask would not hold
// for cp or a redirection once edits are accepted, and one for the whole room would take the channel.
func roomRules() []string {
	var rules []string
	for _, path := range []string{
		"config.yaml", "SLP.md", "AGENTS.md", "CLAUDE.md", "profiles/**", "bin/**", ".maestro/**",
		".claude/**", ".codex/**", ".pi/**", ".opencode/**", ".github/**", // what each harness loads there
	} {
		rules = append(rules, "Edit(/"+path+")")
	}
	return rules
}

func allowRules(commands []string) []string {
	var rules []string
	for _, command := range commands {
		rules = append(rules, "Bash("+command+" *)")
	}
	return rules
}

// exactRule allows a command with no further arguments.
func exactRule(command string) string {
	return "Bash(" + strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`, "*", `\*`).Replace(command) + ")"
}
