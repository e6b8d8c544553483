package cost

import (
	"fmt"
	"regexp"
	"strings"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

// A Cast is the text of each seat's profile, such as "harness: codex".
type Cast struct{ Supervisor, Lead, Peer string }

// All casts every seat alike.
func All(profile string) Cast { return Cast{profile, profile, profile} }

// OnMaestro has a Maestro team do the job. The human is at a shell.
func OnMaestro(stage Stage, job Job, cast Cast) Ledger {
	w := stage(options(nil))
	w.WriteProfile("team-supervisor", cast.Supervisor)
	w.WriteProfile("lead", cast.Lead)
	w.WriteProfile("peer", cast.Peer)
	r := newRun(w, job)
	r.play = r.playSeat
	r.leadRests = func() bool {
		status, _ := rig.ParseData(w.Hub.Run("status", "--json").Stdout)
		return len(status.Teams) > 0 && w.Pane(status.Teams[0].Seat("lead").PaneID).Status() == "idle"
	}
	card := w.Start(job.Objective).Work.ID
	ledger := r.finish()
	state := w.Hub.JSON("status", rig.Team+":"+card).Work.State
	if state != "DONE" {
		w.Fatalf("%s\nthe team card is %s", ledger.Listing(), state)
	}
	return ledger
}

// What a seat is told to do: a challenge, a notice, or a next: line.
var instruction = regexp.MustCompile(`(?m)ready challenge (\w{4,})$|^next: (.*)|^\[from [\w-]+\]\[(w\d+) ([A-Z]+)\].*; read: maestro status w\d+`)

// playSeat has no list of steps. It obeys the newest instruction, and joins commands or passes a
// flag only where that instruction or its role text says to.
func (r *run) playSeat(a *agent, request *model.Request) (move, error) {
	s := seat{run: r, agent: a, role: request.Instructions, fresh: request.Fresh}
	switch {
	case s.isTold("You are the Lead of"):
		a.name = "lead"
	case s.isTold("You are the Team Supervisor of"):
		a.name = "supervisor"
	default:
		a.name = "peer"
		r.recognise(a)
	}
	if strings.Contains(s.fresh, "\nerror: ") || strings.HasPrefix(s.fresh, "error: ") {
		return move{}, fmt.Errorf("was refused")
	}
	for _, m := range instruction.FindAllStringSubmatch(s.fresh, -1) {
		a.hint = s.understand(m[1], m[2], m[3], m[4])
	}
	next, err := s.obey()
	next.Reply = s.step(next.commands, request.Harness)
	return next, err
}

// A seat is an agent at one request.
type seat struct {
	*run
	*agent
	role, fresh string
}

func (s seat) isTold(text string) bool { return strings.Contains(s.role, text) }

// understand turns an instruction into the form of a next: line, by the rules of the role text.
func (s seat) understand(challenge, next, item, word string) string {
	switch {
	case challenge != "":
		return "maestro status --ready " + challenge
	case next != "":
		return next
	case word == "OPEN" || word == "REWORK":
		return "maestro work take " + item
	case word == "RETURNED" && s.isTold("maestro status <id> && <your check>"):
		return "maestro status " + item + " && <your check>"
	}
	return "maestro status " + item
}

// find returns what the pattern's group matches in the hint, or "".
func (s seat) find(pattern string) string {
	m := regexp.MustCompile(pattern).FindStringSubmatch(s.hint)
	if m == nil {
		return ""
	}
	return m[1]
}

func (s seat) obey() (move, error) {
	ready := s.find(`^(maestro status --ready \w+)`)
	read := s.find(`^maestro status (w\d+)`)
	take := s.find(`^maestro work take (w\d+)`)
	review := s.find(`maestro work accept (w\d+)`)
	asked := s.find(`maestro work note (w\d+) "<answer>"`)
	held := s.find(`maestro work return (w\d+)`)
	switch {
	case ready != "":
		return command("ready", ready), nil
	case read != "" && strings.Contains(s.hint, "&& <your check>"):
		return s.check(read).joinedTo("maestro status " + read), nil
	case read != "":
		return command("read", "maestro status "+read), nil
	case take != "" && strings.Contains(s.hint, "&& <your first command>"):
		next, err := s.work(take)
		return next.joinedTo("maestro work take " + take), err
	case take != "":
		return command("take", "maestro work take "+take), nil
	case review != "":
		return s.review(review, held)
	case asked != "":
		return s.answer(asked)
	case held != "":
		return s.work(held)
	case strings.Contains(s.hint, "end your turn"):
		return move{kind: "close"}, nil
	}
	return move{}, fmt.Errorf("cannot follow %q", s.hint)
}

func (s seat) work(item string) (move, error) {
	if s.name == "lead" {
		return s.lead(item)
	}
	if s.part == nil {
		return move{}, fmt.Errorf("is to work on %s, and has not read its brief", item)
	}
	due, isDue := s.due()
	next := command("work", "./make "+s.part.Name)
	switch {
	case !isDue:
		next = command("report", withText("maestro work return "+item, s.part.Result, `--proof "`+s.part.proof()+`"`))
	case due.kind == "ask":
		next = command("ask", withText("maestro work note "+item, s.part.Question, "--blocked"))
	}
	next.after = due
	return next, nil
}

// lead hands out the parts at first, and returns the whole at last.
func (s seat) lead(card string) (move, error) {
	handOut := chore{kind: "hand out"}
	if s.done[handOut] {
		return s.returnCard(card), nil
	}
	if !s.hasRead(s.Objective) {
		return move{}, fmt.Errorf("is to work on %s, and has not read the objective", card)
	}
	s.done[handOut] = true
	var adds []string
	for i, part := range s.Parts {
		flags := "--to " + part.Name
		if i == len(s.Parts)-1 && s.isTold("--end-turn") {
			flags += " --end-turn"
		}
		adds = append(adds, withText("maestro work add", part.Brief, flags))
	}
	return command("brief", adds...), nil
}

func (s seat) returnCard(card string) move {
	return command("report", withText("maestro work return "+card, s.Outcome, `--proof "./check passed for each"`))
}

// partOf returns the part that the Lead has handed out as the item. The team card has none.
func (s seat) partOf(item string) *Part {
	for i, part := range s.Parts {
		if s.hasRead(item + " OPEN for peer-" + part.Name) {
			return &s.Parts[i]
		}
	}
	return nil
}

func (s seat) check(item string) move {
	s.checking = []string{item}
	part := s.partOf(item)
	if part == nil || strings.Contains(s.hint, "the whole") {
		return command("check", s.checkAll())
	}
	return command("check", "./check "+part.Name)
}

// review checks a result, and judges it only in the next request, when it has seen the check.
func (s seat) review(item, card string) (move, error) {
	part, result := s.partOf(item), s.Outcome
	if part != nil {
		result = part.Result
	}
	if !s.hasRead(result) {
		return move{}, fmt.Errorf("is to review %s, and has not read its result", item)
	}
	if s.checking == nil {
		return s.check(item), nil
	}
	s.checking = nil
	accept := "maestro work accept " + item
	endTurn := s.find(accept + `(?: --reason "[^"]*")?( --end-turn)`)
	var next move
	switch {
	case part == nil:
		return command("tell", withText(accept+" --reason", s.Outcome, endTurn)), nil
	case strings.Contains(s.fresh, part.Name+": FAIL"):
		next = command("rework", withText("maestro work note "+item, part.Rework, "--rework"+s.find(`--rework( --end-turn)`)))
	case strings.Contains(s.hint, accept+" && maestro work return"):
		next = s.returnCard(card).joinedTo(accept)
	default:
		next = command("accept", accept+endTurn)
	}
	next.handles = 1
	return next, nil
}

func (s seat) answer(item string) (move, error) {
	part := s.partOf(item)
	if part == nil || !s.hasRead(part.Question) {
		return move{}, fmt.Errorf("is to answer on %s, and has not read the question", item)
	}
	next := command("answer", withText("maestro work note "+item, part.Answer, s.find(`"<answer>"( --end-turn)`)))
	next.handles = 1
	return next, nil
}

func command(kind string, commands ...string) move { return move{kind: kind, commands: commands} }

func (m move) joinedTo(first string) move {
	m.commands = append([]string{first}, m.commands...)
	return m
}

// withText passes a text as the role texts say: in quotes, or on standard input if it needs that.
func withText(command, text, flags string) string {
	flags = strings.TrimSpace(flags)
	if strings.ContainsAny(text, "\"$`\n") {
		return fmt.Sprintf("%s - %s <<'EOF'\n%s\nEOF", command, flags, text)
	}
	return strings.TrimSpace(fmt.Sprintf(`%s "%s" %s`, command, text, flags))
}

// step sends commands together. Only the scripted wire of Claude has several calls in a step.
func (s seat) step(commands []string, harness string) model.Reply {
	line := strings.Join(commands, " && ")
	if harness != "claude" || !strings.Contains(line, "\nEOF") || !s.isTold("each long text in a call of its own") {
		return model.Run(strings.ReplaceAll(line, "\nEOF && ", "\nEOF\n")) // a here-document ends its line
	}
	var reply model.Reply
	for _, command := range commands {
		reply.Calls = append(reply.Calls, shell(command))
	}
	return reply
}
