package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"maestro/runtime/slp"
)

// Environment picks the variables that a desktop notifier or a web request needs of a person's.
func Environment(environ []string) []string {
	names := []string{
		"HOME", "PATH", "USER", "LOGNAME", "LANG", "LC_ALL", "TMPDIR", "TZ", "XDG_CONFIG_HOME",
		"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "WSL_INTEROP",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR",
	}
	var picked []string
	for _, variable := range environ {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains(names, strings.ToUpper(name)) {
			picked = append(picked, variable)
		}
	}
	return picked
}

// A command is the person's notify line, ready to run.
type command struct {
	line  string
	dir   string
	env   []string
	limit time.Duration
}

// run gives the command one message. Its error reads on from "the notify command".
func (c command) run(ctx context.Context, message Message) error {
	ctx, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	input, err := json.Marshal(message)
	if err != nil {
		return err
	}
	var complaint prefixBuffer
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", c.line)
	cmd.Dir = c.dir
	cmd.Env = slices.Concat(Environment(os.Environ()), c.env, []string{"MAESTRO_TITLE=" + message.Title, "MAESTRO_BODY=" + message.Body})
	cmd.Stdin = bytes.NewReader(append(input, '\n'))
	cmd.Stderr = &complaint
	// In a group of its own, a command that hangs is ended with all that it has started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second

	err = cmd.Run()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // it may leave a sound playing
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("did not end within %s", c.limit)
	case len(complaint) == 0:
		return fmt.Errorf("failed (%w)", err)
	}
	return fmt.Errorf("failed (%w): %s", err, slp.Shorten(string(complaint), slp.SummaryLength))
}

// A prefixBuffer keeps the start of what is written to it.
type prefixBuffer []byte

func (b *prefixBuffer) Write(p []byte) (int, error) {
	const limit = 4096
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}
