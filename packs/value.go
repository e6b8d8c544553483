package packs

import (
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Set returns a field that reads its value with one of the methods below. A key with no value
// leaves *into as it is.
func Set[T any](into *T, read func(Value) (T, error)) func(Value) error {
	return func(v Value) error {
		if v.blank() {
			_, err := v.Text() // a lone tag is still a fault
			return err
		}
		value, err := read(v)
		if err != nil {
			return err
		}
		*into = value
		return nil
	}
}

func (v Value) blank() bool {
	return v.empty() || (v.node.Kind == yaml.ScalarNode && strings.TrimSpace(v.node.Value) == "")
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

// longest keeps doubled pauses and deadlines far from overflow.
const longest = 365 * 24 * time.Hour

// Duration returns a time with its unit, such as 90s or 1h 30m.
func (v Value) Duration() (time.Duration, error) {
	text, err := v.Short()
	if err != nil {
		return 0, err
	}
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || duration <= 0 || duration > longest {
		return 0, v.Errorf("must be a time with its unit, such as 90s, 2m or 1h30m, above zero and at most a year, not %q", text)
	}
	return duration, nil
}

// Count returns a whole number above zero.
func (v Value) Count() (int, error) {
	text, err := v.Short()
	if err != nil {
		return 0, err
	}
	count, err := strconv.Atoi(text)
	if err != nil || count <= 0 {
		return 0, v.Errorf("must be a whole number above zero, not %q", text)
	}
	return count, nil
}

// Bool returns a yes or a no.
func (v Value) Bool() (bool, error) {
	text, err := v.Short()
	if err != nil {
		return false, err
	}
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, v.Errorf("must be true or false, not %q", text)
}
