package harness

// A TrustAsker asks whether to trust a folder that is new to it. Maestro never answers, and only reads what the person has.
type TrustAsker interface {
	// TrustWords returns a phrase of that dialog, in lower case.
	TrustWords() string
	// TrustSteps returns what the person has yet to do, so that no seat in these folders is asked.
	TrustSteps(configDir string, folders Folders) []TrustStep
}

// Folders are where a team's seats work.
type Folders struct {
	Team string // the project, or its counterpart in the branch's worktree
	// Root is the main checkout, whose trust most harnesses extend to its worktrees. Outside git, it is the project.
	Root string
	// Worktrees has the team's worktrees below it, and may not be there yet. It is empty outside git.
	Worktrees string
}

// A TrustStep is to run the harness in a folder, and give it an answer that it remembers.
type TrustStep struct {
	Folder string
	Answer string // such as: choose "Yes"
	// ForWorktrees is set if no answer in the team's folder would do instead.
	ForWorktrees bool
}

// A StartReader is no ScreenReader, but knows the dialogs that it can show before its link is up.
// Herdr misses some, and others once a narrow pane wraps them.
type StartReader interface {
	ShowsDialog(Screen) bool
}

// A LoginReader is no ScreenReader, but knows how a new conversation says that nobody is logged in.
type LoginReader interface {
	ShowsLoggedOut(Screen) bool
}
