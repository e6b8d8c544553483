// Package harness says what Maestro needs of a coding agent that fills a seat. Each folder below
// holds all that is known of one such agent.
//
// A harness implements Harness. It adds what else it can do by implementing more interfaces:
// Renderer, TrustKeeper, ScreenReader, Transcriber, HubFurnisher, ToolLimiter, InstructionLimiter, Hinderer, and those in link.go, trust.go and wrap.go.
// To add one, write its folder and name it in the list in profiles/harnesses.go.
package harness

import "maestro/runtime/slp"

// A Harness is a coding agent that can fill a seat.
type Harness interface {
	Info() Info
	// ConfigDir returns the folder that holds its settings in an environment, or "".
	ConfigDir(getenv func(string) string) string
	// Launch writes the files that a seat starts from, and says how to start it.
	Launch(seat Seat) (Command, error)
}

// Info holds the plain facts of a harness.
type Info struct {
	Name    string // in profiles and in the stores
	Title   string // for people
	Program string // its executable on PATH
	Agent   string // what Herdr calls it
	Guide   string // the file of instructions that it reads in the folder where it starts

	// Tested holds the oldest and the newest release with which Maestro has been run.
	Tested [2]string

	// The values that a profile's keys may have.
	Efforts, Permissions, Sandboxes []string
	// NeverAsks holds the permissions under which it asks for no approval.
	NeverAsks []string

	// ConfigVariables are those that ConfigDir reads, other than HOME.
	ConfigVariables []string
	// AccountVariables begin the names of those that choose its account or provider.
	AccountVariables []string
	// SessionVariables are set for its own commands. A seat must not inherit them.
	SessionVariables []string
	// ConversationVariables tell a command which conversation runs it. The first that is set counts.
	ConversationVariables []string

	// OutputLimit is how many bytes of a command's output reach its model.
	OutputLimit int
	Quirks      slp.Quirks

	// IdleWhenUnknown is set if Herdr may have no rule for its idle screen, and so calls that unknown.
	IdleWhenUnknown bool
	// SharesDaemon is set if sessions that a person starts run their commands in one daemon.
	// The pane id that such a command sees may be another session's.
	SharesDaemon bool
}

// A Profile says how a seat's harness is started. What is empty is left to the user's own settings.
type Profile struct {
	Name            string   `json:"name"`
	Harness         string   `json:"harness"`
	Model           string   `json:"model,omitempty"`
	Effort          string   `json:"effort,omitempty"`
	Permission      string   `json:"permission,omitempty"`
	Sandbox         string   `json:"sandbox,omitempty"`
	Description     string   `json:"description,omitempty"`
	Mandate         string   `json:"mandate,omitempty"`
	DisallowedTools []string `json:"disallowedTools,omitempty"`
	// Typed is `link: false`.
	Typed bool `json:"typed,omitempty"`
	// Lean leaves out the harness's own tools and skills that no seat needs, and none of the user's.
	Lean bool `json:"lean,omitempty"`
}

// A Seat is all that a harness needs to know for one launch.
type Seat struct {
	Role         slp.Role
	Profile      Profile
	Instructions string // added to the harness's own system prompt
	Prompt       string // the first message, or ""
	Resume       string // a conversation to go on with, or ""
	Own          Own

	Cwd       string
	ConfigDir string
	Folder    string            // private to the seat and not writable by it
	Channel   string            // the one folder to make writable
	Env       map[string]string // must reach the seat's commands

	// Allow holds the first words of commands that run without approval, and Check one whole such
	// command. Neither may approve leaving a sandbox.
	Allow []string
	Check string

	// Link is the file with the address of the launch's link. It is empty for a launch without one.
	Link string

	// For a Renderer.
	Tag                  string   // names the generation's pinned copies
	RenderedInstructions string   // what the profile's render holds, which may be another role's text
	Profiles             []string // the names of all rendered profiles
}

// A Command starts a harness.
type Command struct {
	Args []string          // all that follows the program's name, the first prompt included
	Env  map[string]string // set in addition to the seat's Env
	// HoldsOwn says that Args has the seat's Own flags in it.
	HoldsOwn bool
}

// A ToolLimiter can withhold tools from a seat.
type ToolLimiter interface {
	// CanDisallow reports whether it would honour one item of a profile's disallowed_tools.
	CanDisallow(tool string) bool
}

// An Expander acts on some words in a first prompt, as it does when a person types them.
type Expander interface {
	// Expands reports whether the prompt would be more to it than text.
	Expands(prompt string) bool
}

// A ProfileChecker has rules for a profile that its Info cannot state.
type ProfileChecker interface {
	// CheckProfile returns a key that it cannot honour, with its value and the fix, or nothing.
	CheckProfile(p Profile) (key, value, hint string)
}

// An InstructionLimiter cannot be given instructions of every length.
type InstructionLimiter interface {
	Fits(instructions string) bool
}

// A HubFurnisher needs files in the Hub room, so that an agent started there by hand may run the
// Hub's commands and write to its channel, and must ask before it changes anything else in the room.
type HubFurnisher interface {
	// HubFiles returns the files by their path in the room.
	HubFiles(room slp.Room, configDir string) map[string][]byte
}

// A Transcriber keeps each conversation in files of lines, from which tokens are counted.
// A seat of such a harness resumes only a conversation that has a transcript.
type Transcriber interface {
	// Transcripts returns a conversation's files and any that may be its subagents', or none.
	Transcripts(configDir, conversation string) []string
	// Usage returns the model reply that a line counts, or the zero Reply.
	Usage(line []byte) Reply
}

// A Reply is what one answer of the model cost.
type Reply struct {
	ID           string
	Conversation string // set where the transcript's path does not tell
	Tokens       slp.Tokens
}

// SeatCommands returns the commands that a seat runs without approval, each with any arguments.
func SeatCommands() []string {
	return []string{"maestro status", "maestro work", "maestro decide", "maestro team stop", "maestro slp diff", "herdr agent prompt"}
}

// HubCommands is SeatCommands for an agent in the Hub room, where maestro may not be on PATH.
func HubCommands() []string {
	var commands []string
	for _, program := range []string{"", "./bin/"} {
		for _, command := range append([]string{"maestro team start"}, SeatCommands()...) {
			commands = append(commands, program+command)
		}
	}
	return commands
}

// PersonsFlags returns the flags of team start that a Hub agent may not give without approval.
func PersonsFlags() []string { return []string{"--check", "--budget"} }

// Option returns a flag with its value, or nothing if the value is empty.
func Option(flag, value string) []string {
	if value == "" {
		return nil
	}
	return []string{flag + "=" + value}
}

// Positional returns a text as the last arguments of a command line, or nothing if it is empty.
func Positional(text string) []string {
	if text == "" {
		return nil
	}
	return []string{"--", text}
}
