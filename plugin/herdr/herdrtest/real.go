package herdrtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"maestro/plugin/herdr"
)

// These two checks are the only calls to the network that Herdr makes unasked.
const realConfig = "onboarding = false\n[update]\nversion_check = false\nmanifest_check = false\n"

const realPatience = 20 * time.Second

// Real is the herdr on this process's PATH, run as a server that knows only Options.Env.
type Real struct {
	options Options
	client  herdr.Client
	pid     int // 0 while down
}

// StartReal starts a real server with no workspace. Its settings and output go in HOME.
func StartReal(options Options) (*Real, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	r := &Real{options: options, client: herdr.Client{Socket: options.Socket}}
	if err := r.Up(); err != nil {
		return nil, err
	}
	return r, nil
}

// Up starts the server and waits until it answers.
func (r *Real) Up() error {
	if r.pid != 0 {
		return errors.New("herdrtest: the server is up already")
	}
	dir := registry{r.options.getenv}.configDir()
	config := filepath.Join(dir, "herdrtest.toml")
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(config, []byte(realConfig), 0o600)); err != nil {
		return err
	}
	output, err := os.Create(filepath.Join(dir, "herdrtest.log"))
	if err != nil {
		return err
	}
	defer output.Close()
	cmd := exec.Command("herdr", "server")
	cmd.Env = slices.Concat(r.options.Env, []string{"HERDR_SOCKET_PATH=" + r.options.Socket, "HERDR_CONFIG_PATH=" + config, "HERDR_DISABLE_SOUND=1"})
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = r.options.getenv("HOME"), output, output, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("herdrtest: the real Herdr must be on PATH: %w", err)
	}
	r.pid = cmd.Process.Pid
	go func() { _ = cmd.Wait() }()
	if !within(realPatience, r.answers) {
		r.Down()
		text, _ := os.ReadFile(output.Name())
		return fmt.Errorf("herdrtest: herdr server did not answer on %s: %s", r.options.Socket, text)
	}
	return nil
}

// answers asks the server's main loop, which ping does not reach.
func (r *Real) answers() bool { return r.client.Call("workspace.list", nil, nil) == nil }

// Down stops the server, which saves its layout and ends its panes.
func (r *Real) Down() {
	if r.pid == 0 {
		return
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if !running(r.pid) || syscall.Kill(r.pid, signal) != nil || within(realPatience, func() bool { return !running(r.pid) }) {
			break
		}
	}
	r.pid = 0
}

// Close stops the server.
func (r *Real) Close() { r.Down() }

// Handoff has the server start its successor, and waits until that has taken over.
func (r *Real) Handoff() error {
	if err := r.client.Call("server.live_handoff", nil, nil); err != nil {
		return err
	}
	if !within(realPatience, func() bool { return !running(r.pid) && r.answers() }) {
		return errors.New("herdrtest: no server took over")
	}
	conn, err := net.Dial("unix", r.options.Socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return err
	}
	var unknownPeer error
	err = raw.Control(func(fd uintptr) { r.pid, unknownPeer = peerProcess(int(fd)) })
	return errors.Join(err, unknownPeer)
}
