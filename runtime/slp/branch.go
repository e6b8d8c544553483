package slp

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Branch is where a team started with --branch works. The zero Branch is for a team in the project itself.
type Branch struct {
	Name string `json:"name"`
	// Folder is the project's counterpart in the branch's worktree.
	Folder string `json:"folder"`
	// Start is the branch's tip when the generation began, and Base where it leaves the person's HEAD.
	Start string `json:"start"`
	Base  string `json:"base"`
}

// A Diffstat is what a branch holds beyond its base.
type Diffstat struct {
	Base    string `json:"base"`
	Tip     string `json:"tip"`
	Commits int    `json:"commits"`
	// Files has every changed file. One that is not text counts no lines.
	Files map[string]Lines `json:"files"`
}

// Folder returns the team's folder, in which its Team Supervisor and its Lead work.
func (g *Generation) Folder() string { return cmp.Or(g.Branch.Folder, g.Project) }

// FolderOf returns the folder in which a seat works.
func (g *Generation) FolderOf(seat *Seat) string { return cmp.Or(seat.Worktree, g.Folder()) }

// Commits reports whether accepting the item commits to the team's branch.
func (g *Generation) Commits(item *Item) bool { return g.Branch.Name != "" && item.AssignedTo == Lead }

// StartCommand is the team start that names a team. branch may be empty.
func StartCommand(project, branch string) string {
	command := "maestro team start " + ShellQuote(project)
	if branch != "" {
		command += " --branch " + ShellQuote(branch)
	}
	return command
}

// CommitMessage makes a message from an item's whole objective and its accepted return.
func (i *Item) CommitMessage(objective string, returned *Entry) string {
	result := strings.TrimSpace(returned.Body)
	subject := firstSentence(objective)
	opening := firstSentence(result)
	if i.Amended || (!fitsSubject(subject) && fitsSubject(opening)) {
		subject = opening
	}
	subject = Shorten(subject, subjectLength)
	paragraphs := []string{subject}
	body := result
	if opening == subject {
		body = strings.TrimSpace(strings.TrimLeft(strings.TrimPrefix(result, subject), "."))
	}
	if body != "" {
		paragraphs = append(paragraphs, body)
	}
	if returned.Blocker != "" {
		paragraphs = append(paragraphs, "Blocker: "+returned.Blocker)
	}
	if returned.Risk != "" {
		paragraphs = append(paragraphs, "Risk: "+returned.Risk)
	}
	return Inert(strings.Join(paragraphs, "\n\n")) + "\n"
}

const subjectLength = 72

func fitsSubject(text string) bool { return utf8.RuneCountInString(text) <= subjectLength }

// abbreviations end no sentence.
var abbreviations = []string{"e.g.", "i.e.", "vs.", "cf.", "incl.", "approx."}

func firstSentence(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	words := strings.Split(line, " ")
	// A first word with a full stop is a list's number.
	for i := 1; i < len(words); i++ {
		word := strings.ToLower(strings.TrimLeft(words[i], "("))
		if strings.HasSuffix(word, ".") && !slices.Contains(abbreviations, word) {
			words = words[:i+1]
			break
		}
	}
	return strings.TrimRight(strings.Join(words, " "), ". \r")
}
