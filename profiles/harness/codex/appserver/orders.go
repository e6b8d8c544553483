package appserver

import "maestro/runtime/link"

// A sentText is on its way into a thread. The server's reply proves nothing, since an
// interrupt loses a text that waits for its turn's next step.
type sentText struct {
	link.Send
	thread *thread
	turn   string // that took it, once the server has replied
}

const turnEnded = "the turn ended before it took the text"

// obey carries out an order of the link's. It never blocks.
func (s *session) obey(order link.Order) {
	s.update(func() {
		switch {
		case order.Send != nil:
			s.waiting = append(s.waiting, *order.Send)
		case order.Answer != nil:
			s.answerApproval(*order.Answer)
		case order.Interrupt:
			s.interrupt()
		}
	})
}

// sendWaiting sends each text whose time has come.
func (s *session) sendWaiting() {
	if s.current == nil || s.current.interrupting {
		return
	}
	if s.current.halted.Activity == link.Stopped {
		s.dropWaiting("the person has stopped the seat")
	}
	var later []link.Send
	for _, send := range s.waiting {
		if s.isWorking() && !send.MidTurn {
			later = append(later, send)
			continue
		}
		text := &sentText{Send: send, thread: s.current}
		s.sent[send.Attempt] = text
		// This joins the running turn, if there is one.
		params := object{"threadId": s.current.id, "clientUserMessageId": send.Attempt, "input": textInput(send.Text)}
		s.server.request("turn/start", params, func(reply message) {
			s.update(func() { s.sendReplied(text, reply) })
		})
	}
	s.waiting = later
}

func textInput(text string) []object {
	return []object{{"type": "text", "text": text}}
}

func (s *session) sendReplied(text *sentText, reply message) {
	var result struct{ Turn turn }
	err := reply.decodeResult(&result)
	text.turn = result.Turn.ID
	switch {
	case err == nil && s.threads[text.thread.id] != text.thread: // the pane has moved on
		s.interruptTurn(text.thread, text.turn)
	case s.sent[text.Attempt] != text: // it has its receipt
	case err != nil && text.thread.turn != "": // a compaction or a review takes no text
		delete(s.sent, text.Attempt)
		text.MidTurn = false
		s.waiting = append(s.waiting, text.Send)
	case err != nil:
		text.thread.interrupting = false // no turn will start
		s.receipt(text.Attempt, err.Error())
	case text.turn == text.thread.lastTurn:
		s.receipt(text.Attempt, turnEnded)
	}
}

func (s *session) receipt(attempt, dropped string) {
	delete(s.sent, attempt)
	s.post(link.Event{Receipt: &link.Receipt{Attempt: attempt, Dropped: dropped}})
}

func (s *session) dropSent(why string, matches func(*sentText) bool) {
	for attempt, text := range s.sent {
		if matches(text) {
			s.receipt(attempt, why)
		}
	}
}

func (s *session) dropWaiting(why string) {
	for _, send := range s.waiting {
		s.receipt(send.Attempt, why)
	}
	s.waiting = nil
}

// interrupt ends the seat's turn and those of its subagents. One that is about to start is
// ended when it does.
func (s *session) interrupt() {
	s.dropWaiting("the seat was interrupted")
	if s.current != nil && s.isWorking() {
		s.current.interrupting = true
	}
	for _, t := range s.threads {
		if t.turn != "" && t.conversation != "" {
			t.interrupting = true
			s.interruptTurn(t, t.turn)
		}
	}
}

func (s *session) interruptTurn(t *thread, turn string) {
	s.server.request("turn/interrupt", object{"threadId": t.id, "turnId": turn}, ignoreReply)
}
