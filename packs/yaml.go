package packs

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"maestro/runtime/slp"
)

// yaml.v3 parses, and this file matches the keys. Decoding into a struct with KnownFields would
// refuse a key in another letter case, drop `!word` and ` #12` silently, follow aliases, and name
// Go's types in its errors.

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

// Decode reads b as one YAML mapping and hands each value to its field. An empty file has no keys.
func (f File) Decode(b []byte, fields Fields) error {
	text, err := f.Text(b)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	read := false
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return f.syntaxError(text, err)
		}
		markLoneTags(document.Content[0], strings.Split(text, "\n"))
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

// markLoneTags marks each value that follows a lone !, which the parser drops without a trace.
// In a command, that would turn its result round.
func markLoneTags(node *yaml.Node, lines []string) {
	if node.Kind == yaml.ScalarNode && node.Line <= len(lines) {
		line := []rune(lines[node.Line-1])
		if node.Column <= len(line) && line[node.Column-1] == '!' {
			node.Style |= yaml.TaggedStyle
		}
	}
	for _, child := range node.Content {
		markLoneTags(child, lines)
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
	return v.each(strings.ToLower, func(key string, entry Value) error {
		field, known := fields[entry.Key]
		if !known {
			return v.file.Errorf(entry.Line, "unknown key %.60q", key).
				Hintf("use one of: %s", strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		}
		return field(entry)
	})
}

// Entries visits a mapping whose keys the owner chooses, such as paths. Keys stay as written.
func (v Value) Entries(visit func(Value) error) error {
	asWritten := func(key string) string { return key }
	return v.each(asWritten, func(_ string, entry Value) error { return visit(entry) })
}

// each visits a mapping's values in order, with their keys as written. It refuses two keys that fold alike.
func (v Value) each(fold func(string) string, visit func(key string, entry Value) error) error {
	if v.node.Kind != yaml.MappingNode && !v.empty() {
		return v.Errorf("must be lines of the form `key: value`")
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := pair[0]
		if key.Kind != yaml.ScalarNode || strings.ContainsFunc(key.Value, unicode.IsControl) {
			return v.file.Errorf(key.Line, "a key must be one line of plain text")
		}
		entry := Value{Key: fold(key.Value), Line: key.Line, file: v.file, node: pair[1], keyComment: key.LineComment}
		if first, repeated := seen[entry.Key]; repeated {
			return v.file.Errorf(entry.Line, "%s is already set on line %d", entry.Key, first)
		}
		seen[entry.Key] = entry.Line
		if err := visit(key.Value, entry); err != nil {
			return err
		}
	}
	return nil
}
