package notify

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"maestro/packs"
	"maestro/runtime/slp"
	"maestro/store/files"
)

const (
	commandLimit = 30 * time.Second
	// The pause before a message's next try doubles, from firstRetry up to lastRetry.
	firstRetry = 2 * time.Second
	lastRetry  = time.Minute
	// giveUpAfter ends the tries of a message that is no longer worth having.
	giveUpAfter = 24 * time.Hour
	// passingFailure is how long a failure may be the network's, and not the command's own.
	passingFailure = time.Hour
	// lastChance is how long a running command may keep the plugin process from ending.
	lastChance = 2 * time.Second
)

// An Outbox runs the notify command once for each new need and each outcome of a Hub's teams.
// It keeps a file of its own, so that it needs neither Herdr nor a store, whose faults it reports.
// Its methods may be called from any goroutine.
type Outbox struct {
	room  slp.Room
	now   func() time.Time
	log   *slog.Logger
	limit time.Duration
	woken chan struct{}

	mutex  sync.Mutex
	saved  outboxFile
	absent absences
	// onDisk is the file's content, as last read or written.
	onDisk string
}

type outboxFile struct {
	// Env is the Environment of the person who last started a team.
	Env []string `json:"env,omitempty"`
	// Posted holds, by team, the ids of the messages that are no longer news.
	Posted map[string][]string `json:"posted,omitempty"`
	Queue  []*posting          `json:"queue,omitempty"`
}

// A posting is a message that the command has yet to take.
type posting struct {
	Message Message   `json:"message"`
	At      time.Time `json:"at"`
	// Pinned is the command as it was at the team's start.
	Pinned string `json:"pinned"`

	failure error
	pause   time.Duration
	due     time.Time
}

// OpenOutbox reads what the last plugin process has left. Without that, standing needs are told again.
func OpenOutbox(room slp.Room, now func() time.Time, log *slog.Logger) *Outbox {
	o := &Outbox{room: room, now: now, log: log, limit: commandLimit, woken: make(chan struct{}, 1), absent: absences{}}
	content, _ := os.ReadFile(room.Outbox())
	if err := json.Unmarshal(content, &o.saved); err != nil {
		o.saved = outboxFile{}
	}
	if o.saved.Posted == nil {
		o.saved.Posted = map[string][]string{}
	}
	o.onDisk = string(content)
	return o
}

// UseEnvironment has the command run with a person's variables from now on.
func (o *Outbox) UseEnvironment(environ []string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.saved.Env = Environment(environ)
	if o.commandLine("") != "" {
		o.save()
	}
}

// Post takes all that a team needs now, and queues what is new of that and of its outcome.
func (o *Outbox) Post(team *slp.Team, needs []slp.Need) {
	var messages []Message
	for _, need := range needs {
		if need.Kind != slp.NeedNotify {
			messages = append(messages, needMessage(team, need))
		}
	}
	if team.Outcome().Finished() {
		messages = append(messages, outcomeMessage(team))
	}
	var standing []string
	for _, message := range messages {
		standing = append(standing, message.ID)
	}

	o.mutex.Lock()
	defer o.mutex.Unlock()
	before := o.saved.Posted[team.ID]
	posted := o.absent.keep(before, standing, o.now())
	var news []Message
	for _, message := range messages {
		if !slices.Contains(posted, message.ID) {
			posted = append(posted, message.ID)
			news = append(news, message)
		}
	}
	if slices.Equal(posted, before) {
		return
	}
	o.saved.Posted[team.ID] = posted

	// Nobody is called for a need that has long been met.
	o.saved.Queue = slices.DeleteFunc(o.saved.Queue, func(p *posting) bool {
		met := team.StopBegun() || !slices.Contains(posted, p.Message.ID)
		return p.Message.TeamID == team.ID && p.Message.Event == EventNeed && met
	})
	if o.commandLine(team.Config.Notify) == "" {
		return
	}
	for _, message := range news {
		o.saved.Queue = append(o.saved.Queue, &posting{Message: message, At: o.now(), Pinned: team.Config.Notify})
	}
	o.save()
	select {
	case o.woken <- struct{}{}:
	default:
	}
}

// Failure returns why a message of the team has not been taken. An empty team stands for any.
func (o *Outbox) Failure(team string) *slp.Error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, p := range o.saved.Queue {
		if p.failure != nil && (team == "" || team == p.Message.TeamID) {
			return slp.Errorf(slp.InvalidConfig, "the notify command %v; it is tried again, with the line that config.yaml has then", p.failure).
				Hintf("${EDITOR:-vi} %s", slp.ShellQuote(o.room.Config()))
		}
	}
	return nil
}

// Sending reports whether a message of the team has yet to have its first try, or may soon get through after all.
func (o *Outbox) Sending(team string) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return slices.ContainsFunc(o.saved.Queue, func(p *posting) bool {
		return p.Message.TeamID == team && (p.failure == nil || o.now().Sub(p.At) < passingFailure)
	})
}

// Run sends the messages, one at a time, until ctx ends.
func (o *Outbox) Run(ctx context.Context) {
	// A command that is cut short runs again after the restart, so it gets a moment to finish.
	commandCtx, cancel := context.WithCancel(context.Background())
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, cancel) })

	for ctx.Err() == nil {
		var retry <-chan time.Time
		next, due := o.next()
		if next != nil && !due.After(o.now()) {
			o.send(commandCtx, next)
			continue
		}
		if next != nil {
			retry = time.After(due.Sub(o.now()))
		}
		select {
		case <-ctx.Done():
		case <-o.woken:
		case <-retry:
		}
	}
}

// next returns the posting that is due first, if there is any.
func (o *Outbox) next() (*posting, time.Time) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.saved.Queue) == 0 {
		return nil, time.Time{}
	}
	first := slices.MinFunc(o.saved.Queue, func(a, b *posting) int { return a.due.Compare(b.due) })
	return first, first.due
}

func (o *Outbox) send(ctx context.Context, p *posting) {
	o.mutex.Lock()
	env := o.saved.Env
	o.mutex.Unlock()
	err := command{line: o.commandLine(p.Pinned), dir: string(o.room), env: env, limit: o.limit}.run(ctx, p.Message)

	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err != nil && p.failure == nil {
		o.log.Warn("the notify command failed", "message", p.Message.ID, "error", err)
	}
	p.failure = err
	p.pause = min(max(2*p.pause, firstRetry), lastRetry)
	p.due = o.now().Add(p.pause)
	if err == nil || o.now().Sub(p.At) > giveUpAfter {
		o.saved.Queue = slices.DeleteFunc(o.saved.Queue, func(queued *posting) bool { return queued == p })
		o.save()
	}
}

// commandLine reads the command anew, so that a wrong one can be mended under a running team.
func (o *Outbox) commandLine(pinned string) string {
	config, err := packs.LoadConfig(o.room.Config())
	if err != nil {
		return pinned
	}
	return config.Notify
}

// save may fail, as on a full disk. The messages still go out, and a restart may repeat them.
func (o *Outbox) save() {
	content, err := json.Marshal(o.saved)
	if err == nil && string(content) != o.onDisk {
		err = files.Write(o.room.Outbox(), content, 0o600)
	}
	if err != nil {
		o.log.Warn("cannot save the notifications", "error", err)
		return
	}
	o.onDisk = string(content)
}
