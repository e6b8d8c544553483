package channel

import (
	"bytes"
	"errors"
	"io"
	"net/rpc"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	goplugin "github.com/hashicorp/go-plugin"

	"maestro/runtime/slp"
)

const someCall = "0123456789abcdef"

func TestGoPluginsOwnClientIsServedAndCannotQuit(t *testing.T) {
	home := t.TempDir()
	serve(t, home, echo)
	w, err := dial(socketIn(home))
	must(t, err)
	client, err := goplugin.NewRPCClient(w.in, goplugin.PluginSet{pluginName: &call{}})
	must(t, err)
	dispensed, err := client.Dispense(pluginName)
	must(t, err)
	var reply []byte
	if err := dispensed.(*rpc.Client).Call(callMethod, []byte("hello"), &reply); err != nil || string(reply) != "hello" {
		t.Errorf("got %q, %v", reply, err)
	}
	_ = client.Close() // sends Control.Quit
	wantReply(t, direct(home), "still up", "still up")
}

func TestServeMendsTheListeningFIFO(t *testing.T) {
	for name, spoil := range map[string]func(fifo, outside string) error{
		"removed":   func(fifo, _ string) error { return os.Remove(fifo) },
		"no access": func(fifo, _ string) error { return errors.Join(os.Chmod(fifo, 0), os.Chmod(filepath.Dir(fifo), 0)) },
		"a file":    func(fifo, _ string) error { return errors.Join(os.Remove(fifo), os.WriteFile(fifo, nil, 0o600)) },
		"a FIFO":    func(fifo, _ string) error { return errors.Join(os.Remove(fifo), syscall.Mkfifo(fifo, 0o600)) },
		"a tree":    func(fifo, _ string) error { return errors.Join(os.Remove(fifo), os.MkdirAll(fifo+"/a/b", 0o700)) },
		"a link": func(fifo, outside string) error {
			return errors.Join(os.Remove(fifo), os.Symlink(filepath.Join(outside, listenerName), fifo))
		},
		"folder removed": func(fifo, _ string) error { return os.RemoveAll(filepath.Dir(fifo)) },
		"folder swapped": func(fifo, outside string) error {
			return errors.Join(os.RemoveAll(filepath.Dir(fifo)), os.Symlink(outside, filepath.Dir(fifo)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			home, outside := t.TempDir(), t.TempDir()
			must(t, os.WriteFile(filepath.Join(outside, listenerName), []byte("mine"), 0o644))
			s := serve(t, home, echo)
			must(t, spoil(filepath.Join(folderIn(home), listenerName), outside))
			must(t, s.Serve(folderIn(home)))
			wantReply(t, sandboxed(home), "x", "x")
			if kept, err := os.ReadFile(filepath.Join(outside, listenerName)); string(kept) != "mine" {
				t.Errorf("the file outside holds %q, %v", kept, err)
			}
		})
	}
}

func TestOnlyTheFoldersOwnFIFOsAreOpened(t *testing.T) {
	home := t.TempDir()
	d, err := listenFIFO(folderIn(home))
	must(t, err)
	defer d.dir.Close()
	defer d.fifo.Close()
	outside := filepath.Join(home, "outside")
	must(t, syscall.Mkfifo(outside, 0o600))
	for name, plant := range map[string]func(path string) error{
		"symlink":   func(path string) error { return os.Symlink(outside, path) },
		"hard link": func(path string) error { return os.Link(outside, path) },
		"file":      func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"folder":    func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		must(t, plant(filepath.Join(folderIn(home), name)))
		if _, err := openFIFO(d.dirFD, name, os.O_RDWR); !errors.Is(err, errNotFIFO) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestJunkAndStalledCallersHarmNobody(t *testing.T) {
	home := t.TempDir()
	serve(t, home, echo)
	victim := filepath.Join(home, someCall[3:]+replySuffix)
	must(t, os.WriteFile(victim, nil, 0o600))
	for range 8 {
		dialer := fifoDialer{folder: folderIn(home)}
		w, err := dialer.dial()
		must(t, err)
		defer dialer.close()
		defer w.close()
	}
	fifo, err := os.OpenFile(filepath.Join(folderIn(home), listenerName), os.O_WRONLY, 0)
	must(t, err)
	defer fifo.Close()
	_, err = fifo.WriteString("../" + someCall[3:] + "\n" + strings.Repeat(someCall+"\n", 1000) + strings.Repeat("\x00a", 1<<19))
	must(t, err)
	wantReply(t, sandboxed(home), "x", "x")
	_, err = os.Stat(victim)
	must(t, err)
}

func TestSweepTakesOnlyWhatDeadCallersLeft(t *testing.T) {
	home := t.TempDir()
	s := serve(t, home, echo)
	dead, live := filepath.Join(folderIn(home), someCall+replySuffix), filepath.Join(folderIn(home), newCallName()+replySuffix)
	must(t, errors.Join(syscall.Mkfifo(dead, 0o600), syscall.Mkfifo(live, 0o600)))
	must(t, errors.Join(os.Chtimes(dead, time.Time{}, time.Now().Add(-time.Hour)), s.Serve(folderIn(home))))
	if left, _ := filepath.Glob(filepath.Join(folderIn(home), "*"+replySuffix)); !slices.Equal(left, []string{live}) {
		t.Errorf("left %v, want %s", left, live)
	}
}

// passed returns how many bytes of a caller's traffic get past the guard.
func passed(t *testing.T, traffic []byte, load int64) int {
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	go func() { _, _ = w.Write(traffic); w.Close() }()
	var held atomic.Int64
	held.Store(load)
	g := newGuard(conn{in: r}, func() {}, &held)
	n, _ := io.Copy(io.Discard, g)
	if g.release(); held.Load() != load {
		t.Errorf("the load went from %d to %d", load, held.Load())
	}
	return int(n)
}

func TestGuardStopsAtTheFrameThatAsksTooMuch(t *testing.T) {
	ping, chunk := appendFrame(nil, framePing, flagOpen, 0, 0), appendData(nil, callStream, make([]byte, firstWindow))
	for name, c := range map[string]struct {
		fine, excess []byte
		load         int64
	}{
		"junk":            {excess: []byte("GET / HTTP/1.1\r\n")},
		"a fifth stream":  {excess: appendFrame(nil, frameWindow, flagOpen, callStream+2, 0)},
		"a stream again":  {excess: appendFrame(nil, frameWindow, flagOpen, callStream, 0)},
		"a stray stream":  {excess: appendData(nil, 4, []byte("x"))},
		"control chatter": {excess: appendData(nil, controlStream, make([]byte, maxOverhead))},
		"a huge frame":    {excess: appendFrame(nil, frameData, 0, callStream, 1<<31)},
		"a long request":  {fine: bytes.Repeat(chunk, slp.MaxRequest/firstWindow), excess: chunk},
		"a full folder":   {fine: chunk, excess: chunk, load: maxLoad - firstWindow},
	} {
		fine := append(opening(), c.fine...)
		if got := passed(t, append(fine, c.excess...), c.load); got != len(fine) {
			t.Errorf("%s: %d bytes passed, want %d", name, got, len(fine))
		}
	}
	if got := passed(t, bytes.Repeat(ping, 10*maxFrames), 0) / len(ping); got < maxFrames || got >= 2*maxFrames {
		t.Errorf("%d pings passed, want about %d", got, maxFrames)
	}
}

func FuzzCallNames(f *testing.F) {
	for _, seed := range []string{"", someCall + "\n", "../" + someCall[3:] + "\n", strings.Repeat("a", 1024) + someCall + "\n", someCall + "\r\n"} {
		f.Add(seed)
	}
	name := regexp.MustCompile(`^[0-9a-f]{16}$`)
	f.Fuzz(func(t *testing.T, junk string) {
		written := junk + "\n" + someCall + "\n"
		want := slices.DeleteFunc(strings.Split(written, "\n"), func(line string) bool { return !name.MatchString(line) })
		var got []string
		readCallNames(strings.NewReader(written), func(name string) { got = append(got, name) })
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func FuzzFirstBytes(f *testing.F) {
	f.Add(appendData(opening(), callStream, encodeCall([]byte("x"))))
	f.Add(appendData(opening(), callStream, []byte("\x01\x00\x00\x00\xfc\x3f\xff\xff\xff")))
	home := f.TempDir()
	serve(f, home, echo)
	f.Fuzz(func(t *testing.T, traffic []byte) {
		dialer := fifoDialer{folder: folderIn(home)}
		w, err := dialer.dial()
		must(t, err)
		defer dialer.close()
		defer w.close()
		w.idle = func(time.Duration, bool) error { return errSilent }
		_, _ = w.Write(traffic)
		_, _ = decodeReply(traffic)
		wantReply(t, sandboxed(home), "x", "x")
	})
}
