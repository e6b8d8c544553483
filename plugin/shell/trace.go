package shell

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Additions are what a person's script adds to a harness each time that it runs it.
type Additions struct {
	Flags     []string
	Variables map[string]string
	// Unknown is set for a saved alias or function whose shell has no trace.
	Unknown bool
}

// Trace finds what a shell script that stands for the harness adds to it, by running the probe
// with the shell's trace on. Only the named variables are looked for. Any other program adds nothing.
func (s Start) Trace(program string, variables []string) Additions {
	text := scriptText(program)
	adds := regexp.MustCompile(`\s-.*\$(@|\{@|argv)|` + strings.Join(variables, "|"))
	if program != s.Saved() && !adds.MatchString(text) {
		return Additions{}
	}
	firstLine, _, _ := strings.Cut(text, "\n")
	var tracer []string
	for word := range strings.FieldsSeq(strings.TrimPrefix(firstLine, "#!")) {
		switch DialectOf(filepath.Base(word)) {
		case Posix:
			tracer = []string{"bash", "-x"} // dash's trace has no quotes
		case Bash, Zsh:
			tracer = []string{word, "-x"}
		case Fish:
			tracer = []string{word, "--init-command=set -g fish_trace 1"}
		}
	}
	if tracer == nil {
		return Additions{Unknown: program == s.Saved()}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var trace bytes.Buffer
	cmd := exec.CommandContext(ctx, tracer[0], slices.Concat(tracer[1:], []string{program}, s.Probe())...)
	cmd.Stderr = &trace
	cmd.WaitDelay = time.Second
	_ = cmd.Run()
	return s.readTrace(trace.String(), variables)
}

// scriptText returns the beginning of a script, or "" for any other file.
func scriptText(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	if !bytes.HasPrefix(head, []byte("#!")) {
		return ""
	}
	return string(head)
}

func (s Start) readTrace(trace string, variables []string) Additions {
	added := Additions{Variables: map[string]string{}}
	// The lines begin as in bash, zsh and fish.
	for _, prefix := range regexp.MustCompile(`(?m)^(\++ |\+.*?:\d+> |-*> )`).FindAllStringIndex(trace, -1) {
		words := splitWords(trace[prefix[1]:])
		for i, word := range words {
			name, value, assigned := strings.Cut(word, "=")
			if !assigned && words[0] == "set" && i+1 < len(words) {
				value, assigned = words[i+1], true
			}
			if assigned && slices.Contains(variables, name) {
				added.Variables[name] = value
			}
		}
		command, probed := s.OwnFlags(words)
		namesHarness := func(word string) bool {
			return !strings.Contains(word, "=") && strings.HasPrefix(filepath.Base(word), s.Program)
		}
		if at := slices.IndexFunc(command, namesHarness); probed && at >= 0 {
			added.Flags = command[at+1:]
		}
	}
	return added
}

// splitWords reads the first command of a trace, which quotes with '…', $'…' and backslashes.
func splitWords(text string) []string {
	piece := regexp.MustCompile(`^(?s:'[^']*'|\$'(?:[^'\\]|\\.)*'|\\.|[^'\\\s$]+|\$|[ \t]+)`)
	escapes := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\'`, "'", `\\`, `\`)
	var words []string
	inWord := false
	for {
		part := piece.FindString(text)
		text = text[len(part):]
		switch {
		case part == "":
			return words
		case part[0] == ' ' || part[0] == '\t':
			inWord = false
			continue
		case part[0] == '\'':
			part = part[1 : len(part)-1]
		case strings.HasPrefix(part, "$'"):
			part = escapes.Replace(part[2 : len(part)-1])
		case part[0] == '\\':
			part = part[1:]
		}
		if !inWord {
			words = append(words, "")
			inWord = true
		}
		words[len(words)-1] += part
	}
}
