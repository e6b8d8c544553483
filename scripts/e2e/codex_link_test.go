//go:build harness || live

package e2e

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"maestro/profiles/harness"
	"maestro/runtime/link"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
	"maestro/store/files"
)

// This file has what is particular to Codex's link. The conformance suite has the rest.

func TestHarnessCodexLink(t *testing.T) {
	t.Parallel()
	w := newCodexWorld(t, rig.Options{}, "")
	s := w.newSeat("lead", harness.Profile{Permission: "on-request", Lean: true}, true)
	s.start("")
	for _, step := range []func(*codexSeat){
		(*codexSeat).allowsACommand,
		(*codexSeat).refusesAnEdit,
		(*codexSeat).isInterrupted,
		(*codexSeat).waitsOnABackgroundCommand,
		(*codexSeat).finishesItsReply,
		(*codexSeat).outlivesItsServer,
		(*codexSeat).hasASubagent,
	} {
		s.await(link.Idle)
		step(s)
		s.wantLinked()
	}
	s.wantEveryToken()
}

func (s *codexSeat) approval() (approval link.Approval) {
	s.w.Wait("an approval", func() bool { return len(s.link.Status().Approvals) > 0 })
	s.await(link.Asking)
	s.WaitScreen("Would you like to")
	return s.link.Status().Approvals[0]
}

func (s *codexSeat) allowsACommand() {
	file := filepath.Join(s.w.Home, "allowed")
	prompt := s.w.play(model.Reply{Command: "touch " + file, Approval: true})
	s.send(prompt, false)
	approval := s.approval()
	if approval.Kind != link.Command || !strings.Contains(approval.Request, "touch "+file) || approval.Subject != s.w.Project {
		s.w.Fatalf("the approval is %+v", approval)
	}
	s.w.Check(s.link.Approve(link.Answer{Approval: approval.ID, Allow: true}))
	s.finish(prompt)
	if !files.Exists(file) || strings.Contains(s.Screen(), "Would you like to") {
		s.w.Fatalf("the command did not run, or its dialog has stayed")
	}
}

func (s *codexSeat) refusesAnEdit() {
	file := filepath.Join(s.w.Home, "refused")
	patch := "apply_patch <<EOF\n*** Begin Patch\n*** Add File: " + file + "\n+two coins\n*** End Patch\nEOF"
	s.send(s.w.play(model.Run(patch)), false)
	approval := s.approval()
	if approval.Kind != link.Edit || approval.Subject != file || !strings.Contains(approval.Request, "two coins") {
		s.w.Fatalf("the approval is %+v", approval)
	}
	before := len(s.w.Model.Of("", model.Hub))
	const message = "Find another way"
	s.w.Check(s.link.Approve(link.Answer{Approval: approval.ID, Message: message}))
	s.finish(message)
	if requests := len(s.w.Model.Of("", model.Hub)) - before; files.Exists(file) || requests != 1 {
		s.w.Fatalf("the edit was made, or the refusal and its message took %d requests", requests)
	}
}

// A text that waits behind a dialog is lost with the turn, and its receipt says so.
func (s *codexSeat) isInterrupted() {
	s.send(s.w.play(model.Ask()), false)
	s.approval()
	s.send("never-seen", true)
	s.w.Check(s.link.Interrupt())
	s.await(link.Idle)
	if s.receipt("never-seen").Dropped == "" || strings.Contains(string(s.run().Raw), "never-seen") {
		s.w.Fatalf("the text has a receipt, or has arrived")
	}
}

// wantEveryToken would miss a reply that the text had cut off.
func (s *codexSeat) finishesItsReply() {
	thinking, release := make(chan struct{}), make(chan struct{})
	s.w.Use(func(*model.Request) model.Reply {
		s.w.Use(s.w.script)
		close(thinking)
		<-release
		return model.Say("A whole thought")
	})
	s.send("Think", false)
	<-thinking
	s.send("in-passing", true)
	s.w.Check(s.link.AwaitFetch(s.w.t.Context(), "in-passing"))
	close(release)
	// The turn may end just as the text joins it. The loop then sends it again.
	if s.receipt("in-passing").Dropped != "" {
		s.w.Check(s.link.Settle("in-passing"))
		s.send("in-passing", true)
	}
	if last := s.finish("in-passing"); !slices.Contains(last.Steps, model.Step{Said: "A whole thought"}) {
		s.w.Fatalf("the reply is lost: %+v", last.Steps)
	}
}

func (s *codexSeat) waitsOnABackgroundCommand() {
	s.run(model.Reply{Command: "until [ -e gate ]; do sleep 0.1; done", Background: true})
	s.await(link.Background)
	s.w.Write(filepath.Join(s.w.Project, "gate"), "")
	s.await(link.Idle)
}

func (s *codexSeat) outlivesItsServer() {
	before := s.link.Status().Conversation
	s.Type("half a thought")
	s.WaitScreen("half a thought")
	servers := s.w.running("app-server")
	for _, pid := range servers {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	s.w.awaitEnd(servers)
	s.w.Wait("a new server", func() bool { return len(s.w.running("app-server")) > 0 })
	after := s.run()
	if after.Session != before || !strings.Contains(after.Instructions, codexRole) || !strings.Contains(s.Screen(), "half a thought") {
		s.w.Fatalf("the seat has lost its conversation, its role or the draft")
	}
	s.Type("\x15")
}

// A subagent's approvals and tokens are the seat's.
func (s *codexSeat) hasASubagent() {
	parent := s.link.Status().Conversation
	var spawned atomic.Bool
	s.w.Use(func(r *model.Request) model.Reply {
		switch {
		case r.Session == parent && !spawned.Swap(true):
			return model.Reply{Subagent: "Count the coins"}
		case r.Session != parent && len(r.Ran()) == 0:
			return model.Reply{Command: "touch ~/by-subagent", Approval: true}
		}
		return model.Reply{}
	})
	s.send("Hand it on", false)
	s.w.Wait("an approval", func() bool { return len(s.link.Status().Approvals) > 0 })
	s.w.Check(s.link.Approve(link.Answer{Approval: s.link.Status().Approvals[0].ID, Allow: true}))
	s.w.Wait("the subagent's command", func() bool { return files.Exists(filepath.Join(s.w.Home, "by-subagent")) })
	s.await(link.Idle)
}

func (s *codexSeat) wantEveryToken() {
	s.w.t.Helper()
	var want, got int64
	defer func() { s.w.t.Logf("tokens: counted %d, and the model reported %d", got, want) }()
	s.w.Wait("every token to be counted", func() bool {
		want = int64(s.w.Model.Usage("", model.Hub).Total())
		got = 0
		for _, tokens := range s.link.Status().Tokens {
			got += tokens.Total()
		}
		return got == want
	})
}

func TestHarnessCodexEndsWithItsPane(t *testing.T) { codexEndsWithItsPane(t, rig.Options{}) }

func codexEndsWithItsPane(t *testing.T, options rig.Options) {
	for name, end := range map[string]func(s *codexSeat, wrapper int) error{
		"the pane is closed":    func(s *codexSeat, _ int) error { return s.w.Client.ClosePane(s.ID) },
		"the wrapper is killed": func(_ *codexSeat, wrapper int) error { return syscall.Kill(wrapper, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newCodexWorld(t, options, "")
			s := w.newSeat("lead", harness.Profile{}, true)
			s.start("")
			wrapper := s.processes()[0]
			s.isSuspended()

			s.send(w.play(model.Run("touch begun; sleep 987")), false)
			w.Wait("the command to run", func() bool { return files.Exists(filepath.Join(w.Project, "begun")) })
			all := slices.Concat(s.processes(), w.running("sleep 987"))
			w.Check(end(s, wrapper))
			w.awaitEnd(all)
		})
	}
}

// Ctrl+Z stops the server too, so a suspended seat spends nothing.
func (s *codexSeat) isSuspended() {
	isCodex := func() bool {
		agent, _ := s.w.Client.Agent(s.ID)
		return agent.Agent == "codex"
	}
	s.w.Wait("Herdr to detect Codex", isCodex)
	front := s.processes()
	lasting := append(s.w.running("app-server"), front[0])
	s.Type("\x1a")
	s.w.Wait("all to be suspended", func() bool {
		living := s.w.Processes() // a brief helper of Codex's may have ended
		helpers := slices.DeleteFunc(slices.Clone(front), func(pid int) bool { return living[pid] == "" })
		return !slices.ContainsFunc(slices.Concat(lasting, helpers), func(pid int) bool { return !s.isStopped(pid) })
	})
	s.WaitScreen("Stopped")
	s.w.Check(s.w.Client.RunLine(s.ID, "fg"))
	s.w.Wait("Herdr to detect Codex again", isCodex)
	s.run()
	s.wantLinked()
}

func (s *codexSeat) isStopped(pid int) bool {
	return strings.Contains(s.w.Hub.In(s.w.Home).Sh("ps -o stat= -p "+strconv.Itoa(pid)).Stdout, "T")
}
