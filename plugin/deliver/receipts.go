package deliver

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"maestro/runtime/link"
)

const (
	// retryDropped is the pause before a text that a harness has refused is sent again, unless
	// the seat's state changes first.
	retryDropped = 5 * time.Second
	// abandonedAfter is how long a receipt waits for a sender that may have gone.
	abandonedAfter = time.Hour
)

// An Arrival is a Pending message for which the receipt has come, or will not come.
type Arrival struct {
	Memo   json.RawMessage
	SentAt time.Time
	// Dropped says why the message may not have arrived after all.
	Dropped string
}

// Collect deals with the receipts for one sender's Pending messages. It calls record for each
// receipt, and forgets the message only once that has succeeded, so a crash loses no
// receipt. It returns a memo for each message that is still on its way: nil for another sender's.
func (r *Router) Collect(t Target, sender string, record func(Arrival) error) ([]json.RawMessage, error) {
	route := r.route(t)
	settle := func(attempt link.Attempt, dropped string) error {
		if err := record(Arrival{Memo: attempt.Memo, SentAt: attempt.At, Dropped: dropped}); err != nil {
			return err
		}
		return t.Link.Settle(attempt.ID)
	}
	var pending []json.RawMessage
	for _, attempt := range route.status.Attempts {
		var err error
		switch r.stageOf(attempt, sender, route) {
		case onItsWay:
			pending = append(pending, attempt.Memo)
		case anothersOnItsWay:
			pending = append(pending, nil)
		case answered:
			err = settle(attempt, attempt.Receipt.Dropped)
		case stranded:
			err = settle(attempt, route.whyTyped)
		case abandoned:
			err = t.Link.Settle(attempt.ID)
		case leftAlone:
		}
		if err != nil {
			return nil, err
		}
	}
	return pending, nil
}

// A stage is how far an attempt has come, as one sender sees it.
type stage int

const (
	onItsWay stage = iota
	anothersOnItsWay
	// answered has its receipt, which says that it has arrived or been dropped.
	answered
	// stranded is an urgent message in a link that is down. Nothing sends it again.
	stranded
	// abandoned has a receipt that its own sender has not come for.
	abandoned
	leftAlone
)

func (r *Router) stageOf(attempt link.Attempt, sender string, route route) stage {
	own := sentBy(attempt, sender)
	if attempt.Receipt == nil {
		switch {
		case !route.linked() && own && isUrgent(attempt):
			return stranded
		case !route.linked():
			return leftAlone // it may now be typed, and arrives by whichever way is first
		case own:
			return onItsWay
		}
		return anothersOnItsWay
	}

	age := r.now().Sub(attempt.At).Abs()
	stateChanged := route.status.Since.After(attempt.At)
	tooSoonToRetry := attempt.Receipt.Dropped != "" && !stateChanged && age < retryDropped
	switch {
	case !own && age < abandonedAfter:
		return leftAlone
	case !own:
		return abandoned
	case tooSoonToRetry:
		return onItsWay
	}
	return answered
}

// withdraw takes back what a link that is down still holds of a sender's, now that it has been typed.
func withdraw(t Target, status link.Status, sender string) {
	for _, attempt := range status.Attempts {
		if attempt.Receipt == nil && sentBy(attempt, sender) && !isUrgent(attempt) {
			_ = t.Link.Settle(attempt.ID) // at worst the seat is told twice
		}
	}
}

// An attempt's id begins with its sender, and ends in urgentMark if its message is urgent.
const urgentMark = "-urgent"

func newAttempt(m Message) string {
	id := m.Sender + "/" + rand.Text()
	if m.Urgent {
		id += urgentMark
	}
	return id
}

func isUrgent(attempt link.Attempt) bool { return strings.HasSuffix(attempt.ID, urgentMark) }

func sentBy(attempt link.Attempt, sender string) bool {
	return strings.HasPrefix(attempt.ID, sender+"/")
}
