package script

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

// The harnesses' own rules are too coarse for a seat. One can allow only all that a program does,
// and another lets an allowed command write to any file.

// HookCommand returns the command line that runs Hook.
func HookCommand(room, harnessName, addressFile string) []string {
	return []string{slp.Room(room).Binary(), "slp", "hook", harnessName, addressFile}
}

// A Veto reports whether the user may have denied one of a line's commands, each given as its words.
type Veto func(cwd string, commands [][]string) bool

// Hook reads a shell command that awaits approval, and allows it if it is one of the seat's. Otherwise
// it writes nothing, and the user's own settings decide. Both ends are in the form of Copilot's hooks.
// veto is nil for a harness that has applied those settings first.
func Hook(addressFile string, stdin io.Reader, stdout io.Writer, veto Veto) error {
	var request struct {
		Cwd       string
		ToolName  string
		ToolInput struct{ Command string }
	}
	if err := json.NewDecoder(stdin).Decode(&request); err != nil {
		return err
	}
	if request.ToolName != "bash" {
		return nil
	}
	content, err := os.ReadFile(launchFile(filepath.Dir(addressFile)))
	if err != nil {
		return err
	}
	var l launch
	if err := json.Unmarshal(content, &l); err != nil {
		return err
	}
	r := rules{prefixes: l.Allow, whole: l.Check, cwd: request.Cwd, veto: veto}
	r.isHub = l.Room != ""
	if !r.allows(request.ToolInput.Command) {
		return nil
	}
	_, err = io.WriteString(stdout, `{"behavior":"allow"}`)
	return err
}

// rules say which shell lines a seat runs without approval.
type rules struct {
	prefixes []string // the first words of commands
	whole    string
	cwd      string
	veto     Veto
	isHub    bool
}

// allows reports whether each command of a line is allowed, with nothing expanded and no file written.
func (r rules) allows(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return false
	}
	isWhole := r.whole != "" && strings.TrimSpace(line) == r.whole
	if !isWhole && !r.allowsEach(file) {
		return false
	}
	return r.veto == nil || !r.veto(r.cwd, commandsOf(file))
}

func (r rules) allowsEach(file *syntax.File) bool {
	allowed := true
	named := false
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.CallExpr:
			words := plainWords(node)
			named = named || r.names(words)
			allowed = allowed && (r.names(words) || r.isHarmless(words)) && (!r.isHub || isHubsOwn(node))
		case *syntax.Redirect:
			allowed = allowed && touchesNoFile(node)
		default:
			allowed = false
		}
		return allowed
	})
	return allowed && named
}

// isHubsOwn is false for a team start that may give one of the person's flags, however it is spelled,
// and for a cd, after which ./bin/maestro would be another program.
func isHubsOwn(call *syntax.CallExpr) bool {
	words := plainWords(call)
	if len(words) < 3 || words[1] != "team" || words[2] != "start" {
		return words[0] != "cd"
	}
	for _, word := range call.Args {
		text := unquoted(word)
		isFlag := slices.ContainsFunc(harness.PersonsFlags(), func(flag string) bool { return strings.HasPrefix(text, flag) })
		if isFlag || slices.ContainsFunc(word.Parts, expands) {
			return false
		}
	}
	return true
}

func expands(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		return strings.ContainsAny(part.Value, "*?[{")
	case *syntax.SglQuoted:
		return part.Dollar
	case *syntax.DblQuoted:
		return part.Dollar
	}
	return true
}

// unquoted returns a word without its quotes, backslashes and line ends.
func unquoted(word *syntax.Word) string {
	var source strings.Builder
	_ = syntax.NewPrinter().Print(&source, word)
	return strings.NewReplacer(`'`, "", `"`, "", `\`, "", "\n", "", "\t", "").Replace(source.String())
}

// plainWords has an empty word for each that is quoted.
func plainWords(call *syntax.CallExpr) []string {
	var words []string
	for _, word := range call.Args {
		words = append(words, word.Lit())
	}
	return words
}

// commandsOf returns the words of each command.
func commandsOf(file *syntax.File) (commands [][]string) {
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		if !isCall || len(call.Args) == 0 {
			return true
		}
		var words []string
		for _, word := range call.Args {
			words = append(words, unquoted(word))
		}
		commands = append(commands, words)
		return true
	})
	return commands
}

func (r rules) names(words []string) bool {
	return slices.ContainsFunc(r.prefixes, func(prefix string) bool {
		first := strings.Fields(prefix)
		return len(first) > 0 && len(words) >= len(first) && slices.Equal(words[:len(first)], first)
	})
}

// isHarmless knows what models put around a command: a cd within their folder, and head or tail.
func (r rules) isHarmless(words []string) bool {
	switch {
	case len(words) == 2 && words[0] == "cd":
		folder := words[1]
		if folder == r.cwd {
			return folder != ""
		}
		folder = strings.TrimPrefix(folder, r.cwd+"/")
		return r.cwd != "" && filepath.IsLocal(folder) && folder[0] != '-' && !strings.ContainsAny(folder, `~\*?[{`)
	case len(words) > 0 && (words[0] == "head" || words[0] == "tail"):
		return !slices.ContainsFunc(words[1:], func(word string) bool { return word == "" || strings.Trim(word, "-n0123456789") != "" })
	}
	return false
}

func touchesNoFile(redirect *syntax.Redirect) bool {
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return true
	case syntax.DplOut:
		return redirect.Word.Lit() == "1"
	}
	return redirect.Word.Lit() == os.DevNull
}
