package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// completionTimeout keeps a Tab from hanging the shell.
const completionTimeout = time.Second

func firstArgument(choices func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return choices(), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) workIDs() (ids []string) {
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	var work []api.ItemView
	if inSeat() {
		status, _ := call[api.Status](ctx, a, &api.StatusRequest{All: true})
		work = status.Work
	} else {
		board, _ := call[api.Board](ctx, a, &api.WatchRequest{})
		for _, team := range board.Teams {
			work = append(work, team.Work...)
		}
	}
	for _, w := range work {
		ids = append(ids, cobra.CompletionWithDesc(a.out.ItemID(w), string(w.State)+" "+slp.Shorten(w.Objective, 60)))
	}
	return ids
}

// teamIDs asks as the Hub would, since a report is wanted from anywhere.
func (a *app) teamIDs(stoppedToo bool) (ids []string) {
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	request := &api.StatusRequest{All: stoppedToo}
	request.Caller.Cwd = string(a.room)
	status, _ := call[api.Status](ctx, a, request)
	for _, team := range status.Teams {
		ids = append(ids, team.TeamID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
