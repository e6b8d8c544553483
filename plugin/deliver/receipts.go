package deliver

import (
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

// An Arrival is a Pending message for which the receipt has come.
type Arrival struct {
	Memo   json.RawMessage
	SentAt time.Time
	// Dropped says why the message has not arrived after all.
	Dropped string
}

// Collect deals with the receipts for one sender's Pending messages. It calls record for each
// receipt, and forgets the message only once that has succeeded, so a crash loses no
// receipt. It returns a memo for each message that is still on its way: nil for another sender's.
func (r *Router) Collect(t Target, sender string, record func(Arrival) error) ([]json.RawMessage, error) {
	status, whyTyped := r.route(t)
	var pending []json.RawMessage
	for _, attempt := range status.Attempts {
		own := sentBy(attempt, sender)
		age := r.now().Sub(attempt.At).Abs()
		switch {
		case attempt.Receipt == nil && whyTyped != "":
			continue // it may now be typed, and arrives by whichever way is first
		case attempt.Receipt == nil && !own:
			pending = append(pending, nil)
			continue
		case !own && age < abandonedAfter:
			continue
		case attempt.Receipt == nil, attempt.Receipt.Dropped != "" && !status.Since.After(attempt.At) && age < retryDropped:
			pending = append(pending, attempt.Memo)
			continue
		case own:
			if err := record(Arrival{Memo: attempt.Memo, SentAt: attempt.At, Dropped: attempt.Receipt.Dropped}); err != nil {
				return nil, err
			}
		}
		if err := t.Link.Settle(attempt.ID); err != nil {
			return nil, err
		}
	}
	return pending, nil
}

// withdraw takes back what a link that is down still holds of a sender's, now that it has been typed.
func withdraw(t Target, status link.Status, sender string) {
	for _, attempt := range status.Attempts {
		if attempt.Receipt == nil && sentBy(attempt, sender) {
			_ = t.Link.Settle(attempt.ID) // at worst the seat is told twice
		}
	}
}

func sentBy(attempt link.Attempt, sender string) bool {
	return strings.HasPrefix(attempt.ID, sender+"/")
}
