package show

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"maestro/runtime/api"
)

// A harness cuts a command's output at some length, and tells nobody what the model has missed.
// This file chooses the part of a long record that fits.

// leastCut is the shortest start of a passage that is worth printing.
const leastCut = 500

// A Passage is one entry, as it is printed.
type Passage struct {
	Entry int
	Text  string
}

// An Excerpt is the part of a record that fits.
type Excerpt struct {
	Text string
	// First and Last bound the entries that it has whole. A First of zero has all older ones too.
	First, Last int
	// Cuts are where it breaks off in the midst of a passage, in the order of the text.
	Cuts []api.Place
}

// A Source is the passages from which an excerpt is made.
type Source struct {
	// ID is the record's, as the reader must type it.
	ID string
	// Passages are in the order of writing, and More says that the store has more than these.
	Passages []Passage
	More     bool
	// MaxBytes is how many bytes the passages may take.
	MaxBytes int
}

// ReadFrom returns the command that prints a record from a place on.
func ReadFrom(id string, place api.Place) string {
	return fmt.Sprintf("maestro status %s --from %s", id, place)
}

// Newest keeps the objective and the newest passages. Of a long objective, a quarter of the room is safe.
func (s Source) Newest(objective Passage) Excerpt {
	excerpt := Excerpt{Last: objective.Entry}
	if len(s.Passages) > 0 {
		excerpt.Last = s.Passages[len(s.Passages)-1].Entry
	}
	room := s.MaxBytes - min(len(objective.Text), s.MaxBytes/4)
	start := len(s.Passages)
	for start > 0 && len(s.Passages[start-1].Text) <= room {
		start--
		room -= len(s.Passages[start].Text)
	}
	older := slices.Clone(s.Passages[:start])
	body := joinPassages(s.Passages[start:])
	switch {
	case start > 0:
		excerpt.First = older[start-1].Entry + 1
	case s.More:
		excerpt.First = s.Passages[0].Entry
	}

	head := excerpt.cut(s.ID, objective, 0, s.MaxBytes-len(body)-min(room, leastCut*start))
	room = s.MaxBytes - len(body) - len(head)
	if start > 0 && room >= leastCut {
		body = excerpt.cut(s.ID, older[start-1], 0, room) + body
		older = older[:start-1]
	}
	if len(older) > 0 || s.More {
		head += "older entries: " + ReadFrom(s.ID, api.Place{Entry: objective.Entry + 1}) + "\n"
	}
	excerpt.Text = head + body
	return excerpt
}

// From keeps the passages from a place on.
func (s Source) From(place api.Place) Excerpt {
	excerpt := Excerpt{First: place.Entry, Last: place.Entry - 1}
	var text strings.Builder
	more := s.More
	for _, passage := range s.Passages {
		room := s.MaxBytes - text.Len()
		if text.Len() > 0 && len(passage.Text) > room {
			more = true
			break
		}
		offset := 0
		if passage.Entry == place.Entry {
			offset = place.Offset
		}
		text.WriteString(excerpt.cut(s.ID, passage, offset, room))
		if len(excerpt.Cuts) > 0 {
			more = false // the rest leads on to them
			break
		}
		excerpt.Last = passage.Entry
	}
	if more {
		text.WriteString("later entries: " + ReadFrom(s.ID, api.Place{Entry: excerpt.Last + 1}) + "\n")
	}
	excerpt.Text = text.String()
	return excerpt
}

// cut returns at most room bytes of a passage from an offset on, and the command for any rest.
func (e *Excerpt) cut(id string, passage Passage, offset, room int) string {
	text := passage.Text
	offset = runeStart(text, offset)
	lead := ""
	if offset > 0 {
		lead = "…" // so that no part of a text can pass for a line of Maestro's own
	}
	if len(text)-offset <= room {
		return lead + text[offset:]
	}
	end := runeStart(text, offset+room)
	if lineEnd := strings.LastIndexByte(text[offset:end], '\n'); lineEnd > room/2 {
		end = offset + lineEnd
	}
	rest := api.Place{Entry: passage.Entry, Offset: end}
	e.Cuts = append(e.Cuts, rest)
	return lead + text[offset:end] + "…\nthe rest: " + ReadFrom(id, rest) + "\n"
}

// runeStart returns the nearest offset, at or before this one, at which the text can be split.
func runeStart(text string, offset int) int {
	if offset >= len(text) {
		return len(text)
	}
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

func joinPassages(passages []Passage) string {
	var text strings.Builder
	for _, passage := range passages {
		text.WriteString(passage.Text)
	}
	return text.String()
}
