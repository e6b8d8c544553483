package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
)

// A Policy is what Codex has read of its settings, wherever an organization may have put them.
type Policy struct {
	// Layers has the layer that outranks all others first.
	Layers []struct {
		Name   struct{ Type string }
		Config object
	}
	Requirements Requirements
}

// Requirements are what no setting or flag can overrule. A nil list allows anything.
type Requirements struct {
	AllowedSandboxModes       []string
	AllowedPermissionProfiles map[string]bool
	DefaultPermissions        string
}

// ReadPolicy asks an app-server of its own, which opens no thread.
func ReadPolicy(ctx context.Context, program string) (Policy, error) {
	cmd := exec.CommandContext(ctx, program, "app-server")
	input, output, err := startPiped(cmd)
	if err != nil {
		return Policy{}, err
	}
	// npm's codex is a script, whose child would keep the pipe open.
	stop := context.AfterFunc(ctx, func() { _ = output.Close() })
	defer stop()
	policy, err := askPolicy(json.NewEncoder(input), json.NewDecoder(output))
	_ = input.Close()
	_ = cmd.Wait()
	return policy, err
}

func askPolicy(requests *json.Encoder, replies *json.Decoder) (Policy, error) {
	var policy Policy
	for i, request := range []struct {
		method string
		params object
	}{
		{"initialize", object{"clientInfo": object{"name": "maestro", "version": "1"}, "capabilities": object{"experimentalApi": true}}},
		{"config/read", object{"includeLayers": true}},
		{"configRequirements/read", nil},
	} {
		err := requests.Encode(message{ID: encode(i), Method: request.method, Params: encode(request.params)})
		var reply message
		for err == nil && (reply.ID == nil || !reply.isReply()) {
			reply = message{}
			err = replies.Decode(&reply)
		}
		if err == nil {
			err = reply.decodeResult(&policy)
		}
		if err != nil {
			return Policy{}, fmt.Errorf("%s: %w", request.method, err)
		}
	}
	return policy, nil
}
