package supervisor

import (
	"sync"
	"sync/atomic"
	"time"
)

// A session is one Herdr server. Its teams share one slow look at the layout.
type session struct {
	herdr   Herdr
	now     func() time.Time
	looking sync.Mutex
	last    atomic.Pointer[lookedAt]
}

type lookedAt struct {
	layout Layout
	err    error
	took   time.Duration
}

// layoutAge is how old a layout may be at a tick. A large server is slow to describe itself, and
// is asked seldom enough that this takes about a hundredth of its time.
func (s *session) layoutAge() time.Duration {
	const least, most = 4 * time.Second, 30 * time.Second
	if last := s.last.Load(); last != nil {
		return min(max(100*last.took, least), most)
	}
	return least
}

func (s *session) layout(notBefore time.Time) (Layout, error) {
	recent := func() *lookedAt {
		last := s.last.Load()
		if last == nil || last.layout.At.Before(notBefore) || last.err != nil && s.now().Sub(last.layout.At) >= retryPause {
			return nil
		}
		return last
	}
	last := recent()
	if last == nil {
		s.looking.Lock()
		defer s.looking.Unlock()
		if last = recent(); last == nil {
			at := s.now()
			snapshot, err := s.herdr.Snapshot()
			last = &lookedAt{NewLayout(snapshot, at), err, s.now().Sub(at)}
			s.last.Store(last)
		}
	}
	return last.layout, last.err
}
