package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"maestro/plugin/channel"
	"maestro/plugin/daemon"
	"maestro/plugin/herdr"
	"maestro/profiles"
	"maestro/runtime/slp"
)

// call sends a request to the plugin process, which it starts if need be, and returns the data.
func call[T any](ctx context.Context, a *app, r slp.Request) (data T, err error) {
	return callWith[T](ctx, a, r, func() (bool, error) {
		if _, err := os.Stat(string(a.room)); err != nil {
			return false, slp.Errorf(slp.RoleUnproven, "this is no team's seat, and there is no Hub room at %s yet", a.room).
				Hintf("maestro install, then: cd %s", slp.ShellQuote(string(a.room)))
		}
		return daemon.Start(a.room)
	})
}

func callWith[T any](ctx context.Context, a *app, r slp.Request, start func() (bool, error)) (data T, err error) {
	if err := r.Validate(); err != nil {
		return data, err
	}
	// Ids that rise with time keep the store's index of them cheap.
	r.ID = strconv.FormatInt(time.Now().UnixMilli(), 36) + strconv.FormatUint(rand.Uint64(), 36)
	r.Brief = r.Brief || !a.json
	if r.Caller.Cwd == "" {
		r.Caller = caller()
	}
	request, _ := json.Marshal(r)
	client := channel.Client{Socket: a.room.Socket(), Folder: cmp.Or(os.Getenv(slp.EnvChannel), a.room.Channel()), Start: start}
	answer, err := client.Call(ctx, request)
	if err != nil {
		return data, err
	}
	var reply slp.Reply[T]
	if err := json.Unmarshal(answer, &reply); err != nil {
		return data, err
	}
	if len(reply.Waiting) > 0 {
		a.waiting = reply.Waiting
	}
	if reply.Error != nil {
		return data, reply.Error
	}
	return reply.Data, nil
}

func inSeat() bool { return os.Getenv(slp.EnvInstance) != "" }

// caller is what this process knows of itself.
func caller() slp.Caller {
	c := slp.Caller{
		Instance: os.Getenv(slp.EnvInstance), PaneID: os.Getenv("HERDR_PANE_ID"), Socket: herdr.SocketPath(os.Getenv),
		Conversations: profiles.Conversations(os.Getenv), Cwd: "/",
	}
	if c.Instance == "" {
		if cwd, err := os.Getwd(); err == nil {
			c.Cwd = realPath(cwd)
		}
	}
	return c
}

// launchingCaller adds what a start or a launch needs to know of this process's shell.
func launchingCaller() slp.Caller {
	c := caller()
	c.Harnesses, c.Dirs, c.PID = profiles.Installed(os.Getenv("PATH")), profiles.DirsFrom(os.Getenv), os.Getpid()
	return c
}

// operate sends a request, and prints its data as JSON or has show print it as text.
func operate[T any](a *app, r slp.Request, show func(T)) error {
	if err := readTexts(&r); err != nil {
		return err
	}
	if a.json {
		data, err := call[json.RawMessage](context.Background(), a, r)
		if err == nil {
			a.printJSON(data)
		}
		return err
	}
	data, err := call[T](context.Background(), a, r)
	if err == nil {
		show(data)
	}
	return err
}
