package link

// An Order is one thing that Maestro asks of a harness. Besides Number, exactly one field is set.
// A harness skips an order that it does not know.
type Order struct {
	// Number rises through a launch. An order is carried out once, however often it is fetched.
	// An interrupt that could not be saved repeats the last number, and is handed out once.
	Number int     `json:"number"`
	Send   *Send   `json:"send,omitempty"`
	Answer *Answer `json:"answer,omitempty"`
	// Interrupt ends the running turn, if there is one, and those of subagents.
	Interrupt bool `json:"interrupt,omitempty"`
}

// A Send puts text into the seat's conversation, and starts a turn if none runs. It leaves the
// person's draft alone, and is answered by one Receipt.
type Send struct {
	Attempt string `json:"attempt"`
	Text    string `json:"text"`
	// MidTurn lets the text enter a running turn at its next step. Without it, the text
	// waits for the turn's end, or is dropped so that Maestro sends it then.
	MidTurn bool `json:"midTurn,omitempty"`
}

// An Answer allows or refuses an Approval.
type Answer struct {
	Approval string `json:"approval"`
	Allow    bool   `json:"allow"`
	// Message tells the model why it was refused.
	Message string `json:"message,omitempty"`
}
