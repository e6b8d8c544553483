package install

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"maestro/plugin/deliver/linkserver"
	"maestro/plugin/herdr"
	"maestro/plugin/shell"
	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// A trial is doctor's start of a seat that has no team and no first prompt, and so asks no model.
// It runs as any launch does, in a pane of its own. Doctor and the launcher share it as a file.
type trial struct {
	Pin     profiles.Pin
	Profile string
	Link    string

	// The launcher fills in the rest.
	PID        int
	Missing    bool
	Dirs       profiles.Dirs
	WhyTyped   string
	Hindrances []string
}

const (
	trialTag      = "doctor"
	trialPatience = 45 * time.Second
	seatCheck     = "Seat"
)

func trialFile(start shell.Start) string { return filepath.Join(start.Folder, "trial.json") }

// IsTrial reports whether a start is doctor's.
func IsTrial(start shell.Start) bool { return files.Exists(trialFile(start)) }

func readTrial(start shell.Start) (t trial, err error) {
	content, err := os.ReadFile(trialFile(start))
	if err != nil {
		return t, err
	}
	err = json.Unmarshal(content, &t)
	return t, err
}

func (t trial) save(start shell.Start) error {
	content, _ := json.Marshal(t)
	return write(trialFile(start), content, 0o600)
}

// PlanTrial answers a trial's launcher, as the plugin process answers a seat's.
func (h Host) PlanTrial(start shell.Start, r *api.LaunchRequest) (plan api.LaunchPlan, err error) {
	t, err := readTrial(start)
	if err != nil {
		return plan, err
	}
	t.Missing = r.Missing
	if r.Missing {
		_ = t.save(start)
		return plan, slp.Errorf(slp.HarnessNotFound, "%s is not on PATH", start.Program)
	}
	folder := filepath.Dir(start.Folder)
	launch := profiles.Launch{
		Role: slp.RolePeer, Profile: t.Profile, Dirs: r.Caller.Dirs, Tag: trialTag,
		Cwd: h.Room.Run(), Folder: folder, Channel: filepath.Join(folder, "channel"),
		Own: harness.Own{Flags: r.Flags, Fixed: r.FlagsFixed, Unknown: r.FlagsUnknown, Policy: r.Policy},
	}
	launch.Env, err = shell.SeatEnv(h.Room, folder, r.Path, r.Startup)
	if err != nil {
		return plan, err
	}
	if err := os.MkdirAll(launch.Channel, 0o700); err != nil {
		return plan, err
	}
	t.PID = r.Caller.PID
	t.Dirs = launch.Dirs
	t.WhyTyped = launch.WhyTyped(t.Pin.Profiles[t.Profile])
	t.Hindrances = t.Pin.Hindrances(launch)
	if t.WhyTyped == "" {
		launch.Link = t.Link
	}
	if err := t.save(start); err != nil {
		return plan, err
	}
	plan.Dir = launch.Cwd
	plan.Retyped = true
	plan.Argv, plan.Env, err = t.Pin.Prepare(launch)
	return plan, err
}

// checkSeats tries one seat of each harness that a profile names, with a seat's own profile if there is one.
func (h Host) checkSeats(pin profiles.Pin) []Check {
	client := herdr.Client{Socket: herdr.SocketPath(os.Getenv)}
	if _, err := client.Version(); err != nil {
		return []Check{{Name: seatCheck, OK: true, Detail: "none was tried, since Herdr is not running", Fix: "start herdr, and run this again"}}
	}
	var checks []Check
	tried := map[string]bool{}
	for _, name := range slices.Concat(slices.Sorted(maps.Values(pin.Seats)), slices.Sorted(maps.Keys(pin.Profiles))) {
		profile := pin.Profiles[name]
		if tried[profile.Harness] {
			continue
		}
		tried[profile.Harness] = true
		check, err := h.try(client, pin, profile)
		if err != nil {
			check = failed(seatCheck, err)
		}
		check.Detail = fmt.Sprintf("%s, on %s, %s", name, profile.Harness, check.Detail)
		checks = append(checks, check)
	}
	return checks
}

// try runs a trial, and takes away all that it has made.
func (h Host) try(client herdr.Client, pin profiles.Pin, profile profiles.Profile) (Check, error) {
	instance := strings.ToLower(rand.Text()[:8])
	folder := filepath.Join(h.Room.Run(), trialTag+"-"+instance)
	defer os.Remove(h.Room.Run())
	defer os.RemoveAll(folder)
	links := linkserver.New(linkserver.SocketIn(folder), time.Now, slog.New(slog.DiscardHandler))
	address, err := links.Issue(folder, 0)
	if err != nil {
		return Check{}, err
	}
	if err := links.Open(folder, linkserver.Config{Decode: profiles.Decoder(profile.Harness), Changed: func() {}}); err != nil {
		return Check{}, err
	}
	stop, err := links.Listen()
	if err != nil {
		return Check{}, err
	}
	defer stop()

	start := shell.Start{Folder: filepath.Join(folder, "start"), Instance: instance, Program: profiles.Program(profile.Harness)}
	if err := (trial{Pin: pin, Profile: profile.Name, Link: address}).save(start); err != nil {
		return Check{}, err
	}
	pane, err := client.CreateWorkspace("maestro doctor", h.Room.Run(), map[string]string{slp.EnvLauncher: h.Room.Launcher()})
	if err != nil {
		return Check{}, err
	}
	defer func() {
		_ = client.CloseWorkspace(pane.WorkspaceID)
		t, _ := readTrial(start)
		_ = profiles.RemoveCopies(t.Dirs, trialTag)
	}()
	watch := trialWatch{
		client: client, pane: pane.ID, start: start, launcher: h.Room.Launcher(),
		link: links.Link(folder, ""), agent: profiles.Named(profile.Harness).Info().Agent, began: time.Now(),
	}
	return watch.await()
}
