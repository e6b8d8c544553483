package supervisor

import (
	"sync"
)

// A signal tells any number of waiters that something has happened.
type signal struct {
	mutex sync.Mutex
	fired chan struct{}
}

// next returns a channel that is closed at the next fire.
func (s *signal) next() <-chan struct{} {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	return s.fired
}

func (s *signal) fire() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}
