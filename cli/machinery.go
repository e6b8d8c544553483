package cli

import (
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"maestro/plugin"
	"maestro/plugin/daemon"
	"maestro/plugin/herdr"
	"maestro/plugin/worktree"
	"maestro/runtime/api"
	"maestro/runtime/show"
)

func (a *app) machinery() *cobra.Command {
	cmd := group("slp", "Held notices, restore, and other machinery", "  maestro slp status", a.queues(), a.restore(), a.runtimeCommand(), a.apply(), a.diff())
	for _, internal := range []*cobra.Command{
		a.seatCommand(), a.herdrHelper(), a.look(), hook(),
		command("serve", "Be the plugin process", "", func(*cobra.Command, []string) error { return daemon.Serve(a.room) }),
		command("open-board", "Open the board over the pane in focus", "", func(*cobra.Command, []string) error {
			return herdr.Client{Socket: herdr.SocketPath(os.Getenv)}.OpenPluginOverlay(plugin.ID, plugin.BoardPane)
		}),
	} {
		internal.Hidden = true
		cmd.AddCommand(internal)
	}
	return cmd
}

func (a *app) queues() *cobra.Command {
	return command("status", "List the notices that are held or could not be delivered", "maestro slp status", func(cmd *cobra.Command, _ []string) error {
		return a.operate(cmd.Context(), &api.QueuesRequest{})
	})
}

func (a *app) restore() *cobra.Command {
	return command("restore", "Bring back seats and runtime panes after a Herdr restart; Herdr runs it by itself", "maestro slp restore",
		func(cmd *cobra.Command, _ []string) error {
			return a.operate(cmd.Context(), &api.RestoreRequest{})
		})
}

func (a *app) look() *cobra.Command {
	return command("look", "Pass on one of Herdr's events", "", func(cmd *cobra.Command, _ []string) error {
		var event struct {
			Data struct {
				PaneID string `json:"pane_id"`
			}
		}
		_ = json.Unmarshal([]byte(os.Getenv("HERDR_PLUGIN_EVENT_JSON")), &event)
		r := &api.LookRequest{Event: os.Getenv("HERDR_PLUGIN_EVENT")}
		r.Caller = caller()
		r.Caller.PaneID = event.Data.PaneID
		_, err := call[bool](cmd.Context(), a, r)
		return err
	})
}

func (a *app) diff() *cobra.Command {
	return command("diff <commit>", "Print the changes of a return from a worktree; status prints the line to run",
		"maestro slp diff 4f2a9c1", func(_ *cobra.Command, args []string) error {
			patch, err := worktree.Diff(worktree.Root(), args[0])
			if err != nil {
				return err
			}
			a.out.Either(map[string]any{"diff": patch}, func() { a.out.Printf("  %s\n", show.Indented(patch)) })
			return nil
		})
}

func (a *app) apply() *cobra.Command {
	var r api.ApplyRequest
	cmd := command("apply <project> <commit>", "Try a return before it is accepted, or recover unaccepted work; status prints the line to run",
		"maestro slp apply ~/code/shop 4f2a9c1", func(cmd *cobra.Command, args []string) error {
			project, err := projectPath(args[0])
			if err != nil {
				return err
			}
			r.Project = project
			r.Commit = args[1]
			r.Caller = launchingCaller()
			return a.operate(cmd.Context(), &r)
		})
	cmd.Flags().BoolVar(&r.Undo, "undo", false, "put back the files that this commit's merge replaced, byte for byte")
	return cmd
}
