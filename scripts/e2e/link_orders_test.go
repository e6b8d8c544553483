package e2e

import (
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"maestro/plugin/deliver"
	"maestro/plugin/deliver/linkserver"
	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/link"
	"maestro/runtime/slp"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func TestALinkCarriesApprovalsAndInterrupts(t *testing.T) {
	t.Parallel()
	linkOrders(t, rig.Options{}, linkedHarness{name: "claude"})
}

// linkOrders stands in for the plugin process, since no command approves or interrupts.
func linkOrders(t *testing.T, options rig.Options, h linkedHarness) {
	w := rig.New(t, options)
	agent, target := launchLinked(t, w, h.name)
	router := deliver.NewRouter(time.Now, nil)
	await := func(activity slp.Activity) {
		w.Wait("the agent to be "+string(activity), func() bool { return router.Linked(target) && router.Look(target).Activity == activity })
	}
	ask := func(file string) link.Approval {
		await(slp.ActivityIdle)
		agent.Order(model.Reply{Command: "touch " + file, Approval: true})
		await(slp.ActivityDialog)
		w.Wait("the request", func() bool { return len(router.Approvals(target)) == 1 })
		approval := router.Approvals(target)[0]
		if approval.Kind != link.Command || approval.Request != "touch "+file {
			t.Errorf("the request is %+v", approval)
		}
		return approval
	}
	made := func(file string) bool { return w.Hub.In(w.Project).Sh("test -e "+file).Exit == 0 }

	w.Check(router.Approve(target, link.Answer{Approval: ask("allowed").ID, Allow: true}))
	w.Wait("the allowed command to run", func() bool { return made("allowed") })

	w.Check(router.Approve(target, link.Answer{Approval: ask("refused").ID, Message: "Find another way"}))
	w.Wait("the model to be told why", func() bool {
		return slices.ContainsFunc(agent.Last().Steps, func(s model.Step) bool { return strings.Contains(s.Output, "Find another way") })
	})

	inPane := ask("answered")
	w.Wait("the pane to take the answer", func() bool {
		agent.Type("\r")
		return made("answered")
	})
	await(slp.ActivityIdle)
	if err := router.Approve(target, link.Answer{Approval: inPane.ID}); !errors.Is(err, linkserver.ErrNoApproval) {
		t.Errorf("an answer after the pane's gave %v", err)
	}
	w.Wait("no hook to be left", func() bool {
		for _, line := range w.Processes() {
			if strings.Contains(line, "slp hook") {
				return false
			}
		}
		return true
	})

	agent.Order(model.Run("sleep 600"))
	agent.WaitScreen("sleep 600")
	await(slp.ActivityWorking)
	w.Check(target.Link.Interrupt())
	await(slp.ActivityIdle)
	if result := router.Send(t.Context(), target, deliver.Message{Text: "Go on now"}); result.Status != deliver.Pending {
		t.Fatalf("after an interrupt, a send gave %+v", result)
	}
	agent.WaitPrompt("Go on now")
	if made("refused") {
		t.Error("the refused command has run")
	}
}

func launchLinked(t *testing.T, w *rig.World, name string) (rig.Agent, deliver.Target) {
	folder := filepath.Join(w.Dir, "seat")
	server := linkserver.New(linkserver.SocketIn(folder), time.Now, slog.New(slog.DiscardHandler))
	stop, err := server.Listen()
	w.Check(err)
	t.Cleanup(stop)
	address, err := server.Issue(folder, 0)
	w.Check(err)
	w.Check(server.Open(folder, linkserver.Config{Decode: profiles.Decoder(name), Changed: func() {}}))
	command, err := profiles.Named(name).Launch(harness.Seat{
		Profile: harness.Profile{Name: "peer"}, Cwd: w.Project, Folder: folder, Channel: folder, Link: address, Profiles: []string{"peer"},
		Env: map[string]string{slp.EnvHome: w.Room},
	})
	w.Check(err)
	var flags []string
	for _, arg := range command.Args {
		flags = append(flags, slp.ShellQuote(arg))
	}
	return w.StartAgent(w.OpenPane("seat", w.Project), name, flags...), deliver.Target{Link: server.Link(folder, "")}
}
