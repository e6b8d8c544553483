package worktree

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"maestro/runtime/slp"
)

var cases = flag.Int("cases", 4, "how many seeds the property test runs")

// Every change writes a word of its own, so that the test can follow each without knowing how git merges.
type world struct {
	*fixture
	*rand.Rand
	words   int
	wanted  []string // in the team's folder
	private []string // never in the repository
	dropped []string // never in the team's folder
	pieces  map[string]*piece
}

// A piece is an item, with the words that its Peer has written.
type piece struct {
	*job
	words    []string
	returned slp.Snapshot
}

func (w *world) word() string {
	w.words++
	return fmt.Sprintf("word%03d", w.words)
}

func (w *world) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

// write returns a script that puts the word somewhere. A line gets a second word that resembles no other.
func (w *world) write(word string) string {
	line := fmt.Sprintf("%s-%x", word, w.Uint64())
	return fmt.Sprintf(w.pick(
		`awk '{print} $0 == "`+fmt.Sprint(1+w.IntN(10))+`" {print "%[2]s"}' a >a~; cat a~ >a; rm a~`,
		`echo %[2]s >>a`,
		`echo %[2]s >>n.nb`,
		`echo %[2]s >%[1]s`,
		`mkdir -p src; echo %[2]s >'src/-é "%[1]s*'`,
		`printf '\0%[2]s' >%[1]s.bin`,
		`ln -s %[2]s %[1]s.link`,
	), word, line)
}

// personEdits makes a loose change. The Peers never commit it, so it must never reach the repository.
func (w *world) personEdits() {
	word := w.word()
	script := w.write(word)
	if w.IntN(4) == 0 {
		script = "echo " + word + " >>my.log"
	}
	w.sh(w.project, script)
	w.wanted = append(w.wanted, word)
	w.private = append(w.private, word)
}

func (w *world) peerWorks(p *piece) {
	script := ":"
	if len(p.words) == 0 {
		// These lose the loose changes. A stash's objects go elsewhere, so that any leak found is Maestro's.
		script = w.pick(":", ":", "git reset -q --hard", "git clean -fdq", "git checkout -q .",
			`(mkdir -p "$ROOT/stash/info"; export GIT_OBJECT_DIRECTORY="$ROOT/stash"; echo "$PROJECT/.git/objects" >"$ROOT/stash/info/alternates"
			git stash -qu; git stash clear)`)
	}
	word, own := w.word(), w.word()
	p.words = append(p.words, word, own)
	script += "; " + w.write(word) + "; echo " + own + " >" + own + "; " + strings.ReplaceAll(w.pick(":",
		"git add OWN; git commit -qm work OWN", "git switch -qc OWN", "git rm -qf --cached --ignore-unmatch a", "git add OWN; git mv OWN OWN.moved",
		"git add OWN; git commit -qm work OWN; git reset -q HEAD~", `git push -q "$ROOT/remote" HEAD:refs/heads/OWN`, "echo junk >my.log"), "OWN", own)
	var err error
	p.returned, err = p.try(script)
	if slp.Is(err, slp.WorktreeFailed) && strings.Contains(err.Error(), "undoes") {
		// The person's changes stay whatever the Peer does. The team's need the way back.
		wayBack, _, _ := strings.Cut(strings.TrimPrefix(slp.AsError(err).Hint, "put them back with "), ", and return")
		p.returned, err = p.try(wayBack)
	}
	w.ok(err)
}

func (w *world) rework(p *piece) {
	for _, path := range p.rework().Markers {
		w.sh(p.dir, fmt.Sprintf(`grep -v '^[<=>]\{7\}' %[1]s >x~; cat x~ >%[1]s; rm x~`, slp.ShellQuote(path)))
	}
	w.peerWorks(p)
}

func (w *world) step(peer string) {
	p := w.pieces[peer]
	if p == nil {
		p = &piece{job: w.add(peer)}
		w.pieces[peer] = p
		w.peerWorks(p)
		return
	}
	switch w.IntN(6) {
	case 0:
		w.rework(p)
	case 1:
		_, err := w.folder().Withdraw(p.id)
		w.ok(err)
		w.dropped = append(w.dropped, p.words...)
		delete(w.pieces, peer)
	case 2:
		w.personEdits()
	default:
		w.accept(peer)
	}
}

func (w *world) accept(peer string) {
	p := w.pieces[peer]
	before := w.files(w.project)
	merge, err := w.folder().Accept(p.id, p.returned.Commit)
	if slp.Is(err, slp.ApplyConflict) {
		w.holds(w.project, before)
		w.rework(p)
		merge, err = w.folder().Accept(p.id, p.returned.Commit)
	}
	w.ok(err)
	// The filter drops a notebook's output, so a merge must name it and keep it.
	if strings.Contains(before["n.nb"], "output") && slices.Contains(merge.Changed, "n.nb") {
		w.lists(merge.Lossy, "n.nb")
		w.holdsWord(merge.Replaced, "output", true)
	}
	w.wanted = append(w.wanted, p.words...)
	delete(w.pieces, peer)
}

func (w *world) holdsWord(dir, word string, want bool) {
	w.Helper()
	count := 0
	for _, content := range w.files(dir) {
		count += strings.Count(content, word)
	}
	if (count > 0) != want {
		w.Fatalf("%s is %d times in %s: %q", word, count, dir, w.files(dir))
	}
}

func TestRandomTeamsLoseAndLeakNothing(t *testing.T) {
	for seed := range uint64(*cases) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &world{fixture: setUp(t), Rand: rand.New(rand.NewPCG(seed, 11)), pieces: map[string]*piece{}}
			w.sh(w.project, `git init -q --bare ../remote; git config filter.strip.clean 'sed /^output/d'; echo '*.nb filter=strip' >.gitattributes
				printf 'output\ncode\n' >n.nb; commit`)
			for range w.IntN(5) {
				w.personEdits()
			}
			w.ok(w.folder().NoteOrigin())
			peers := []string{"api", "web", "ui"}
			for range 8 {
				w.step(w.pick(peers...))
			}
			for _, peer := range peers {
				if w.pieces[peer] != nil {
					w.accept(peer)
				}
			}
			for _, word := range w.wanted {
				w.holdsWord(w.project, word, true)
			}
			for _, word := range w.dropped {
				w.holdsWord(w.project, word, false)
			}
			objects := w.sh(w.project, `git cat-file --batch-all-objects --batch; git -C ../remote cat-file --batch-all-objects --batch`)
			for _, word := range w.private {
				if strings.Contains(objects, word) {
					t.Errorf("the loose %s is in the repository", word)
				}
			}
		})
	}
}
