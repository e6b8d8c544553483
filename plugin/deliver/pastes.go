package deliver

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"maestro/profiles/harness"
	"maestro/store/files"
)

const (
	// pasteArrives is how long a paste that has not been seen may still come into its box.
	pasteArrives = time.Minute
	// pasteKept bounds the memory of panes that are never looked at again.
	pasteKept = 7 * 24 * time.Hour
	// shortestEnd is how much of a paste must show in a box that is too low for all of it.
	shortestEnd = 30
)

// A paste is what Maestro last put into an input box.
type paste struct {
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	// Shown is what the box made of the text, once that has been seen.
	Shown string `json:"shown,omitempty"`
	// entered is set once Enter has been pressed, and touchedAt is when Maestro may last have typed there.
	entered   bool
	touchedAt time.Time
}

// fills reports whether a box holds the paste, and nothing else.
func (p paste) fills(box harness.Reading, now time.Time) bool {
	switch {
	case p.Text == "" || box.Draft == "":
		return false
	case box.Folded && p.Shown != "":
		return box.Draft == p.Shown
	case box.Folded:
		return p.onItsWay(now) // later, it may well be a person's
	}
	return shows(legible(box.Draft), legible(p.Text))
}

// shows reports whether what is on screen is all of a text, or its end, with nothing added.
// Where harness and terminal disagree on a letter's width, that or the next may be overdrawn.
func shows(screen, text []rune) bool {
	unmatched := len(screen)
	for i, c := range slices.Backward(text) {
		mayBeLost := c > unicode.MaxASCII || i > 0 && text[i-1] > unicode.MaxASCII
		switch {
		case unmatched == 0:
			return len(screen) >= shortestEnd
		case screen[unmatched-1] == c:
			unmatched--
		case !mayBeLost:
			return false
		}
	}
	return unmatched == 0
}

func (p paste) onItsWay(now time.Time) bool {
	return p.Shown == "" && now.Sub(p.At).Abs() < pasteArrives
}

// legible keeps what every harness and terminal leave alone. They wrap lines, join accents to
// their letters, drop what is invisible, and draw arrows of their own.
func legible(text string) []rune {
	kept := strings.Map(func(c rune) rune {
		if ' ' < c && c <= '~' || unicode.In(c, unicode.Letter, unicode.Number, unicode.Punct) {
			return c
		}
		return -1
	}, norm.NFD.String(text))
	return []rune(kept)
}

// pastes holds each box's paste. Those that await their Enter are also in a file, or after a
// crash they would pass for a person's draft, and hold up the seat.
type pastes struct {
	file string

	mutex sync.Mutex
	byBox map[string]paste
}

// boxOf names a seat's box by its launch, since a live handoff of Herdr's gives it another terminal id.
func boxOf(t Target) string { return cmp.Or(t.Instance, t.TerminalID) }

func loadPastes(file string, now time.Time) *pastes {
	var saved map[string]paste
	content, _ := os.ReadFile(file)
	_ = json.Unmarshal(content, &saved)
	ps := &pastes{file: file, byBox: map[string]paste{}}
	for box, p := range saved {
		p.touchedAt = now
		ps.byBox[box] = p
	}
	return ps
}

func (ps *pastes) get(t Target) paste {
	ps.mutex.Lock()
	defer ps.mutex.Unlock()
	return ps.byBox[boxOf(t)]
}

func (ps *pastes) put(t Target, p paste) {
	ps.mutex.Lock()
	defer ps.mutex.Unlock()
	maps.DeleteFunc(ps.byBox, func(_ string, old paste) bool { return p.At.Sub(old.At) > pasteKept })
	ps.byBox[boxOf(t)] = p
	ps.save()
}

// forget drops a paste that has left its box, unless another has followed it.
func (ps *pastes) forget(t Target, p paste) {
	ps.mutex.Lock()
	defer ps.mutex.Unlock()
	if ps.byBox[boxOf(t)] != p {
		return
	}
	delete(ps.byBox, boxOf(t))
	if !p.entered {
		ps.save()
	}
}

// save may fail, as on a full disk. That matters only if the process is then killed.
func (ps *pastes) save() {
	waiting := maps.Clone(ps.byBox)
	maps.DeleteFunc(waiting, func(_ string, p paste) bool { return p.entered })
	if len(waiting) == 0 {
		_ = os.Remove(ps.file)
		return
	}
	content, _ := json.Marshal(waiting)
	_ = files.Write(ps.file, content, 0o600)
}
