package packs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"maestro/runtime/slp"
)

// A File is one of the owner's files, with the code under which its faults are reported.
type File struct {
	Path string
	Code slp.Code
}

// Fields says what to do with each key that a mapping may have.
type Fields map[string]func(Value) error

// A Value is what stands after a key.
type Value struct {
	Key  string
	Line int
	file File
	node *yaml.Node
	// keyComment is a comment on the line of the key, ahead of any value.
	keyComment string
}

// Errorf reports a fault on a line of the file.
func (f File) Errorf(line int, format string, args ...any) *slp.Error {
	return slp.Errorf(f.Code, "%s:%d: %s", f.Path, line, fmt.Sprintf(format, args...)).
		Hintf("edit line %d of %s", line, f.Path)
}

// Read returns the file's bytes, or just enough of them for Text to refuse a file that is too large.
func (f File) Read() (b []byte, found bool, err error) {
	// Without O_NONBLOCK, a FIFO in the file's place would hang the caller.
	file, err := os.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, os.ErrNotExist) {
		return nil, false, f.misnamed()
	}
	if err == nil {
		defer file.Close()
		if info, statErr := file.Stat(); statErr == nil && !info.Mode().IsRegular() {
			err = fmt.Errorf("%s is not a regular file", f.Path)
		} else if b, err = io.ReadAll(io.LimitReader(file, slp.MaxOwnerFile+1)); err == nil {
			return b, true, nil
		}
	}
	return nil, true, slp.Errorf(f.Code, "%v", err).Hintf("make %s a text file that you can read", f.Path)
}

// misnamed refuses to pass over what was meant to be the file, such as config.yml or a dead link.
func (f File) misnamed() error {
	dir, name := filepath.Split(f.Path)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		if entry.Name() == name {
			return slp.Errorf(f.Code, "%s is a link to nothing", f.Path).Hintf("mend or remove the link")
		}
		if strings.EqualFold(strings.Replace(strings.TrimSuffix(entry.Name(), ".txt"), ".yml", ".yaml", 1), name) {
			return slp.Errorf(f.Code, "%s is read only under the name %s", dir+entry.Name(), name).Hintf("rename it")
		}
	}
	return nil
}

// Text returns b as text with plain line ends and no byte order mark.
func (f File) Text(b []byte) (string, error) {
	if len(b) > slp.MaxOwnerFile {
		return "", slp.Errorf(f.Code, "%s is larger than %d KiB", f.Path, slp.MaxOwnerFile>>10).Hintf("shorten %s", f.Path)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(bytes.TrimPrefix(b, []byte("\ufeff"))))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return "", f.Errorf(i+1, "the text is not UTF-8").Hintf("save %s as UTF-8", f.Path)
		}
		if strings.ContainsFunc(line, isControl) {
			return "", f.Errorf(i+1, "the line holds a control character").Hintf("save %s as plain UTF-8 text", f.Path)
		}
	}
	return text, nil
}

func isControl(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }

// Decode reads b as one YAML mapping and hands each value to its field. An empty file has no keys.
func (f File) Decode(b []byte, fields Fields) error {
	text, err := f.Text(b)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for read := false; ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return f.syntaxError(text, err)
		}
		root := Value{Key: "the file", Line: document.Content[0].Line, file: f, node: document.Content[0]}
		if root.empty() {
			continue
		}
		if read {
			return f.Errorf(root.Line, "a second YAML document starts here; remove the --- above it")
		}
		if err := root.Mapping(fields); err != nil {
			return err
		}
		read = true
	}
}

// syntaxError finds the first line at which the text fails in this way. The parser's own number
// is only where the enclosing block begins.
func (f File) syntaxError(text string, err error) error {
	cause := func(err error) string { return err.Error()[strings.LastIndex(err.Error(), ": ")+2:] }
	lines := strings.SplitAfter(text, "\n")
	block := 0
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &block)
	from := min(max(block-1, 0), len(lines)-1)
	at := from + sort.Search(len(lines)-1-from, func(n int) bool {
		partial := yaml.Unmarshal([]byte(strings.Join(lines[:from+n+1], "")), new(yaml.Node))
		return partial != nil && cause(partial) == cause(err)
	})
	if lines[at] == "" && at > 0 {
		at--
	}
	return f.Errorf(at+1, "not valid YAML near %.60q: %s", strings.TrimSuffix(lines[at], "\n"), cause(err)).
		Hintf("edit %s near line %d: use plain spaces to indent and after a key, and quote text that holds a colon", f.Path, at+1)
}

// Errorf reports a fault in the value.
func (v Value) Errorf(format string, args ...any) *slp.Error {
	return v.file.Errorf(v.Line, "%s %s", v.Key, fmt.Sprintf(format, args...))
}

func (v Value) empty() bool { return v.node.Kind == yaml.ScalarNode && v.node.Tag == "!!null" }

// Mapping hands each value of a mapping to its field. Keys are read in any letter case.
func (v Value) Mapping(fields Fields) error {
	if v.node.Kind != yaml.MappingNode && !v.empty() {
		return v.Errorf("must be lines of the form `key: value`")
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key, line := strings.ToLower(pair[0].Value), pair[0].Line
		field, known := fields[key]
		if !known || pair[0].Kind != yaml.ScalarNode {
			return v.file.Errorf(line, "unknown key %.60q", pair[0].Value).
				Hintf("use one of: %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		if first, repeated := seen[key]; repeated {
			return v.file.Errorf(line, "%s is already set on line %d", key, first)
		}
		seen[key] = line
		if err := field(Value{Key: key, Line: line, file: v.file, node: pair[1], keyComment: pair[0].LineComment}); err != nil {
			return err
		}
	}
	return nil
}

// Text returns a scalar as it was written, trimmed, or "" where nothing was.
func (v Value) Text() (string, error) {
	switch {
	case v.node.Kind == yaml.AliasNode: // never followed, so none can multiply
		return "", v.Errorf("is a YAML alias; write the value out")
	case v.node.Kind != yaml.ScalarNode:
		return "", v.Errorf("must be text; quote it if it starts with a bracket or holds a colon")
	case v.node.Style&yaml.TaggedStyle != 0 || !strings.HasPrefix(v.node.Tag, "!!"):
		return "", v.Errorf("starts with !, which YAML reads as a tag; quote it")
	case strings.ContainsFunc(v.node.Value, isControl):
		return "", v.Errorf("holds a control character")
	case v.empty():
		return "", nil
	}
	return strings.TrimSpace(v.node.Value), nil
}

// Prose is Text that YAML has not cut short at something like #12, which it takes for a comment.
func (v Value) Prose() (string, error) {
	for _, comment := range []string{v.keyComment, v.node.HeadComment, v.node.LineComment} {
		if v.node.Style == 0 && len(comment) > 1 && comment[1] != ' ' {
			return "", v.Errorf("would lose %.30q, which YAML reads as a comment; put the text in quotes", comment)
		}
	}
	return v.Text()
}

// Word returns a scalar that is one word of printable ASCII.
func (v Value) Word() (string, error) {
	text, err := v.Short()
	if strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", v.Errorf("must be one word, with no space or curly quote, not %q", text)
	}
	return text, err
}

// Line-sized values end up in command lines and one-line reports.
const maxLine = 200

// Short returns a scalar that fits on one line.
func (v Value) Short() (string, error) {
	text, err := v.Text()
	if strings.ContainsAny(text, "\n\t") || utf8.RuneCountInString(text) > maxLine {
		return "", v.Errorf("must be one line of at most %d characters", maxLine)
	}
	return text, err
}

// List returns the items of a list. A lone scalar is a list of one.
func (v Value) List() (items []string, err error) {
	nodes := []*yaml.Node{v.node}
	if v.node.Kind == yaml.SequenceNode {
		nodes = v.node.Content
	}
	for _, node := range nodes {
		item, err := Value{Key: v.Key, Line: node.Line, file: v.file, node: node}.Short()
		if err != nil {
			return nil, err
		}
		if item != "" {
			items = append(items, item)
		}
	}
	return items, nil
}
