//go:build harness || live

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/profiles/harness"
	"maestro/profiles/harness/codex"
	"maestro/runtime/link"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// A codexWorld runs real Codex seats with no team around them. The test holds the other end of
// their links, so it can give any order and see every event.
type codexWorld struct {
	*rig.World
	t      *testing.T
	links  *linkserver.Server
	policy []byte   // as a launcher would have read it
	plays  sync.Map // the model's replies, by prompt
}

// newCodexWorld puts the person's settings at the top of Codex's config.
func newCodexWorld(t *testing.T, options rig.Options, settings string) *codexWorld {
	options.RealHarnesses = true
	options.NoInstall = true
	options.Shell = "bash"
	options.Harnesses = []string{"codex"}
	w := &codexWorld{World: rig.New(t, options), t: t}
	settings = strings.ReplaceAll(settings, "$HOME", w.Home)
	w.Write(".codex/config.toml", settings+"\n"+w.Read(".codex/config.toml"))
	w.links = linkserver.New(linkserver.SocketIn(w.Dir), time.Now, slog.New(slog.DiscardHandler))
	stop, err := w.links.Listen()
	w.Check(err)
	t.Cleanup(stop)
	w.Use(w.script)
	return w
}

func (w *codexWorld) script(r *model.Request) model.Reply {
	stored, _ := w.plays.Load(r.Prompt())
	replies, _ := stored.([]model.Reply)
	if next := len(r.Ran()); next < len(replies) {
		return replies[next]
	}
	return model.Say("Finished " + r.Prompt())
}

// play returns a prompt that the model answers with these replies.
func (w *codexWorld) play(replies ...model.Reply) string {
	prompt := "play-" + rand.Text()[:8]
	w.plays.Store(prompt, replies)
	return prompt
}

// finished waits for the request with which the model ends a prompt's turn.
func (w *codexWorld) finished(prompt string) (last *model.Exchange) {
	w.t.Helper()
	w.Wait("the model to finish "+prompt, func() bool {
		return slices.ContainsFunc(w.Model.Log(), func(e model.Exchange) bool {
			last = &e
			return e.Reply != nil && e.Reply.Text == "Finished "+prompt
		})
	})
	return last
}

type codexSeat struct {
	rig.Pane
	w    *codexWorld
	seat harness.Seat
	link *linkserver.Link // nil if it is launched unlinked
}

const codexRole = "You are the one who counts coins."

func (w *codexWorld) newSeat(name string, profile harness.Profile, linked bool) *codexSeat {
	profile.Name = name
	folder := filepath.Join(w.Home, "seats", name)
	s := &codexSeat{w: w, Pane: w.OpenPane(name, w.Project), seat: harness.Seat{
		Profile: profile, Instructions: codexRole, RenderedInstructions: "The role of another launch.", Profiles: []string{name}, Tag: "abcd",
		Cwd: w.Project, ConfigDir: filepath.Join(w.Home, ".codex"), Folder: folder, Channel: filepath.Join(folder, "channel"),
	}}
	s.seat.Env = map[string]string{"MAESTRO_CHANNEL": s.seat.Channel}
	s.seat.Own.Policy = w.policy
	w.Check(os.MkdirAll(s.seat.Channel, 0o700))
	if linked {
		var err error
		s.seat.Link, err = w.links.Issue(folder, 0)
		w.Check(err)
		w.Check(w.links.Open(folder, linkserver.Config{Changed: func() {}}))
		s.link = w.links.Link(folder, "")
	}
	return s
}

func (s *codexSeat) launch(resume, prompt string) {
	s.seat.Resume = resume
	s.seat.Prompt = prompt
	command, err := codex.Harness{}.Launch(s.seat)
	s.w.Check(err)
	launch := loneLaunch{Argv: append([]string{"codex"}, command.Args...), Env: maps.Clone(s.seat.Env)}
	maps.Copy(launch.Env, command.Env)
	data, err := json.Marshal(launch)
	s.w.Check(err)
	self, err := os.Executable()
	s.w.Check(err)
	file := s.w.Write(filepath.Join(s.seat.Folder, "launch.json"), string(data))
	s.w.Check(s.w.Client.RunLine(s.ID, fmt.Sprintf("clear; %s=%s %s", launchFile, file, self)))
}

// start launches the seat, and waits for the end of its first turn.
func (s *codexSeat) start(resume string, replies ...model.Reply) *model.Exchange {
	prompt := s.w.play(replies...)
	s.launch(resume, prompt)
	return s.finish(prompt)
}

func (s *codexSeat) finish(prompt string) *model.Exchange {
	s.w.t.Helper()
	last := s.w.finished(prompt)
	s.WaitScreen("Finished " + prompt)
	s.w.Wait("the turn to end", func() bool { return !strings.Contains(s.Screen(), "esc to interrupt") })
	return last
}

// run gives the seat a turn: over its link if it has one, else by typing.
func (s *codexSeat) run(replies ...model.Reply) *model.Exchange {
	s.w.t.Helper()
	prompt := s.w.play(replies...)
	if s.link == nil {
		s.Submit(prompt)
	} else {
		s.send(prompt, false)
	}
	return s.finish(prompt)
}

// send names the attempt by its text.
func (s *codexSeat) send(text string, midTurn bool) {
	s.w.t.Helper()
	s.w.Check(s.link.Send(link.Send{Attempt: text, Text: text, MidTurn: midTurn}, nil))
}

func (s *codexSeat) receipt(attempt string) (receipt *link.Receipt) {
	s.w.t.Helper()
	s.w.Wait("a receipt for "+attempt, func() bool {
		status := s.link.Status()
		receipt = status.Attempt(attempt).Receipt
		return receipt != nil
	})
	return receipt
}

func (s *codexSeat) await(activity link.Activity) {
	s.w.t.Helper()
	s.w.Wait("the seat to be "+string(activity), func() bool { return s.link.Status().State.Activity == activity })
}

func (s *codexSeat) clear(last *model.Exchange) {
	s.Submit("/clear")
	s.w.Wait("a new conversation", func() bool {
		moved := s.link == nil || s.link.Status().Conversation != last.Session
		screen := s.Screen()
		return moved && !strings.Contains(screen, last.Reply.Text) && strings.Contains(screen, "Ask Codex")
	})
}

func (s *codexSeat) quit() {
	pids := s.processes()
	s.Submit("/exit")
	s.w.awaitEnd(pids)
}

// processes returns those in the pane's foreground, with the wrapper first.
func (s *codexSeat) processes() []int {
	pids, err := s.w.Client.Foreground(s.ID)
	s.w.Check(err)
	return pids
}

func (w *codexWorld) awaitEnd(pids []int) {
	w.t.Helper()
	w.Wait(fmt.Sprint("the end of the processes ", pids), func() bool {
		living := w.Processes()
		return !slices.ContainsFunc(pids, func(pid int) bool { return living[pid] != "" })
	})
}

// running returns the world's processes whose command line holds the words.
func (w *codexWorld) running(words string) (pids []int) {
	for pid, line := range w.Processes() {
		if strings.Contains(line, words) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (s *codexSeat) wantLinked() {
	s.w.t.Helper()
	if status := s.link.Status(); status.Hello == nil {
		s.w.Fatalf("the seat is not linked: %s", status.Bye)
	}
}
