package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/creack/pty"

	"maestro/runtime/slp"
	"maestro/scripts/rig"
	"maestro/store"
)

// A sized is a Hub whose every input is scale times the usual.
type sized struct {
	team
	*stopwatch
	scale int
}

func (b *bench) growth() {
	usual, tenfold := b.sized(1), b.sized(10)
	rounds := b.size(11, 2)
	interleave(rounds, usual.views, tenfold.views)
	interleave(rounds, usual.texts, tenfold.texts)
	megabytes := b.size(20, 1)
	interleave(b.size(3, 1), usual.transcript(megabytes), tenfold.transcript(megabytes))

	b.table("Ten times the usual size beside the usual one, which is 1 team, 10 open and 100 finished items, 5 profiles of the owner's, "+
		"a text of a tenth of 1 MiB and a transcript of %d MB.", megabytes)
	for _, name := range usual.names {
		b.ratio(name, tenfold.median(name), usual.median(name), 10)
	}
	b.closeWorlds()
	b.jobGrowth()
}

func (b *bench) sized(scale int) sized {
	w := b.world(rig.Options{})
	for i := range 5 * scale {
		w.WriteProfile(fmt.Sprint("helper", i), "extends: peer\nmandate: "+objective)
	}
	w.Install()
	t := startTeam(w).busy()
	editStores(w, func(_ *store.Hub, handle *store.Team) { b.check(addDone(handle, 100*scale)) })
	for range 10 * scale {
		t.lead.Must("work", "add", objective, "--to", t.peer.Name)
	}
	for i := 1; i < scale; i++ {
		w.Hub.Must("team", "start", w.NewProject(fmt.Sprint("team", i)), objective)
	}
	return sized{t, b.stopwatch(socket), scale}
}

func (s sized) views() {
	s.time("report", s.Hub.Command("report", rig.Team))
	s.add("board, to its first picture", s.board())
	s.time("doctor", s.Hub.Command("doctor"))
	s.time("install, again", s.Hub.Command("install"))
	s.complete("completion of an id at the Hub", s.Hub)
	s.complete("completion of an id in a seat", s.peer.Caller)
}

func (s sized) complete(name string, who rig.Caller) {
	if offered := s.time(name, who.Command("__complete", "work", "note", "")); !workID.MatchString(offered) {
		s.Fatalf("%s offers no item: %s", name, offered)
	}
}

func (s sized) board() time.Duration {
	cmd, began := s.Hub.Command("board"), time.Now()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 44, Cols: 110})
	s.Check(err)
	defer terminal.Close()
	defer cmd.Wait()         //nolint:errcheck // it is killed
	defer cmd.Process.Kill() //nolint:errcheck // it may have quit
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	var shown bytes.Buffer
	for !bytes.Contains(shown.Bytes(), []byte(rig.Team)) {
		if _, err := io.CopyN(&shown, terminal, 1); err != nil {
			s.Fatalf("the board showed no team: %v: %q", err, &shown)
		}
	}
	return time.Since(began)
}

func (s sized) texts() {
	text := strings.Repeat(objective+"\n", slp.MaxText/len(objective))[:slp.MaxText*s.scale/10]
	s.cycle(s.b.stopwatch(socket).time, func(id string) {
		s.time("a note with the text", s.peer.Stdin(text).Command("work", "note", id, "-"))
		s.time("status of its item", s.lead.Command("status", id))
	})
}

// transcript gives a seat of a new team a long transcript, and returns a side that times its first reading.
func (s sized) transcript(megabytes int) func() {
	s.Hub.Must("team", "start", s.NewProject("talker"), objective)
	closeRuntimePanes(s.World)
	paths, _ := filepath.Glob(filepath.Join(s.Home, ".claude", "projects", "*-talker", "*.jsonl"))
	if len(paths) == 0 {
		s.Fatalf("the team has no transcript")
	}
	var lines bytes.Buffer
	said, replies := strings.Repeat(objective+`\n`, 20), 0
	for ; lines.Len() < megabytes*s.scale*megabyte; replies++ {
		fmt.Fprintf(&lines, `{"type":"user","message":{"content":[{"type":"tool_result","content":"%[1]s%[1]s"}]}}`+"\n"+
			`{"type":"assistant","message":{"id":"msg_%[2]d","content":[{"type":"text","text":"%[1]s"}],"usage":{"output_tokens":1000}}}`+"\n", said, replies)
	}
	s.Check(os.WriteFile(paths[0], lines.Bytes(), 0o600))
	return func() {
		stopPlugin(s.World)()
		s.Hub.Must("status")
		if output := s.time("report, reading the transcript", s.Hub.Command("report", "talker", "--json")); !strings.Contains(output, fmt.Sprintf(`"output":%d`, replies*1000)) {
			s.Fatalf("the report has not counted %d replies: %s", replies, output)
		}
	}
}
