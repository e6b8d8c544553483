package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

const leakWorkers = 4

func (b *bench) leaks() {
	// The seats are idle, so notices are typed. The model logs each request with its whole history.
	compacting := model.Ready(func(r *model.Request) model.Reply {
		if len(r.Steps) > 20 {
			return model.Reply{Keys: "/compact\r"}
		}
		return model.Reply{}
	})
	t := startTeam(b.world(rig.Options{Slow: true, Script: compacting}))
	b.flat(t.World, b.size(10_000, 100), "work cycles of add, take, return and accept, half of them over FIFOs", carriers(), func(_ int, run runner) {
		t.cycle(run, func(string) {})
	})
	b.closeWorlds()

	w := b.world(rig.Options{})
	var projects []string
	for i := range leakWorkers {
		projects = append(projects, w.NewProject(fmt.Sprint("team", i)))
	}
	b.flat(w, b.size(200, 20), "starts and stops", []carrier{socket}, func(worker int, run runner) {
		run("start", w.Hub.Command("team", "start", projects[worker], objective))
		run("stop", abandon(w, filepath.Base(projects[worker])))
	})
}

var gaugeNames = [...]string{"live heap, MB", "resident memory, MB", "goroutines", "descriptors", "files and folders"}

// flat repeats a step, and compares the plugin process at the end with itself when warmed up.
func (b *bench) flat(w *rig.World, count int, what string, over []carrier, step func(worker int, run runner)) {
	pid := w.PluginPID()
	repeat := func(times int) [len(gaugeNames)]float64 {
		_, failures := together(leakWorkers, over, func(worker int, run runner) {
			for range times / leakWorkers {
				step(worker, run)
			}
		})
		b.checkAll(failures)
		time.Sleep(3 * time.Second) // calls and turns in flight end
		health, err := ask[api.Health](w, api.OpHealth, patience)
		if b.check(err); health.PID != pid {
			w.Fatalf("the plugin process was replaced in the middle of the run")
		}
		used := b.usage(pid)
		return [...]float64{float64(health.HeapBytes) / megabyte, used.resident, float64(health.Goroutines), float64(used.descriptors), b.files(w)}
	}
	early := repeat(count / 5)
	late := repeat(count - count/5)

	b.table("The plugin process after %d %s, beside itself after the first fifth. Files are those in its own folder and in TMPDIR.", count, what)
	for i, name := range gaugeNames {
		b.row(name, number(late[i]), number(early[i]), fmt.Sprintf("%.2f", late[i]/early[i]), "flat: at most 1.2 times", late[i] <= 1.2*early[i])
	}
}

func (b *bench) files(w *rig.World) (count float64) {
	for _, root := range []string{slp.Room(w.Room).Private(), filepath.Join(w.Dir, "tmp")} {
		b.check(filepath.WalkDir(root, func(_ string, _ fs.DirEntry, err error) error {
			count++
			return err
		}))
	}
	return count
}
