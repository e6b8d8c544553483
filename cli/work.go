package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"maestro/runtime/api"
	"maestro/runtime/slp"
)

func (a *app) work() *cobra.Command {
	return group("work", "Add, take, note, return and accept work", "  maestro work take w2", a.add(), a.take(), a.note(), a.handBack(), a.accept())
}

// onItem makes a command whose first argument is an item, and whose second, if any, is a text.
func (a *app) onItem(r *api.Request, use, short, example string) *cobra.Command {
	cmd := command(use, short, example, func(_ *cobra.Command, args []string) error {
		r.Subject, r.Text = args[0], strings.Join(args[1:], "")
		return a.operate(*r)
	})
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	return cmd
}

func (a *app) add() *cobra.Command {
	r := api.Request{Op: api.OpAdd}
	cmd := command("add <objective>", "Add an item: the Lead for a Peer, the Team Supervisor for the Lead",
		`maestro work add "Add POST /cart in api/cart.go; prove it with go test ./api" --to api`,
		func(_ *cobra.Command, args []string) error {
			r.Text = args[0]
			return a.operate(r)
		})
	flag(cmd, &r.To, "to", "peer", "the Peer to open or reuse")
	flag(cmd, &r.Profile, "profile", "name", "the profile of a new Peer")
	cmd.Flags().BoolVar(&r.Worktree, "worktree", false, "open the Peer in a git worktree of its own")
	return cmd
}

func (a *app) take() *cobra.Command {
	r := api.Request{Op: api.OpTake}
	return a.onItem(&r, "take <id>", "Take your OPEN item or your rework, and read it in full", "maestro work take w2")
}

func (a *app) note() *cobra.Command {
	r := api.Request{Op: api.OpNote}
	var blocked, rework bool
	cmd := a.onItem(&r, "note <id> <text>", "Record context, ask one seat up, or send a return back",
		`maestro work note w2 "Which currency do prices use?" --blocked
maestro work note shop:w1 - <<'EOF'
Use "EUR", not $.
EOF`)
	cmd.PreRun = func(*cobra.Command, []string) {
		if blocked {
			r.Flag = slp.Blocked
		} else if rework {
			r.Flag = slp.Rework
		}
	}
	cmd.Flags().BoolVar(&blocked, "blocked", false, "ask the seat above, and keep the item")
	cmd.Flags().BoolVar(&rework, "rework", false, "as its reviewer, let the assignee take a RETURNED item again")
	cmd.MarkFlagsMutuallyExclusive("blocked", "rework")
	return cmd
}

func (a *app) handBack() *cobra.Command {
	r := api.Request{Op: api.OpReturn}
	cmd := a.onItem(&r, "return <id> <result>", "Hand the item that you hold to its reviewer",
		`maestro work return w2 "POST /cart is in api/cart.go" --proof "go test ./api: ok"`)
	flag(cmd, &r.Proof, "proof", "text", "what you ran and saw")
	flag(cmd, &r.Blocker, "blocker", "text", "why you cannot go on")
	flag(cmd, &r.Risk, "risk", "text", "what may still be wrong")
	return cmd
}

func (a *app) accept() *cobra.Command {
	r, outcome := api.Request{Op: api.OpAccept}, string(slp.Accepted)
	cmd := a.onItem(&r, "accept <id>", "As its reviewer, accept a RETURNED item, or cancel one",
		"maestro work accept w2\nmaestro work accept w3 --outcome cancelled --reason \"no longer needed\"")
	cmd.PreRun = func(*cobra.Command, []string) { r.Flag = slp.Flag(strings.ToLower(outcome)) }
	flag(cmd, &outcome, "outcome", "outcome", "accepted (the default) or cancelled", string(slp.Accepted), string(slp.Cancelled))
	flag(cmd, &r.Reason, "reason", "text", "what you checked, or why it is cancelled")
	return cmd
}

func (a *app) decide() *cobra.Command {
	r, scope := api.Request{Op: api.OpDecide}, ""
	cmd := command("decide <choice>", "Record a settled choice", `maestro decide "Store prices in cents" --why "no rounding" --work w2`,
		func(_ *cobra.Command, args []string) error {
			r.Text, r.Scope = args[0], slp.Scope(strings.ToLower(scope))
			return a.operate(r)
		})
	flag(cmd, &r.Reason, "why", "text", "the reason (required)")
	flag(cmd, &r.Work, "work", "id", "the item that it concerns")
	flag(cmd, &r.Replaces, "replaces", "id", "the decision that it replaces")
	flag(cmd, &scope, "scope", "scope", "at the Hub: owner (the default) or cross-team", string(slp.ScopeOwner), string(slp.ScopeCrossTeam))
	_ = cmd.MarkFlagRequired("why")
	_ = cmd.RegisterFlagCompletionFunc("work", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return a.workIDs(), cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

func (a *app) status() *cobra.Command {
	r := api.Request{Op: api.OpStatus}
	cmd := command("status [<id>]", "Show what needs you, or an item or decision in full", "maestro status\nmaestro status shop:w3",
		func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				r.Subject = args[0]
				if _, err := slp.ParseRef(r.Subject, "wdh"); err != nil {
					return err
				}
			}
			return a.operate(r)
		})
	cmd.Flags().BoolVar(&r.All, "all", false, "add stopped generations; in a seat, DONE items and standing decisions")
	flag(cmd, &r.Ready, "ready", "challenge", "as a seat, answer the first prompt")
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	return cmd
}
