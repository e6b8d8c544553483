package main

import (
	"os/exec"
	"sync"
	"time"

	"maestro/scripts/rig"
)

func (b *bench) callers() {
	const callers = 32
	t, rounds := startTeam(b.world(rig.Options{})).busy(), b.size(8, 1)
	for _, c := range carriers() {
		began := time.Now()
		times, failures := together(callers, []carrier{c}, func(_ int, run runner) {
			for range rounds {
				t.round(run)
			}
		})
		took := time.Since(began)
		b.table("%d callers in one team run %d operations of all kinds over %s, each as fast as it can.", callers, len(times), c)
		b.atMost("refused", float64(len(failures)), 0, "")
		b.figure("throughput", number(float64(len(times))/took.Seconds())+" a second")
		b.figure("median", ms(percentile(times, 50)))
		b.figure("p99", ms(percentile(times, 99)))
		b.checkAll(failures)
	}
}

// together runs workers at once, which share out the carriers, and returns how their commands went.
func together(workers int, over []carrier, work func(worker int, run runner)) (times []time.Duration, failures []error) {
	var mutex sync.Mutex
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			work(worker, func(_ string, cmd *exec.Cmd) string {
				s, err := over[worker%len(over)].run(cmd)
				mutex.Lock()
				defer mutex.Unlock()
				if times = append(times, s.took); err != nil {
					failures = append(failures, err)
				}
				return s.output
			})
		})
	}
	group.Wait()
	return times, failures
}

func (b *bench) checkAll(failures []error) {
	if len(failures) > 0 {
		b.Fatalf("%d commands failed, first: %v", len(failures), failures[0])
	}
}
