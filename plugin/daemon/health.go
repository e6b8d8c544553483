package daemon

import (
	"fmt"
	"os"
	"runtime"

	"maestro/plugin"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store"
)

func (p *process) hubFault() error {
	if p.broken != nil {
		return p.broken
	}
	return p.Hub.Fault()
}

// health answers install and doctor. thorough has every store read through.
func (p *process) health(thorough bool) api.Health {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	health := api.Health{
		PID: os.Getpid(), Version: plugin.Version, Running: []string{}, Faults: []*slp.Error{},
		Goroutines: runtime.NumGoroutine(), HeapBytes: memory.HeapAlloc,
	}
	faults := []error{p.hubFault()}
	if p.broken == nil {
		if thorough && faults[0] == nil {
			faults = append(p.Hub.Examine(), p.fullDisk())
			if failure := p.Outbox.Failure(""); failure != nil {
				faults = append(faults, failure)
			}
		}
		for _, team := range p.Hub.Running() {
			health.Running = append(health.Running, team.View().ID)
			faults = append(faults, team.Fault())
			health.Typed = append(health.Typed, p.typedSeats(team)...)
		}
	}
	for _, fault := range faults {
		if fault != nil {
			health.Faults = append(health.Faults, slp.AsError(fault))
		}
	}
	return health
}

func (p *process) typedSeats(team *store.Team) (lines []string) {
	observed := p.Supervisor.LastPass(team)
	for _, seat := range team.View().Seats {
		if why := observed.Seats[seat.Name].WhyTyped; why != "" && seat.Answered() {
			lines = append(lines, fmt.Sprintf("%s of %s is typed to: %s", seat.Name, team.View().ID, why))
		}
	}
	return lines
}

// fullDisk reports the first disk that cannot take a running team's next write.
func (p *process) fullDisk() error {
	for _, team := range p.Hub.Running() {
		if err := team.CheckDisk(); err != nil {
			return err
		}
	}
	return nil
}
