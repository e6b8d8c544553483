package channel

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"maestro/runtime/slp"
)

// TestMain doubles as a server process, for the tests that kill or stop one.
func TestMain(m *testing.M) {
	home := os.Getenv("CHANNEL_TEST_SERVER")
	if home == "" {
		os.Exit(m.Run())
	}
	s := NewServer(func(ctx context.Context, _ string, _ []byte) []byte {
		fmt.Println("called")
		<-ctx.Done()
		return nil
	})
	fmt.Println(errors.Join(s.Listen(socketIn(home)), s.Serve(folderIn(home))))
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func socketIn(home string) string { return filepath.Join(home, "plugin.sock") }
func folderIn(home string) string { return filepath.Join(home, "seat") }

func echo(_ context.Context, _ string, request []byte) []byte { return append([]byte{}, request...) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

func serve(t testing.TB, home string, h Handler) *Server {
	t.Helper()
	s := NewServer(h)
	t.Cleanup(s.Close)
	must(t, errors.Join(s.Listen(socketIn(home)), s.Serve(folderIn(home))))
	return s
}

func direct(home string) Client { return Client{Socket: socketIn(home), Folder: folderIn(home)} }

func sandboxed(home string) Client {
	c := direct(home)
	c.dial = func(string) (conn, error) { return conn{}, syscall.EPERM }
	return c
}

func onBoth(t *testing.T, test func(t *testing.T, home string, c Client)) {
	for name, client := range map[string]func(string) Client{"socket": direct, "fifo": sandboxed} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			test(t, home, client(home))
		})
	}
}

func wantReply(t testing.TB, c Client, request, want string) {
	t.Helper()
	if got, err := c.Call(context.Background(), []byte(request)); err != nil || string(got) != want {
		t.Errorf("Call(%.40q) = %.40q, %v; want %.40q", request, got, err, want)
	}
}

func wantUnavailable(t *testing.T, c Client, hint string) {
	t.Helper()
	_, err := c.Call(context.Background(), []byte("x"))
	if !slp.Is(err, slp.PluginUnavailable) || !strings.Contains(slp.AsError(err).Hint, hint) {
		t.Errorf("got %#v, want PLUGIN_UNAVAILABLE with a hint of %q", err, hint)
	}
}

// atOnce runs cases that mostly wait side by side, however few the cores.
func atOnce(t *testing.T, cases map[string]func(*testing.T)) {
	t.Parallel()
	var wg sync.WaitGroup
	for name, run := range cases {
		wg.Go(func() { t.Run(name, run) })
	}
	wg.Wait()
}

func TestPayloadsOfEverySize(t *testing.T) {
	onBoth(t, func(t *testing.T, home string, c Client) {
		serve(t, home, echo)
		for _, size := range []int{0, 1, 124, 125, 127, 128, 255, 256, 65535, 65536, firstWindow, 1 << 20} {
			text := strings.Repeat("\x00\xffmaestro", size)[:size]
			wantReply(t, c, text, text)
		}
	})
}

func TestTheLimitBindsRequestsOnly(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	serve(t, home, func(_ context.Context, _ string, request []byte) []byte { return make([]byte, len(request)+4096) })
	big := make([]byte, slp.MaxRequest+1)
	if reply, err := direct(home).Call(t.Context(), big[1:]); err != nil || len(reply) != slp.MaxRequest+4096 {
		t.Errorf("at the limit: %d bytes, %v", len(reply), err)
	}
	if _, err := direct(home).Call(t.Context(), big); !slp.Is(err, slp.InvalidArgument) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestHandlerLearnsTheWayIn(t *testing.T) {
	home := filepath.Join(t.TempDir(), strings.Repeat("long", 50))
	must(t, os.Mkdir(home, 0o700))
	must(t, os.WriteFile(socketIn(home), []byte("stale"), 0o644))
	serve(t, home, func(_ context.Context, folder string, _ []byte) []byte { return []byte("in " + folder) })
	wantReply(t, direct(home), "", "in ")
	wantReply(t, sandboxed(home), "", "in "+folderIn(home))
	for path, want := range map[string]os.FileMode{socketIn(home): 0o600, folderIn(home): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
		}
	}
}

func TestConcurrentCallers(t *testing.T) {
	onBoth(t, func(t *testing.T, home string, c Client) {
		serve(t, home, echo)
		var wg sync.WaitGroup
		for i := range 2 * maxFolderCalls {
			wg.Go(func() { wantReply(t, c, fmt.Sprint(i), fmt.Sprint(i)) })
		}
		wg.Wait()
	})
}

func TestNilReplyIsRetried(t *testing.T) {
	onBoth(t, func(t *testing.T, home string, c Client) {
		var calls atomic.Int32
		serve(t, home, func(context.Context, string, []byte) []byte {
			if calls.Add(1) < 3 {
				return nil
			}
			return []byte("third")
		})
		wantReply(t, c, "x", "third")
	})
}

func TestHangingUpEndsTheHandler(t *testing.T) {
	onBoth(t, func(t *testing.T, home string, c Client) {
		caller, hangUp := context.WithCancel(t.Context())
		var ended atomic.Bool
		serve(t, home, func(ctx context.Context, _ string, _ []byte) []byte {
			hangUp()
			<-ctx.Done()
			ended.Store(true)
			return nil
		})
		if _, err := c.Call(caller, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		eventually(t, "the handler ended", ended.Load)
	})
}

func TestStart(t *testing.T) {
	home := t.TempDir()
	c, failure := direct(home), errors.New("no binary")
	c.Start = func() (bool, error) { return false, failure }
	if _, err := c.Call(t.Context(), nil); !errors.Is(err, failure) {
		t.Errorf("got %v, want Start's error", err)
	}
	c.Start = func() (bool, error) { serve(t, home, echo); return false, nil }
	wantReply(t, c, "up", "up")
}

func TestDrainLetsCallsReply(t *testing.T) {
	onBoth(t, func(t *testing.T, home string, c Client) {
		called, long := make(chan struct{}), strings.Repeat("x", 1<<20)
		tell := sync.OnceFunc(func() { close(called) })
		s := serve(t, home, func(ctx context.Context, _ string, _ []byte) []byte {
			tell()
			<-ctx.Done()
			return []byte(long)
		})
		var wg sync.WaitGroup
		wg.Go(func() { wantReply(t, c, "first", long) })
		<-called
		s.drainWait = time.Minute
		s.Close()
		if s.Serve(folderIn(home)) == nil {
			t.Error("a closed server took a folder")
		}
		wg.Go(func() { wantReply(t, c, "next", "next") })
		serve(t, home, echo)
		wg.Wait()
	})
}

func TestDropLetsCallsFinish(t *testing.T) {
	home := t.TempDir()
	var s atomic.Pointer[Server]
	s.Store(serve(t, home, func(ctx context.Context, folder string, _ []byte) []byte {
		s.Load().Drop(folder)
		return fmt.Append(nil, ctx.Err())
	}))
	wantReply(t, sandboxed(home), "", "<nil>")
	if _, err := (&fifoDialer{folder: folderIn(home)}).dial(); err == nil {
		t.Error("a dropped folder still has a listener")
	}
}

// calledProcess starts a server process, runs call, and returns once the call is in the handler.
func calledProcess(t *testing.T, home string, call func()) (process *exec.Cmd, wait func()) {
	process = exec.Command(os.Args[0])
	process.Env = append(os.Environ(), "CHANNEL_TEST_SERVER="+home)
	_, err := process.StdinPipe()
	must(t, err)
	out, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	t.Cleanup(func() { _ = process.Process.Kill(); _ = process.Wait() })
	lines := bufio.NewScanner(out)
	if lines.Scan(); lines.Text() != "<nil>" {
		t.Fatalf("the server said %q", lines.Text())
	}
	var wg sync.WaitGroup
	wg.Go(call)
	lines.Scan()
	return process, wg.Wait
}

func TestDeathMidCallReachesTheSuccessor(t *testing.T) {
	onBoth(t, func(t *testing.T, home string, c Client) {
		process, wait := calledProcess(t, home, func() { wantReply(t, c, "again", "again") })
		must(t, process.Process.Kill())
		_ = process.Wait()
		serve(t, home, echo)
		wait()
	})
}

func TestPatience(t *testing.T) {
	cases := map[string]func(*testing.T){
		"no folder": func(t *testing.T) {
			c := sandboxed(t.TempDir())
			c.Folder = ""
			wantUnavailable(t, c, "from a seat")
		},
		"unwritable folder": func(t *testing.T) {
			err := sandboxed("/home").unavailable(true, &os.PathError{Op: "mkfifo", Err: syscall.EROFS})
			if hint := slp.AsError(err).Hint; !strings.Contains(hint, "write to /home/seat") {
				t.Errorf("hint %q", hint)
			}
		},
		"never starts": func(t *testing.T) {
			c, starts := direct(t.TempDir()), 0
			c.Start = func() (bool, error) { starts++; return false, nil }
			wantUnavailable(t, c, "maestro doctor")
			if starts < 2 || starts > int(absentWait/startEvery)+2 {
				t.Errorf("%d starts", starts)
			}
		},
		"slow to start": func(t *testing.T) {
			home, began := t.TempDir(), time.Now()
			c, listen := direct(home), sync.OnceFunc(func() { serve(t, home, echo) })
			c.Start = func() (bool, error) {
				if time.Since(began) > absentWait+time.Second {
					listen()
				}
				return true, nil
			}
			wantReply(t, c, "x", "x")
		},
		"dead and sandboxed": func(t *testing.T) {
			home := t.TempDir()
			serve(t, home, echo).Close()
			c := sandboxed(home)
			c.Start = func() (bool, error) { return false, errors.New("started from a sandbox") }
			wantUnavailable(t, c, "maestro status")
		},
		"drain is bounded": func(t *testing.T) {
			home, called := t.TempDir(), make(chan struct{})
			s := serve(t, home, func(context.Context, string, []byte) []byte {
				close(called)
				<-t.Context().Done()
				return nil
			})
			var wg sync.WaitGroup
			wg.Go(func() { wantReply(t, direct(home), "x", "x") })
			<-called
			s.Close()
			serve(t, home, echo)
			wg.Wait()
		},
	}
	for name, client := range map[string]func(string) Client{"socket": direct, "fifo": sandboxed} {
		cases["stopped on "+name] = func(t *testing.T) {
			home := t.TempDir()
			c := client(home)
			c.patience = absentWait
			process, wait := calledProcess(t, home, func() { wantUnavailable(t, c, "maestro") })
			must(t, process.Process.Signal(syscall.SIGSTOP))
			wantUnavailable(t, c, "maestro")
			wait()
		}
		cases["slow to die on "+name] = func(t *testing.T) {
			home := t.TempDir()
			process, wait := calledProcess(t, home, func() { wantReply(t, client(home), "again", "again") })
			must(t, process.Process.Signal(syscall.SIGSTOP))
			time.Sleep(absentWait + slowTick)
			must(t, process.Process.Kill())
			_ = process.Wait()
			serve(t, home, echo)
			wait()
		}
		cases["slow on "+name] = func(t *testing.T) {
			home := t.TempDir()
			// Every try outlasts the caller's patience.
			serve(t, home, func(context.Context, string, []byte) []byte {
				time.Sleep(absentWait + slowTick)
				return []byte("late")
			})
			c := client(home)
			c.patience = absentWait
			wantReply(t, c, "", "late")
		}
	}
	atOnce(t, cases)
}

func TestNothingLeaks(t *testing.T) {
	descriptors := func() (open int) {
		for fd := range 1024 {
			if syscall.Fstat(fd, new(syscall.Stat_t)) == nil {
				open++
			}
		}
		return open
	}
	goroutines := func() int {
		stacks := make([]byte, 1<<20)
		stacks = stacks[:runtime.Stack(stacks, true)]
		return bytes.Count(stacks, []byte("channel.(*")) + bytes.Count(stacks, []byte("hashicorp")) + bytes.Count(stacks, []byte("net/rpc"))
	}
	home := t.TempDir()
	serve(t, home, echo).Close() // the poller's own descriptors stay
	before := descriptors()
	s := serve(t, home, echo)
	serving := descriptors()
	for range 100 {
		wantReply(t, direct(home), "x", "x")
		wantReply(t, sandboxed(home), "x", "x")
		must(t, s.Serve(folderIn(home)))
	}
	eventually(t, "calls left no descriptor", func() bool { return descriptors() <= serving })
	s.Close()
	if after := descriptors(); after > before {
		t.Errorf("%d descriptors, from %d", after, before)
	}
	eventually(t, "no goroutine is left", func() bool { return goroutines() == 0 })
	if left, _ := os.ReadDir(folderIn(home)); len(left) != 1 {
		t.Errorf("the folder holds %v, want the listening FIFO alone", left)
	}
}
