package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"maestro/profiles"
	"maestro/profiles/harness"
	"maestro/profiles/harness/linkclient"
	"maestro/runtime/slp"
)

// hook is what a harness runs to tell its link of one event.
func hook() *cobra.Command {
	return command("hook <harness> <address>", "Be a harness's hook", "", func(cmd *cobra.Command, args []string) error {
		hooker, ok := profiles.Named(args[0]).(harness.Hooker)
		if !ok {
			return slp.Errorf(slp.HarnessNotFound, "%q has no hooks", args[0])
		}
		ctx, cancel := context.WithCancel(cmd.Context())
		defer cancel()
		go cancelOnceOrphaned(cancel)
		// A failure must not show in the seat's pane, and exit status 2 would refuse its command.
		// The link's silence tells of it.
		if client, err := linkclient.New(args[1], ""); err == nil {
			_ = hooker.Hook(ctx, client, os.Stdin, os.Stdout)
		}
		return nil
	})
}

// cancelOnceOrphaned ends a hook that still waits when its harness has been killed.
func cancelOnceOrphaned(cancel context.CancelFunc) {
	for parent := os.Getppid(); os.Getppid() == parent; {
		time.Sleep(time.Second)
	}
	cancel()
}
