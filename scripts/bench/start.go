package main

import (
	"fmt"
	"time"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

func (b *bench) start() {
	const prompt = "Say where home is"
	turnEnded := make(chan time.Time, 16)
	options := bestHerdr()
	options.RealHarnesses = onPath("claude", "codex", "node")
	// Like a seat's first turn, this one has one command.
	options.Script = model.Ready(func(r *model.Request) model.Reply {
		if r.Prompt() != prompt {
			return model.Reply{}
		}
		if len(r.Ran()) > 0 {
			turnEnded <- time.Now()
		}
		return r.Each("printenv HOME")
	})
	w := b.world(options)
	w.WriteProfile("team-supervisor", "harness: claude")
	w.WriteProfile("lead", "harness: codex")

	watch := b.stopwatch(socket)
	alone := func(name, line string) func() {
		return func() {
			pane := w.OpenPane(name, w.Project)
			time.Sleep(time.Second) // the shell's start, and the last side's end, are not the harness's
			began := time.Now()
			b.check(w.Client.RunLine(pane.ID, line+" '"+prompt+"'"))
			w.Wait("the first turn of "+name, func() bool { return len(turnEnded) > 0 })
			watch.add(name, (<-turnEnded).Sub(began))
			b.check(w.Client.ClosePane(pane.ID))
		}
	}
	sides := []func(){alone("claude", "claude"), alone("codex", "codex --no-daemon"), func() {
		time.Sleep(time.Second)
		watch.time("start", w.Hub.Command("team", "start", w.Project, objective))
		b.must(abandon(w, rig.Team))
	}}
	interleave(1, sides...) // a harness's first launch in a home is slower
	clear(watch.times)
	rounds := b.size(5, 1)
	interleave(rounds, sides...)

	harnesses := "fake harnesses"
	if options.RealHarnesses {
		harnesses = "real Claude Code and Codex"
	}
	b.table("A Claude Team Supervisor and a Codex Lead, %d times, on %s with %s and a scripted model. "+
		"Beside it, each harness starts alone in a waiting shell and runs one command.", rounds, herdrName(w), harnesses)
	if !options.RealHarnesses || w.StandIn != nil {
		b.excuse = "needs herdr, claude and codex on PATH"
	}
	took, slower := watch.median("start"), max(watch.median("claude"), watch.median("codex"))
	limit := slower*13/10 + time.Second
	b.figure("Claude's launch and first turn", ms(watch.median("claude")))
	b.figure("Codex's launch and first turn", ms(watch.median("codex")))
	b.row("team start, beside the slower", ms(took), ms(slower), fmt.Sprintf("%.2f", took.Seconds()/slower.Seconds()),
		"at most 1.3 times, plus 1 s: "+ms(limit), took <= limit)
}
