package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"math/rand/v2"
	"os"
	"strconv"
	"time"

	"maestro/plugin/channel"
	"maestro/plugin/daemon"
	"maestro/plugin/git"
	"maestro/plugin/herdr"
	"maestro/plugin/notify"
	"maestro/profiles"
	"maestro/runtime/api"
	"maestro/runtime/slp"
	"maestro/store/files"
)

// operate sends a request, and prints its reply. texts are the request's fields that may be "-",
// for standard input.
func (a *app) operate(ctx context.Context, r api.Request, texts ...*string) error {
	if err := readPiped(texts...); err != nil {
		return err
	}
	output, err := a.printed(ctx, r)
	if err != nil {
		return err
	}
	a.out.Write(output)
	return nil
}

// printed returns a request's reply as the command prints it.
func (a *app) printed(ctx context.Context, r api.Request) ([]byte, error) {
	r.Head().Print = true
	answer, err := a.send(ctx, r)
	if err != nil {
		return nil, err
	}
	output, printed := bytes.CutPrefix(answer, []byte(api.Printed))
	if printed {
		return output, nil
	}
	// Only a refusal comes unprinted.
	_, err = decode[struct{}](a, answer)
	return nil, err
}

// call returns a request's data.
func call[T any](ctx context.Context, a *app, r api.Request) (data T, err error) {
	answer, err := a.send(ctx, r)
	if err != nil {
		return data, err
	}
	return decode[T](a, answer)
}

func decode[T any](a *app, answer []byte) (data T, err error) {
	var reply api.Reply[T]
	if err := json.Unmarshal(answer, &reply); err != nil {
		return data, err
	}
	if len(reply.Waiting) > 0 {
		a.out.Waiting = reply.Waiting
	}
	if reply.Error != nil {
		return data, reply.Error
	}
	return reply.Data, nil
}

// send takes a request to the plugin process, which it starts if need be.
func (a *app) send(ctx context.Context, r api.Request) ([]byte, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	head := r.Head()
	head.Op = r.Operation()
	// Ids that rise with time keep the store's index of them cheap.
	head.ID = strconv.FormatInt(time.Now().UnixMilli(), 36) + strconv.FormatUint(rand.Uint64(), 36)
	head.Form = cmp.Or(head.Form, a.out.Form)
	head.AwayFromHub = a.out.AwayFromHub
	if head.Caller.Cwd == "" {
		head.Caller = caller()
	}
	if a.hub && !inSeat() {
		head.Caller.Cwd = string(a.room)
	}
	client := channel.Client{Socket: a.room.Socket(), Folder: cmp.Or(os.Getenv(slp.EnvChannel), a.room.Channel())}
	client.Start = func() (bool, error) { return a.startPlugin(head.Op) }
	request, _ := json.Marshal(r)
	return client.Call(ctx, request)
}

func (a *app) startPlugin(op api.Op) (there bool, err error) {
	if _, err := os.Stat(string(a.room)); err != nil {
		return false, slp.Errorf(slp.RoleUnproven, "this is no team's seat, and there is no Hub room at %s yet", a.room).
			Hintf("maestro install, then run it again with --hub")
	}
	// A board that was left open must not undo an uninstall.
	if op == api.OpQuit || op == api.OpWatch && !files.Exists(a.room.Launcher()) {
		return false, slp.Errorf(slp.PluginUnavailable, "Maestro is not installed in %s", a.room).Hintf("maestro install")
	}
	return daemon.Start(a.room)
}

func inSeat() bool { return os.Getenv(slp.EnvInstance) != "" }

// caller is what this process knows of itself.
func caller() api.Caller {
	c := api.Caller{
		Instance: os.Getenv(slp.EnvInstance), PaneID: os.Getenv("HERDR_PANE_ID"), Socket: herdr.SocketPath(os.Getenv),
		Conversations: profiles.Conversations(os.Getenv), Cwd: "/",
	}
	if c.Instance == "" {
		if cwd, err := os.Getwd(); err == nil {
			c.Cwd = files.Real(cwd)
		}
	}
	return c
}

// launchingCaller adds what a start or a launch needs to know of this process's shell.
func launchingCaller() api.Caller {
	c := caller()
	c.GitEnv = git.Environment(os.Environ())
	c.NotifyEnv = notify.Environment(os.Environ())
	c.Harnesses, c.Dirs, c.PID = profiles.Installed(os.Getenv("PATH")), profiles.DirsFrom(os.Getenv), os.Getpid()
	return c
}
