package e2e

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"maestro/scripts/rig"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
)

// A realTap stands on Herdr's socket and counts what all but the test itself ask of each pane.
type realTap struct {
	mutex        sync.Mutex
	typed, looks map[string]int
	// pasted is set from a paste until its Enter, which counts as one with it.
	pasted map[string]bool
}

// realTapHerdr must come before a team, to which a new socket file means a restart.
func realTapHerdr(t *testing.T, w *rig.World) *realTap {
	public := w.Client.Socket
	w.Client.Socket += ".own"
	w.Check(os.Rename(public, w.Client.Socket))
	listener, err := net.Listen("unix", public)
	w.Check(err)
	t.Cleanup(func() { listener.Close() })
	tap := &realTap{typed: map[string]int{}, looks: map[string]int{}, pasted: map[string]bool{}}
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go tap.relay(caller, w.Client.Socket)
		}
	}()
	return tap
}

func (tap *realTap) relay(caller net.Conn, socket string) {
	defer caller.Close()
	line, _ := bufio.NewReader(caller).ReadBytes('\n')
	var request struct {
		Method string
		Params struct {
			Target, Text string
			Keys         []string
			Pane         string `json:"pane_id"`
		}
	}
	_ = json.Unmarshal(line, &request)
	tap.mutex.Lock()
	pane := cmp.Or(request.Params.Pane, request.Params.Target)
	hasKeys := len(request.Params.Keys) > 0
	switch {
	case request.Method == "agent.get":
		tap.looks[pane]++
	case request.Method == "agent.send_keys" && hasKeys && tap.pasted[pane]:
		tap.pasted[pane] = false
	case request.Params.Text != "" || hasKeys:
		tap.typed[pane]++
		tap.pasted[pane] = request.Method == "pane.send_input" && !hasKeys
	}
	tap.mutex.Unlock()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	_, _ = server.Write(line)
	go func() { _, _ = io.Copy(io.Discard, caller); server.Close() }()
	_, _ = io.Copy(caller, server)
}

func (tap *realTap) counts(pane string) (typed, looks int) {
	tap.mutex.Lock()
	defer tap.mutex.Unlock()
	return tap.typed[pane], tap.looks[pane]
}

// remove gives Herdr its socket back.
func (tap *realTap) remove(w *rig.World) {
	own := w.Client.Socket
	w.Client.Socket = strings.TrimSuffix(own, ".own")
	w.Check(os.Rename(own, w.Client.Socket))
}
