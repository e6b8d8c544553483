package rig

import (
	"cmp"
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"time"

	"maestro/profiles"
	reader "maestro/profiles/harness"
	"maestro/scripts/rig/harness"
	"maestro/scripts/rig/model"
)

// A Pane is a terminal in Herdr, as a person sees and uses it.
type Pane struct {
	ID string
	w  *World
}

// Pane returns the pane with the id.
func (w *World) Pane(id string) Pane { return Pane{id, w} }

// OpenPane opens a person's shell in a workspace of its own.
func (w *World) OpenPane(label, dir string) Pane {
	w.t.Helper()
	pane, err := w.Client.CreateWorkspace(label, dir, nil)
	w.Check(err)
	return w.Pane(pane.ID)
}

// Screen returns the text that the pane shows, or "" if it has gone.
func (p Pane) Screen() string {
	text, _ := p.w.Client.Screen(p.ID, false)
	return text
}

// Status returns Herdr's word for the pane's agent, with idle for done, or "" if it has none.
func (p Pane) Status() string {
	agent, _ := p.w.Client.Agent(p.ID)
	return strings.Replace(agent.Status, "done", "idle", 1)
}

// Type sends bytes as keys, such as "!", "half a line", "\r" for Enter or "\x1b" for Esc.
func (p Pane) Type(keys string) {
	p.w.t.Helper()
	p.w.Check(p.w.Client.Call("pane.send_text", map[string]string{"pane_id": p.ID, "text": keys}, nil))
}

// Submit pastes a line into the pane's agent and presses Enter, whatever it shows. It returns
// before the line has arrived.
func (p Pane) Submit(line string) {
	p.w.t.Helper()
	p.w.Wait("an agent that takes prompts in "+p.ID, func() bool { return p.w.Client.Prompt(p.ID, line) == nil })
}

// WaitScreen waits until the pane shows the text.
func (p Pane) WaitScreen(text string) {
	p.w.t.Helper()
	p.w.Wait(p.ID+" to show "+text, func() bool { return strings.Contains(p.Screen(), text) })
}

// WaitStatus waits until Status is idle, working, blocked, unknown or "".
func (p Pane) WaitStatus(status string) {
	p.w.t.Helper()
	p.w.Wait(p.ID+" to be "+status, func() bool { return p.Status() == status })
}

// Trust waits for either harness's trust dialog, and answers yes.
func (p Pane) Trust() {
	p.w.t.Helper()
	const question = "Trust this folder?"
	p.WaitScreen(question)
	if strings.Contains(p.Screen(), "No, exit") {
		// Real Claude takes back a choice that is made too soon after the dialog has opened.
		no := func() bool { return !strings.Contains(p.Screen(), "❯ Yes") }
		p.press("\x1b[B", func() bool { return !no() && (!p.w.RealHarnesses || !within(time.Second, no)) })
	}
	p.press("\r", func() bool { return !strings.Contains(p.Screen(), question) })
}

// press repeats a key until it has had its effect, since a fresh dialog ignores keys.
func (p Pane) press(key string, done func() bool) {
	p.w.t.Helper()
	p.w.Wait(p.ID+" to take a key", func() bool {
		p.Type(key)
		return within(2*time.Second, done)
	})
}

// An Agent is one launch of a harness in a pane. As a Caller it has that launch's environment.
type Agent struct {
	Caller
	Pane
	Launch     harness.Launch
	Team, Name string
	AgentName  string // Herdr's name for a seat
	w          *World
}

// Seat waits until a seat of the world's own team is ready, and returns its present launch.
func (w *World) Seat(name string) Agent {
	w.t.Helper()
	return w.SeatOf(Team, name)
}

// SeatOf is Seat for any team.
func (w *World) SeatOf(team, name string) Agent {
	w.t.Helper()
	var role Role
	var instance string
	w.Wait(name+" of "+team+" to be ready", func() bool {
		status := w.Status(team)
		role, instance = status.Seat(name), ""
		for _, e := range w.Model.Log() {
			if e.Team == team && e.Seat == name && e.Generation == status.Generation {
				instance = e.Instance
			}
		}
		// A restored launch may not have asked the model anything. It has the last one's channel.
		known, _ := w.launch(func(l harness.Launch) bool { return l.Getenv("MAESTRO_INSTANCE") == instance })
		l, ok := w.launch(func(l harness.Launch) bool { return l.Getenv("MAESTRO_CHANNEL") == known.Getenv("MAESTRO_CHANNEL") })
		instance = l.Getenv("MAESTRO_INSTANCE")
		return role.State == "ready" && instance != "" && ok && w.runsIn(role.PaneID, l)
	})
	l, _ := w.launch(func(l harness.Launch) bool { return l.Getenv("MAESTRO_INSTANCE") == instance })
	return Agent{Caller{w: w, Dir: l.Dir, Env: l.Env}, w.Pane(role.PaneID), l, team, name, role.AgentName, w}
}

// runsIn tells a seat's launch from an earlier one: it began in that pane, or was moved there.
func (w *World) runsIn(pane string, l harness.Launch) bool {
	latest, _ := w.launch(func(other harness.Launch) bool { return other.Getenv("HERDR_PANE_ID") == pane })
	foreground, _ := w.Client.Foreground(pane)
	return latest.PID == l.PID || slices.Contains(foreground, l.PID)
}

// launch returns the latest launch that matches.
func (w *World) launch(matches func(harness.Launch) bool) (harness.Launch, bool) {
	for _, l := range slices.Backward(w.Launches()) {
		if matches(l) {
			return l, true
		}
	}
	return harness.Launch{}, false
}

// HubAgent starts claude or codex by hand in the Hub room, and waits for its first turn to end.
// Flags are shell words. Codex gets --no-daemon if there are none, which spares a copy of 400 MB.
func (w *World) HubAgent(harness string, flags ...string) Agent {
	w.t.Helper()
	w.Check(os.MkdirAll(w.Room, 0o700))
	return w.StartAgent(w.OpenPane("hub", w.Room), harness, flags...)
}

// BareHubAgent is HubAgent with no first prompt. It waits for the screen to show the text.
func (w *World) BareHubAgent(command, text string) Agent {
	w.t.Helper()
	pane := w.OpenPane("hub", w.Room)
	w.Check(w.Client.RunLine(pane.ID, command))
	pane.WaitScreen(text)
	l, _ := w.launch(func(l harness.Launch) bool { return l.Getenv("HERDR_PANE_ID") == pane.ID })
	return Agent{Caller: Caller{w: w, Dir: l.Dir, Env: l.Env}, Pane: pane, Launch: l, Name: model.Hub, w: w}
}

// StartAgent is HubAgent in any shell's pane. The model knows all such agents as model.Hub.
func (w *World) StartAgent(pane Pane, name string, flags ...string) Agent {
	w.t.Helper()
	return w.StartAgentDoing(pane, nil, name, flags...)
}

// StartAgentDoing is StartAgent with a first prompt that the model answers with these replies.
func (w *World) StartAgentDoing(pane Pane, replies []model.Reply, name string, flags ...string) Agent {
	w.t.Helper()
	if name == "codex" && flags == nil {
		flags = []string{"--no-daemon"}
	}
	// An earlier fake turns bracketed paste off before it clears its screen.
	w.Wait("the shell to have the screen", func() bool { return w.RealHarnesses || !strings.Contains(pane.Screen(), "───") })
	hello := w.order(replies)
	w.Check(w.Client.RunLine(pane.ID, name+" "+strings.Join(flags, " ")+" '"+hello+"'"))
	pane.WaitScreen(obeyed(hello))
	w.Wait("Herdr to see "+name, func() bool { return cmp.Or(pane.Status(), "working") != "working" })
	l, _ := w.launch(func(l harness.Launch) bool { return slices.Contains(l.Args, hello) })
	return Agent{Caller: Caller{w: w, Dir: l.Dir, Env: l.Env}, Pane: pane, Launch: l, Name: model.Hub, w: w}
}

// Prompts returns what has reached this seat's model in all its launches: notices and talk,
// without first prompts and orders.
func (a Agent) Prompts() []string {
	return slices.DeleteFunc(a.w.Model.Prompts(a.Team, a.Name), func(prompt string) bool {
		_, order := a.w.orders.Load(prompt)
		return order
	})
}

// WaitPrompt waits for a prompt that holds the text, and returns it.
func (a Agent) WaitPrompt(text string) (found string) {
	a.w.t.Helper()
	a.w.Wait(a.Name+" to be sent "+text, func() bool {
		return slices.ContainsFunc(a.Prompts(), func(prompt string) bool {
			found = prompt
			return strings.Contains(prompt, text)
		})
	})
	return found
}

// MakeAsk has a launch that has not yet asked the model anything, as one that was restored with no work, do so.
func (a Agent) MakeAsk() {
	a.w.t.Helper()
	asked := func() bool { return a.Last().Instance == a.Launch.Getenv("MAESTRO_INSTANCE") }
	if !asked() {
		a.Order()
		a.w.Wait(a.Name+" to ask the model", asked)
	}
}

// Last returns the latest request of this seat's model.
func (a Agent) Last() *model.Exchange {
	log := a.w.Model.Of(a.Team, a.Name)
	return &log[len(log)-1]
}

// Reading returns what Maestro's screen reader makes of the agent's pane.
func (a Agent) Reading() reader.Reading {
	screen, _ := a.w.Client.Screen(a.ID, true)
	reading, _ := profiles.ReadScreen(a.Launch.Harness, screen)
	return reading
}

// Box reads the agent's input box.
func (a Agent) Box() reader.Box { return a.Reading().Box }

// Rest waits until the agent has ended its turn, and shows an empty box. The model's last words
// must have been drawn, since Herdr may say idle all through a short turn.
func (a Agent) Rest() {
	a.w.t.Helper()
	a.w.Wait(a.Name+" to end its turn", func() bool {
		last := a.Last().Reply
		if last == nil || last.Command != "" {
			return false
		}
		if strings.Contains(a.Screen(), last.Text) {
			a.w.drawn.Store(last, true)
		}
		_, drawn := a.w.drawn.Load(last)
		return drawn && a.looksIdle()
	})
}

func (a Agent) looksIdle() bool {
	if a.unread() {
		return a.Team == "" || a.w.Status(a.Team).Seat(a.Name).Activity == "idle"
	}
	return !a.showsWork() && a.Status() == "idle" && a.Box() == reader.BoxEmpty
}

// unread reports whether Maestro has no reader for the agent's screen.
func (a Agent) unread() bool { return reader.NeedsLink(profiles.Named(a.Launch.Harness)) }

// showsWork has Herdr judge the screen as it is now, which Status follows a moment later.
func (p Pane) showsWork() bool {
	var now struct{ Explain struct{ State string } }
	_ = p.w.Client.Call("agent.explain", map[string]string{"target": p.ID}, &now)
	return now.Explain.State == "working"
}

// Clear begins a new conversation once the agent rests, and waits until the old one has gone.
func (a Agent) Clear() {
	a.w.t.Helper()
	a.Rest()
	words := a.Last().Reply.Text
	a.WaitScreen(words)
	a.Submit(cmp.Or(map[string]string{"pi": "/new", "opencode": "/new"}[a.Launch.Harness], "/clear"))
	if a.Launch.Harness == "opencode" { // its menu of commands hides the words too
		a.WaitScreen("Ask anything")
	}
	a.w.Wait(a.Name+" to be cleared", func() bool {
		return !strings.Contains(a.Screen(), words) && (a.unread() || a.Box() == reader.BoxEmpty)
	})
}

// Order types a prompt that the model answers with these replies, ahead of any script. It
// does not wait for them: Order(model.Ask()) leaves the agent in an approval dialog.
func (a Agent) Order(replies ...model.Reply) {
	a.w.t.Helper()
	a.Submit(a.w.order(replies))
}

// Do has the harness itself run a command, under its sandbox and permissions, and returns the
// result once the model has it.
func (a Agent) Do(command string) (result model.Step) {
	a.w.t.Helper()
	prompt := a.w.order([]model.Reply{model.Run(command)})
	a.Submit(prompt)
	a.w.Wait(a.Name+" to run "+command, func() bool {
		return slices.ContainsFunc(a.w.Model.Log(), func(e model.Exchange) bool {
			order, ran := a.w.orderIn(&e.Request)
			if order == prompt && len(ran) > 0 {
				result = ran[0]
			}
			return result.Command != ""
		})
	})
	return result
}

func (w *World) order(replies []model.Reply) (prompt string) {
	prompt = "order " + rand.Text()[:8]
	w.orders.Store(prompt, replies)
	return prompt
}

func obeyed(prompt string) string { return "Obeyed " + prompt }

// Counted makes a call of another of Claude's tools a move of an order, which counts only commands.
func Counted(call model.Call) model.Reply {
	command := model.Call{Tool: "Bash", Input: map[string]any{"command": "sleep 0"}}
	return model.Reply{Calls: []model.Call{call, command}}
}

// orderIn returns the latest order of the running turn, and the commands that ran after it.
func (w *World) orderIn(r *model.Request) (prompt string, ran []model.Step) {
	for _, step := range r.Turn() {
		if _, ok := w.orders.Load(step.Prompt); ok {
			prompt, ran = step.Prompt, nil
		} else if step.Command != "" {
			ran = append(ran, step)
		}
	}
	return prompt, ran
}

func (w *World) obeying(script model.Script) model.Script {
	return func(r *model.Request) model.Reply {
		prompt, ran := w.orderIn(r)
		stored, _ := w.orders.Load(prompt)
		replies, _ := stored.([]model.Reply)
		latest := prompt != "" && prompt == r.Prompt()
		switch {
		// A failed or refused move ends no turn in the history, so a later prompt overrules it.
		case len(ran) < len(replies) && (latest || len(ran) > 0):
			return replies[len(ran)]
		case latest:
			return model.Say(obeyed(prompt))
		}
		return script(r)
	}
}
