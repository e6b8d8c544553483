package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// A command that is one request has that request as its options: flags and arguments go straight into it.

func (a *app) workCommand() *cobra.Command {
	return group("work", "Add, take, note, return and accept work", "  maestro work take w2",
		a.addCommand(), a.takeCommand(), a.noteCommand(), a.returnCommand(), a.acceptCommand())
}

func endTurnFlag(cmd *cobra.Command, head *api.Header) {
	cmd.Flags().BoolVar(&head.EndTurn, "end-turn", false, "as a seat, end your turn with no further model request")
}

func (a *app) addCommand() *cobra.Command {
	var opts api.AddRequest
	cmd := command("add <objective>", "Add an item: the Lead for a Peer, the Team Supervisor for the Lead",
		`maestro work add "Add POST /cart in api/cart.go; prove it with go test ./api" --to api`,
		func(cmd *cobra.Command, args []string) error {
			opts.Objective = args[0]
			return a.operate(cmd.Context(), &opts, &opts.Objective)
		})
	flag(cmd, &opts.To, "to", "peer", "the Peer to open or reuse")
	flag(cmd, &opts.Profile, "profile", "name", "the profile of a new Peer")
	cmd.Flags().BoolVar(&opts.Worktree, "worktree", false, "open the Peer in a git worktree of its own")
	endTurnFlag(cmd, &opts.Header)
	return cmd
}

func (a *app) takeCommand() *cobra.Command {
	var opts api.TakeRequest
	cmd := command("take <id>", "Take your OPEN item or your rework, and read it in full", "maestro work take w2",
		func(cmd *cobra.Command, args []string) error {
			opts.Item = args[0]
			return a.operate(cmd.Context(), &opts)
		})
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	endTurnFlag(cmd, &opts.Header)
	return cmd
}

type noteOptions struct {
	api.NoteRequest
	blocked, rework bool
}

func (a *app) noteCommand() *cobra.Command {
	var opts noteOptions
	cmd := command("note <id> <text>", "Record context, ask one seat up, or send a return back",
		`maestro work note w2 "Which currency do prices use?" --blocked
maestro work note shop:w1 - <<'EOF'
Use "EUR", not $.
EOF`,
		func(cmd *cobra.Command, args []string) error {
			opts.Item = args[0]
			opts.Text = args[1]
			return a.runNote(cmd.Context(), &opts)
		})
	cmd.Flags().BoolVar(&opts.blocked, "blocked", false, "ask the seat above, and keep the item")
	cmd.Flags().BoolVar(&opts.rework, "rework", false, "as its reviewer, let the assignee take a RETURNED item again")
	cmd.MarkFlagsMutuallyExclusive("blocked", "rework")
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	endTurnFlag(cmd, &opts.Header)
	return cmd
}

func (a *app) runNote(ctx context.Context, opts *noteOptions) error {
	switch {
	case opts.blocked:
		opts.Flag = slp.Blocked
	case opts.rework:
		opts.Flag = slp.Rework
	}
	return a.operate(ctx, &opts.NoteRequest, &opts.Text)
}

func (a *app) returnCommand() *cobra.Command {
	var opts api.ReturnRequest
	cmd := command("return <id> <result>", "Hand the item that you hold to its reviewer",
		`maestro work return w2 "POST /cart is in api/cart.go" --proof "go test ./api: ok"`,
		func(cmd *cobra.Command, args []string) error {
			opts.Item = args[0]
			opts.Result = args[1]
			return a.runReturn(cmd.Context(), &opts)
		})
	flag(cmd, &opts.Proof, "proof", "text", "what you ran and saw")
	flag(cmd, &opts.Blocker, "blocker", "text", "why you cannot go on")
	flag(cmd, &opts.Risk, "risk", "text", "what may still be wrong")
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	endTurnFlag(cmd, &opts.Header)
	return cmd
}

type acceptOptions struct {
	api.AcceptRequest
	outcome string
}

func (a *app) acceptCommand() *cobra.Command {
	opts := acceptOptions{outcome: string(slp.Accepted)}
	cmd := command("accept <id>", "As its reviewer, accept a RETURNED item, or cancel one",
		"maestro work accept w2\nmaestro work accept w3 --outcome cancelled --reason \"no longer needed\"",
		func(cmd *cobra.Command, args []string) error {
			opts.Item = args[0]
			return a.runAccept(cmd.Context(), &opts)
		})
	flag(cmd, &opts.outcome, "outcome", "outcome", "accepted (the default) or cancelled", string(slp.Accepted), string(slp.Cancelled))
	flag(cmd, &opts.Reason, "reason", "text", "what you checked, or why it is cancelled")
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	endTurnFlag(cmd, &opts.Header)
	return cmd
}

func (a *app) runAccept(ctx context.Context, opts *acceptOptions) error {
	opts.Outcome = slp.Flag(strings.ToLower(opts.outcome))
	return a.operate(ctx, &opts.AcceptRequest, &opts.Reason)
}

type decideOptions struct {
	api.DecideRequest
	scope string
}

func (a *app) decideCommand() *cobra.Command {
	var opts decideOptions
	cmd := command("decide <choice>", "Record a settled choice", `maestro decide "Store prices in cents" --why "no rounding" --work w2`,
		func(cmd *cobra.Command, args []string) error {
			opts.Choice = args[0]
			return a.runDecide(cmd.Context(), &opts)
		})
	flag(cmd, &opts.Why, "why", "text", "the reason (required)")
	flag(cmd, &opts.Work, "work", "id", "the item that it concerns")
	flag(cmd, &opts.Replaces, "replaces", "id", "the decision that it replaces")
	flag(cmd, &opts.scope, "scope", "scope", "at the Hub: owner (the default) or cross-team", string(slp.ScopeOwner), string(slp.ScopeCrossTeam))
	_ = cmd.MarkFlagRequired("why")
	_ = cmd.RegisterFlagCompletionFunc("work", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return a.workIDs(), cobra.ShellCompDirectiveNoFileComp
	})
	endTurnFlag(cmd, &opts.Header)
	return cmd
}

func (a *app) runDecide(ctx context.Context, opts *decideOptions) error {
	opts.Scope = slp.Scope(strings.ToLower(opts.scope))
	return a.operate(ctx, &opts.DecideRequest, &opts.Choice, &opts.Why)
}

func (a *app) statusCommand() *cobra.Command {
	var opts api.StatusRequest
	cmd := command("status [<id>]", "Show what needs you, or an item or decision in full", "maestro status\nmaestro status shop:w3",
		func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				opts.Record = args[0]
				// An empty id, as from an unset variable, must not pass for none.
				if _, err := slp.ParseRef(opts.Record, slp.AnyRecord); err != nil {
					return err
				}
			}
			return a.operate(cmd.Context(), &opts)
		})
	cmd.Flags().BoolVar(&opts.All, "all", false, "add stopped generations; in a seat, DONE items and standing decisions")
	flag(cmd, &opts.From, "from", "place", "print a long record from a place that an earlier output names")
	flag(cmd, &opts.Ready, "ready", "challenge", "as a seat, answer the first prompt")
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	return cmd
}
