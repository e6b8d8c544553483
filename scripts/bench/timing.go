package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"maestro/scripts/rig"
)

const (
	patience = 5 * time.Minute
	// breather lets the plugin process finish what one sample set off before the next begins.
	breather = 5 * time.Millisecond
)

// A carrier is how a command reaches the plugin process.
type carrier string

const (
	socket carrier = "the socket"
	fifos  carrier = "FIFOs"
)

func carriers() []carrier {
	if runtime.GOOS != "linux" {
		return []carrier{socket}
	}
	return []carrier{socket, fifos}
}

// A sample is one run of a command.
type sample struct {
	began  time.Time
	took   time.Duration
	output string
}

// run runs a command to its end, from a thread of its own. For FIFOs that thread is first
// denied every socket, which the command inherits with no wrapper to pay for.
func (c carrier) run(cmd *exec.Cmd) (s sample, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if c == socket {
			defer runtime.UnlockOSThread()
		} else if err = denySockets(); err != nil {
			return
		}
		s, err = timed(cmd)
	}()
	if <-done; err != nil {
		err = fmt.Errorf("%.200s: %w\n%.2000s", cmd, err, s.output)
	}
	return s, err
}

// timed makes only blocking calls, so that Go's scheduler adds nothing to the time.
func timed(cmd *exec.Cmd) (sample, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return sample{}, err
	}
	defer r.Close()
	r.Fd() // makes it block
	cmd.Stdout, cmd.Stderr = w, w
	began := time.Now()
	err = cmd.Start()
	if w.Close(); err != nil {
		return sample{}, err
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	output, err := io.ReadAll(r)
	err = cmp.Or(cmd.Wait(), err)
	return sample{began, time.Since(began), string(output)}, err
}

// must runs a command that has to succeed.
func (b *bench) must(cmd *exec.Cmd) sample {
	s, err := socket.run(cmd)
	b.check(err)
	return s
}

// other prepares any program as the caller would run it.
func other(who rig.Caller, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = who.Dir, who.Env
	return cmd
}

// A stopwatch collects times by name.
type stopwatch struct {
	b       *bench
	carrier carrier
	names   []string
	times   map[string][]time.Duration
}

func (b *bench) stopwatch(c carrier) *stopwatch {
	return &stopwatch{b: b, carrier: c, times: map[string][]time.Duration{}}
}

// time runs a command that has to succeed, and returns its output.
func (w *stopwatch) time(name string, cmd *exec.Cmd) string {
	time.Sleep(breather)
	s, err := w.carrier.run(cmd)
	w.b.check(err)
	w.add(name, s.took)
	return s.output
}

func (w *stopwatch) add(name string, took time.Duration) {
	if !slices.Contains(w.names, name) {
		w.names = append(w.names, name)
	}
	w.times[name] = append(w.times[name], took)
}

func (w *stopwatch) median(name string) time.Duration { return percentile(w.times[name], 50) }

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[min(len(times)*p/100, len(times)-1)]
}

// interleave runs each side once a round, and changes which goes first.
func interleave(rounds int, sides ...func()) {
	for round := range rounds {
		for i := range sides {
			sides[(round+i)%len(sides)]()
		}
	}
}
