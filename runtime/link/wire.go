package link

import "time"

// The protocol is HTTP on one Unix socket of the plugin process. Each request is a POST of one
// JSON object, and so is its reply.
//
// A 400 or 413 means that the request can never succeed. After any other failure the client
// waits for RetryPause and sends the same request again, since the plugin process may be
// restarting. Every request is safe to repeat.
const (
	// PathEvents takes a Batch, and replies with an empty object.
	PathEvents = "/events"
	// PathOrders takes a Poll, and replies with Orders as soon as there are any, or with none
	// after PollTime. The client polls again at once: that is its sign of life.
	PathOrders = "/orders"
	// PathAnswer takes a Question, and replies with a Verdict, which is empty after PollTime.
	PathAnswer = "/answer"
	// PathStep takes a Sender, and replies with a Step. A harness that can end a turn asks before
	// each model request, once: if that fails, it makes the request.
	PathStep = "/step"
)

const (
	// PollTime stays below the 30 s for which some harnesses let a script wait.
	PollTime = 25 * time.Second
	// SilentAfter is how long a link may go without a poll before it counts as down.
	SilentAfter = 5 * time.Second
	// RetryPause is the wait after a request that failed.
	RetryPause = 250 * time.Millisecond
	// MaxBody bounds a request, in bytes.
	MaxBody = 2 << 20
)

// AddressFile holds an Address, in the folder of a launch.
const AddressFile = "link.json"

// An Address is what a launch needs to reach its link. It is given as a file, so that the key
// is in the environment of none of the seat's commands.
type Address struct {
	Socket string `json:"socket"`
	Key    string `json:"key"`
	// Launch is the number of the seat's launch that the key was issued for, or 0.
	Launch int `json:"launch,omitempty"`
}

// A Sender is the part of every request that says whose it is.
type Sender struct {
	Key string `json:"key"`
	// Pane tells apart the agents that share the Hub's key. It is Herdr's id for the pane.
	Pane string `json:"pane,omitempty"`
	// Stream is a random name for one run of the client. A new one replaces the last, whose
	// open sends count as dropped. A short-lived hook has none, and its events no numbers.
	Stream string `json:"stream,omitempty"`
}

// A Batch is events in order. A stream begins with a hello, and has one batch in flight at a time.
type Batch struct {
	Sender
	// First is how many events the stream has posted before these.
	First  int     `json:"first"`
	Events []Event `json:"events"`
}

// A Poll asks for the orders after the last one that the stream has fetched.
type Poll struct {
	Sender
	After int `json:"after"`
}

// Orders is the reply to a Poll.
type Orders struct {
	Orders []Order `json:"orders"`
}

// A Question is how a hook, which fetches no orders, waits on an approval that it has posted.
type Question struct {
	Sender
	Approval string `json:"approval"`
}

// A Verdict is the reply to a Question.
type Verdict struct {
	Answer *Answer `json:"answer,omitempty"`
	// Closed says that the approval no longer waits: the pane has answered first.
	Closed bool `json:"closed,omitempty"`
}

// A Step says what the seat's operations since the last one have asked for.
type Step struct {
	// EndTurn lets the harness end the turn with no model request, as if the model had ended it. It
	// does not if a tool has failed since the last request, or anybody has said something new.
	EndTurn bool `json:"endTurn,omitempty"`
	// Paused has it end the turn in any case, and a subagent's too. It is also set while the seat's
	// tokens cannot be saved.
	Paused bool `json:"paused,omitempty"`
}
