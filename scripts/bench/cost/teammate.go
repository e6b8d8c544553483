package cost

import (
	"slices"
	"strings"

	"maestro/runtime/slp"
	"maestro/scripts/rig/model"
)

// leanMod spares agent teams the two tools that a lean seat defers. Their lead calls Agent at once,
// so their best case is that it keeps the tool, and teammates never have it.
const leanMod = `export const register = (on) => {
	on("tool.offer", { tool: "Agent" }, (_, e) => ({ isOffered: e.agentId === undefined }));
	on("tool.offer", { tool: "Skill" }, () => ({ isOffered: false }));
};`

// OnAgentTeams has Claude Code's own agent teams do the job. If tools are denied, it does without
// those and the bundled skills, and gets leanMod.
func OnAgentTeams(stage Stage, job Job, denied []string) Ledger {
	world := options(denied)
	if len(denied) > 0 {
		const mod = ".claude/skills/lean/"
		world.Files[mod+".claude-plugin/plugin.json"] = `{"name": "lean"}`
		world.Files[mod+"hooks/hooks.json"] = `{"modules": ["./lean.js"]}`
		world.Files[mod+"hooks/lean.js"] = leanMod
	}
	world.NoInstall, world.Env = true, []string{"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1"}
	w := stage(world)
	r := newRun(w, job)
	r.play = r.playTeammate
	r.leadRests = func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.ledger[0].agent.resting
	}
	prompt := w.Write("prompt.txt", job.Objective+" Use an agent team.")
	w.Check(w.Client.RunLine(w.OpenPane("lead", w.Project).ID, `claude "$(cat `+slp.ShellQuote(prompt)+`)"`))

	// A teammate's idle notice wakes the lead, or not, by a race. Agent teams get their best case.
	return slices.DeleteFunc(r.finish(), func(e entry) bool { return e.kind == "idle" })
}

// playTeammate follows Claude's own advice: calls that do not depend on each other share a step.
func (r *run) playTeammate(a *agent, request *model.Request) (move, error) {
	if a.name == "" {
		a.name = "lead"
		r.recognise(a)
	}
	if a.part == nil {
		return r.playTeamLead(a, words(request.Fresh)), nil
	}
	due, isDue := a.due()
	var next move
	switch {
	case isDue && due.kind == "ask":
		next = calls("ask", send("team-lead", a.part.Question))
	case isDue:
		next = calls("work", shell("./make "+a.part.Name))
	case strings.HasPrefix(request.Fresh, "built"):
		next = calls("report", send("team-lead", a.part.Result+" "+a.part.proof()))
	default:
		next = move{kind: "close"}
	}
	next.after = due
	return next, nil
}

func (r *run) playTeamLead(a *agent, fresh string) move {
	if len(r.ledger) == 0 {
		var spawn []model.Call
		for _, part := range r.Parts {
			spawn = append(spawn, call("Agent", "name", part.Name, "description", "Build "+part.Name, "prompt", part.Brief))
		}
		return calls("brief", append(spawn, call("ToolSearch", "query", "select:SendMessage"))...)
	}
	next := move{kind: "close", handles: len(a.checking)}
	if a.resting {
		next.kind = "idle"
	}
	a.checking = nil
	for _, part := range r.Parts {
		switch {
		case strings.Contains(fresh, part.Name+": FAIL"):
			next.kind, next.Calls = "rework", append(next.Calls, send(part.Name, part.Rework))
		case part.Question != "" && strings.Contains(fresh, words(part.Question)):
			next.kind, next.Calls = "answer", append(next.Calls, send(part.Name, part.Answer))
			next.handles++
		case strings.Contains(fresh, words(part.Result)):
			next.kind, next.Calls = "check", append(next.Calls, shell("./check "+part.Name))
			a.checking = append(a.checking, part.Name)
		}
	}
	if !r.told && r.handled+next.handles == len(r.chores()) {
		next.kind, next.Text = "tell", r.Outcome
	}
	return next
}

func calls(kind string, all ...model.Call) move {
	return move{kind: kind, Reply: model.Reply{Calls: all}}
}

// call takes the tool's input as pairs of name and value.
func call(tool string, pairs ...string) model.Call {
	input := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		input[pair[0]] = pair[1]
	}
	return model.Call{Tool: tool, Input: input}
}

func shell(command string) model.Call { return call("Bash", "command", command) }

func send(to, text string) model.Call {
	return call("SendMessage", "to", to, "summary", "about the module", "message", text)
}
