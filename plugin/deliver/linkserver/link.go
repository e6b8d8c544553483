package linkserver

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"maestro/runtime/link"
)

// ErrNoApproval is returned for an answer to an approval that no longer waits.
var ErrNoApproval = errors.New("the request has been answered or withdrawn")

// ErrRefuseOnly is returned for allowing what only the seat's pane can allow.
var ErrRefuseOnly = errors.New("this harness lets a request be allowed only in its pane")

// errReplaced refuses a stream that is not, or not yet, the link's.
var errReplaced = errors.New("this stream is not the link's current one")

// A Link is the plugin process's end of one harness's link.
type Link struct {
	server *Server
	file   string
	config Config
	halted atomic.Bool

	mutex sync.Mutex
	saved saved
	step  step
	// unsaved is why a batch could not be saved, until any save succeeds.
	unsaved error
	// interruptDue stands for an interrupt that could not be saved.
	interruptDue bool
	// polls counts the polls that are open, and polledAt is when the last one ended.
	polls    int
	polledAt time.Time
	// changed is closed, and replaced, at every change.
	changed chan struct{}
}

// saved is all of a link that outlives the plugin process.
type saved struct {
	Key    string      `json:"key"`
	Status link.Status `json:"status"`
	Stream string      `json:"stream"`
	// Events counts the stream's events so far.
	Events int `json:"events"`
	// Memory is the decoder's.
	Memory json.RawMessage `json:"memory,omitempty"`
	// Orders are those that the stream is not yet known to have fetched.
	Orders    []link.Order `json:"orders"`
	LastOrder int          `json:"lastOrder"`
	// Answers wait for the hooks that asked.
	Answers []link.Answer `json:"answers"`
}

// load reads a link's file. Of an earlier launch's, only the tokens carry over, and the attempts
// whose senders have yet to learn what came of them.
func (s *Server) load(file, key string, config Config) *Link {
	l := &Link{server: s, file: file, config: config, polledAt: s.now(), changed: make(chan struct{})}
	data, _ := os.ReadFile(file)
	if json.Unmarshal(data, &l.saved) != nil || l.saved.Key != key {
		l.saved = saved{Key: key, Status: link.Status{Tokens: l.saved.Status.Tokens, Attempts: l.saved.Status.Attempts}}
		l.saved.Status.DropAttempts("it was launched again")
	}
	return l
}

// update makes one change and saves it. If either fails, the link is as it was.
func (l *Link) update(change func(next *saved) error) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	next := l.saved
	next.Status = next.Status.Clone()
	next.Orders = slices.Clone(next.Orders)
	next.Answers = slices.Clone(next.Answers)
	if err := change(&next); err != nil {
		return err
	}
	next.Answers = slices.DeleteFunc(next.Answers, func(a link.Answer) bool { return !next.Status.Asks(a.Approval) })
	next.Orders = slices.DeleteFunc(next.Orders, func(o link.Order) bool {
		if o.Send == nil {
			return false
		}
		attempt := next.Status.Attempt(o.Send.Attempt)
		return attempt == nil || attempt.Receipt != nil
	})
	if err := save(l.file, next); err != nil {
		return err
	}
	l.saved = next
	l.unsaved = nil // a hook may have given up, so no batch need follow
	l.announce()
	return nil
}

func (l *Link) announce() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// save does not sync: the file has to outlive a process, and no link outlives the machine.
// Nor does it make the folder, which a stop may have just removed.
func save(file string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}

// Status returns what the harness has reported.
func (l *Link) Status() link.Status {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.saved.Status.Clone()
}

// Unsaved returns why the harness's latest events could not be saved, or nil. The status is out
// of date until they are.
func (l *Link) Unsaved() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.unsaved
}

// Silent reports whether the harness has stopped fetching its orders.
func (l *Link) Silent() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.silent()
}

func (l *Link) silent() bool {
	return l.polls == 0 && l.server.now().Sub(l.polledAt) >= link.SilentAfter
}

// Send orders a text to be sent, unless its attempt is already known. The attempt stays in the
// status, with the memo and in time a receipt, until it is settled.
func (l *Link) Send(send link.Send, memo json.RawMessage) error {
	return l.update(func(next *saved) error {
		if next.Status.Attempt(send.Attempt) == nil {
			next.Status.Attempts = append(next.Status.Attempts, link.Attempt{ID: send.Attempt, At: l.server.now(), Memo: memo})
			next.order(link.Order{Send: &send})
		}
		return nil
	})
}

// AwaitFetch waits until the harness is known to have an attempt's order.
func (l *Link) AwaitFetch(ctx context.Context, attempt string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	fetched := func() bool {
		return !slices.ContainsFunc(l.saved.Orders, func(o link.Order) bool { return o.Send != nil && o.Send.Attempt == attempt })
	}
	l.waitUntil(ctx, fetched)
	if !fetched() {
		return errors.New("its link does not answer")
	}
	return nil
}

// Settle forgets an attempt, and withdraws its text if the harness has not yet fetched it.
func (l *Link) Settle(attempt string) error {
	return l.update(func(next *saved) error {
		next.Status.Attempts = slices.DeleteFunc(next.Status.Attempts, func(a link.Attempt) bool { return a.ID == attempt })
		return nil
	})
}

// Interrupt orders the running turn to end. The order goes out even if it cannot be saved, and
// the error then says only that it may be lost.
func (l *Link) Interrupt() error {
	err := l.update(func(next *saved) error {
		next.order(link.Order{Interrupt: true})
		return nil
	})
	if err != nil {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.interruptDue = true
		l.announce()
	}
	return err
}

// Approve allows or refuses an open approval. Only the first answer counts.
func (l *Link) Approve(answer link.Answer) error {
	return l.update(func(next *saved) error {
		if !next.Status.Asks(answer.Approval) || next.answer(answer.Approval) != nil {
			return ErrNoApproval
		}
		refuseOnly := func(a link.Approval) bool { return a.ID == answer.Approval && a.RefuseOnly }
		if answer.Allow && slices.ContainsFunc(next.Status.Approvals, refuseOnly) {
			return ErrRefuseOnly
		}
		next.Answers = append(next.Answers, answer)
		next.order(link.Order{Answer: &answer})
		return nil
	})
}

func (s *saved) order(o link.Order) {
	s.LastOrder++
	o.Number = s.LastOrder
	s.Orders = append(s.Orders, o)
}

func (s *saved) answer(approval string) *link.Answer {
	for _, answer := range s.Answers {
		if answer.Approval == approval {
			return &answer
		}
	}
	return nil
}
