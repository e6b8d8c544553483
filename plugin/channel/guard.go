package channel

import (
	"bufio"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"maestro/runtime/slp"
)

const (
	maxOverhead     = 1 << 10 // bytes that a caller may send besides its request
	maxFrames       = 1 << 10 // at once, and then
	framesPerSecond = 8
	maxLoad         = 4 * slp.MaxRequest // bytes held for one folder's callers together
)

// A guard stands between a caller and go-plugin, which trusts its peer with any number of streams, goroutines
// and bytes. It passes what one call needs, and hangs up at the header of a frame that asks for more.
// It shows every failure as a plain end, because go-plugin and yamux log the others to standard error.
type guard struct {
	out    *conn
	in     *bufio.Reader
	hangUp func()
	since  time.Time

	mu                sync.Mutex // held while reading
	load              *atomic.Int64
	unread            int // of the current frame
	frames            int
	nextStream        uint32
	request, overhead int64
}

func newGuard(w conn, hangUp func(), load *atomic.Int64) *guard {
	return &guard{out: &w, in: bufio.NewReader(&w), hangUp: hangUp, since: time.Now(), load: load, nextStream: controlStream}
}

func (g *guard) Read(p []byte) (int, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.unread == 0 {
		allowed := g.nextFrame()
		if !allowed {
			g.hangUp()
			return 0, io.EOF
		}
	}
	n, _ := g.in.Read(p[:min(len(p), g.unread)])
	if n == 0 {
		g.hangUp()
		return 0, io.EOF
	}
	g.unread -= n
	return n, nil
}

// nextFrame reports whether there is another frame that may pass.
func (g *guard) nextFrame() bool {
	header, err := g.in.Peek(len(frame{}))
	if err != nil || g.load == nil {
		return false
	}
	f := (*frame)(header)
	g.frames++
	if f[0] != 0 || f.kind() >= frameGoAway || g.frames > maxFrames+int(time.Since(g.since).Seconds()*framesPerSecond) {
		return false
	}
	if f.kind() != framePing {
		if f.flags()&flagOpen != 0 {
			if f.stream() != g.nextStream || f.stream() > callStream {
				return false
			}
			g.nextStream += 2
		}
		if f.stream() >= g.nextStream || f.stream()%2 == 0 {
			return false
		}
	}
	var body int64
	if f.kind() == frameData {
		body = int64(f.length())
	}
	if f.stream() == callStream {
		g.request += body
		load := g.load.Add(body)
		if load > maxLoad {
			return false
		}
	} else {
		g.overhead += body
	}
	if body > firstWindow || g.overhead > maxOverhead || g.request > slp.MaxRequest+maxOverhead {
		return false
	}
	g.unread = len(f) + int(body)
	return true
}

func (g *guard) Write(p []byte) (int, error) {
	if _, err := g.out.Write(p); err != nil {
		g.hangUp()
	}
	return len(p), nil
}

func (g *guard) Close() error {
	g.hangUp()
	return nil
}

// release gives back this connection's share of the load, after it has hung up.
func (g *guard) release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.load.Add(-g.request)
	g.load = nil
}
