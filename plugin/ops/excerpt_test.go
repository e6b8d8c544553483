package ops

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

// claudeLimit is what the seats of these tests can be printed.
const claudeLimit = 30_000

// prints returns a command's text, which must fit.
func (w *world) prints(name, line string) string {
	w.t.Helper()
	page := show.Page{Form: api.AsText, InSeat: name != hub, MaxBytes: seatMaxBytes(w.shop(), slp.Actor(name))}
	switch data := w.must(name, line+" --brief").(type) {
	case api.ItemRecord:
		page.Taken(nil, data)
	case api.Status:
		page.Status(&api.StatusRequest{All: true}, api.StatusResult{Overview: &data})
	}
	if name != hub && page.Len() > claudeLimit || !utf8.Valid(page.Bytes()) {
		w.t.Fatalf("%s prints %d bytes, or splits a character", line, page.Len())
	}
	return page.String()
}

var readOn = regexp.MustCompile(`\nnext: maestro (status w\d+) --from (\S+)\n$`)

// follows returns a command's text, and that of each page to which next: then leads.
func (w *world) follows(name, line string) string {
	w.t.Helper()
	text := w.prints(name, line)
	for m := readOn.FindStringSubmatch(text); m != nil; m = readOn.FindStringSubmatch(text) {
		text += w.prints(name, m[1]+" --from="+m[2])
	}
	return text
}

// note has the Lead write a text that a command line of these tests could not hold.
func (w *world) note(id, text string) {
	w.t.Helper()
	_, err := w.send(w.caller(lead), &api.NoteRequest{Header: api.Header{ID: w.Random()}, Item: id, Text: text})
	w.check(err)
}

// fill appends many notes in one commit.
func (w *world) fill(id string, by slp.Actor, count int) {
	t, err := w.begin(Who{}, w.team("shop"))
	w.check(err)
	defer t.end()
	change := t.Change(t.now)
	for i := range count {
		change.Record(change.Item(workID(id)), slp.Entry{Act: slp.ActNote, Actor: by, Body: fmt.Sprintf("count %d.", i+1)})
	}
	w.check(t.commit(change))
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		absent, unwanted := strings.CutPrefix(part, "!")
		if strings.Contains(text, absent) == unwanted {
			t.Errorf("want %q of:\n%.600s\n…\n%s", part, text, text[max(0, len(text)-600):])
		}
	}
}

func TestALongNoteHidesNoOtherAndIsUnreadUntilAllIsSent(t *testing.T) {
	w := newWorld(t)
	id := w.itemIn(peerAPI, "active")
	w.note(id, strings.Repeat("é", 19_000)+"THE END")
	w.note(id, "do not deploy")

	has(t, w.prints(peerAPI, "status "+id), "note from lead: do not deploy\n", "the rest: maestro status w2 --from", "!THE END")
	for range 2 {
		refusal := w.refused(peerAPI, "return "+id+" result", slp.UnreadNote)
		has(t, refusal.Message, "do not deploy")
		has(t, refusal.Hint, "maestro status w2 --from")
	}
	has(t, w.follows(peerAPI, "status "+id), "THE END", "next: when the work is done")
	w.must(peerAPI, "return "+id+" result")
}

func TestFollowingNextPrintsEveryByteThatMustBeRead(t *testing.T) {
	for _, sizes := range [][]int{{27_000}, {100_000}, {10, 27_400, 27_400}, {40_000, 10, 60_000, 10}, {10, 9000, 9000, 9000, 9000, 10}} {
		t.Run(fmt.Sprint(sizes), func(t *testing.T) {
			w := newWorld(t)
			id := w.add(lead, strings.Repeat("Ж", sizes[0]/2)+" --to=api")
			for i, size := range sizes[1:] {
				w.note(id, strings.Repeat(string(rune('А'+i)), size/2))
			}
			text := w.follows(peerAPI, "take "+id)
			for i, size := range sizes {
				letter := string(append([]rune("Ж"), []rune("АБВГД")...)[i])
				if got := strings.Count(text, letter); got < size/2 {
					t.Errorf("%d of the %d letters of text %d are printed", got, size/2, i)
				}
			}
			if len(sizes) == 1 && sizes[0] < 27_400 {
				has(t, text, "!the rest")
			}
			w.must(peerAPI, "return "+id+" result")
		})
	}
}

func TestAnItemWithTenThousandNotesPrintsItsLatest(t *testing.T) {
	w := newWorld(t)
	id := w.itemIn(peerAPI, "active")
	w.fill(id, peerAPI, 10_000)
	for _, name := range []string{peerAPI, lead} {
		has(t, w.prints(name, "status "+id), "objective: objective", "count 10000.", "!count 1.", "older entries: maestro status w2 --from", "!next: maestro status w2 --from")
	}
	has(t, w.prints(lead, "status "+id+" --from=1"), "objective: objective", "count 1.", "!count 10000.", "later entries: maestro status w2 --from")
	// A person has no limit, and JSON has everything.
	has(t, w.prints(hub, "status shop:"+id), "count 1.", "count 10000.")
	if notes := w.must(lead, "status "+id).(api.ItemRecord).Notes; len(notes) != 10_000 {
		t.Errorf("JSON has %d notes", len(notes))
	}
	w.refused(lead, "status "+id+" --from=-3 --brief", slp.InvalidArgument)
}

func TestJSONThatAHarnessWillCutShowsNothing(t *testing.T) {
	w := newWorld(t)
	id := w.itemIn(peerAPI, "active")
	w.note(id, strings.Repeat("x", 38_000))
	inHarness := api.Header{Caller: api.Caller{Conversations: map[string]string{"claude": "c"}}}
	_, err := w.send(w.caller(peerAPI), &api.StatusRequest{Header: inHarness, Record: id})
	w.check(err)
	w.refused(peerAPI, "return "+id+" result", slp.UnreadNote)
	w.must(peerAPI, "status "+id)
	w.must(peerAPI, "return "+id+" result")
}

func TestStatusAllFitsAndListsTheLastGenerationsResults(t *testing.T) {
	w := newWorld(t)
	w.must(lead, "take w1")
	w.must(lead, "return w1 TILL-MENDED")
	w.must(boss, "accept w1")
	w.must(hub, "stop shop")
	w.endStop()
	w.must(hub, "start shop more")
	for _, letter := range []string{"A", "B", "C"} {
		w.decide(lead, strings.Repeat(letter, 20_000))
	}
	has(t, w.prints(lead, "status --all"), "last generation: w1 DONE lead: objective\n  result: TILL-MENDED", "in full: maestro status d1", "decision d3: CCC")
}
