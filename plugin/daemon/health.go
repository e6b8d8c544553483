package daemon

import (
	"os"
	"runtime"

	"maestro/plugin"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func (p *process) hubFault() error {
	if p.broken != nil {
		return p.broken
	}
	return p.hub.Fault()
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
			faults = p.hub.Examine()
		}
		for _, team := range p.hub.Running() {
			health.Running, faults = append(health.Running, team.View().ID), append(faults, team.Fault())
		}
	}
	for _, fault := range faults {
		if fault != nil {
			health.Faults = append(health.Faults, slp.AsError(fault))
		}
	}
	return health
}
