package rig

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"syscall"
)

// T is what a world needs of a test. *testing.T and *testing.B have it, and Run gives one.
type T interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Main is a test package's TestMain. It removes the binaries that the tests shared.
func Main(m interface{ Run() int }) {
	code := m.Run()
	removeBinaries()
	os.Exit(code)
}

// Run gives a program what Main and a test give a test. It returns the scenario's failures,
// and cleans up after an interrupt too.
func Run(scenario func(T)) error {
	r, done := &runner{}, make(chan struct{})
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupted)
	go func() {
		defer close(done)
		scenario(r)
	}()
	select {
	case <-done:
	case <-interrupted:
		r.Errorf("interrupted")
	}
	r.mu.Lock()
	cleanups := r.cleanups
	r.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
	removeBinaries()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

type runner struct {
	mu       sync.Mutex
	cleanups []func()
	err      error
}

func (*runner) Helper() {}

func (r *runner) Cleanup(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cleanups = append(r.cleanups, f)
}

func (r *runner) Errorf(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = errors.Join(r.err, fmt.Errorf(format, args...))
}

func (r *runner) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}
