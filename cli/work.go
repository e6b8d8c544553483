package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"maestro/runtime/slp"
)

func (a *app) work() *cobra.Command {
	return group("work", "Add, take, note, return and accept work", "  maestro work take w2", a.add(), a.take(), a.note(), a.handBack(), a.accept())
}

// onItem makes a command whose first argument is an item, and whose second, if any, is a text.
func (a *app) onItem(r *slp.Request, use, short, example string, run func() error) *cobra.Command {
	cmd := command(use, short, example, func(_ *cobra.Command, args []string) error {
		r.Subject, r.Text = args[0], strings.Join(args[1:], "")
		return run()
	})
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	return cmd
}

// showResult prints an operation's one line, and what comes next.
func (a *app) showResult(line func(slp.ItemView) string) func(slp.WorkResult) {
	return func(result slp.WorkResult) {
		a.printf("%s %s%s\n", itemID(result.Work), line(result.Work), already(result.Guide))
		a.showNext(result.Guide)
	}
}

func (a *app) add() *cobra.Command {
	r := slp.Request{Op: slp.OpAdd}
	cmd := command("add <objective>", "Add an item: the Lead for a Peer, the Team Supervisor for the Lead",
		`maestro work add "Add POST /cart in api/cart.go; prove it with go test ./api" --to api`,
		func(_ *cobra.Command, args []string) error {
			r.Text = args[0]
			return operate(a, r, a.showResult(func(w slp.ItemView) string { return string(w.State) + " for " + string(w.AssignedTo) }))
		})
	flag(cmd, &r.To, "to", "peer", "the Peer to open or reuse")
	flag(cmd, &r.Profile, "profile", "name", "the profile of a new Peer")
	cmd.Flags().BoolVar(&r.Worktree, "worktree", false, "open the Peer in a git worktree of its own")
	return cmd
}

func (a *app) take() *cobra.Command {
	r := slp.Request{Op: slp.OpTake}
	return a.onItem(&r, "take <id>", "Take your OPEN item or your rework, and read it in full", "maestro work take w2",
		func() error { return operate(a, r, a.showRecord) })
}

func (a *app) note() *cobra.Command {
	r := slp.Request{Op: slp.OpNote}
	var blocked, rework bool
	cmd := a.onItem(&r, "note <id> <text>", "Record context, ask one seat up, or send a return back",
		`maestro work note w2 "Which currency do prices use?" --blocked
maestro work note shop:w1 - <<'EOF'
Use "EUR", not $.
EOF`, func() error {
			line := "noted"
			if blocked {
				r.Flag, line = slp.Blocked, "noted, and the seat above you is asked"
			} else if rework {
				r.Flag, line = slp.Rework, "sent back for rework"
			} else if !inSeat() {
				line = "noted, and the Team Supervisor is told"
			}
			return operate(a, r, a.showResult(func(slp.ItemView) string { return line }))
		})
	cmd.Flags().BoolVar(&blocked, "blocked", false, "ask the seat above, and keep the item")
	cmd.Flags().BoolVar(&rework, "rework", false, "as its reviewer, let the assignee take a RETURNED item again")
	cmd.MarkFlagsMutuallyExclusive("blocked", "rework")
	return cmd
}

func (a *app) handBack() *cobra.Command {
	r := slp.Request{Op: slp.OpReturn}
	cmd := a.onItem(&r, "return <id> <result>", "Hand the item that you hold to its reviewer",
		`maestro work return w2 "POST /cart is in api/cart.go" --proof "go test ./api: ok"`, func() error {
			return operate(a, r, a.showResult(func(w slp.ItemView) string { return string(w.State) + " to " + string(w.AssignedTo.Above()) }))
		})
	flag(cmd, &r.Proof, "proof", "text", "what you ran and saw")
	flag(cmd, &r.Blocker, "blocker", "text", "why you cannot go on")
	flag(cmd, &r.Risk, "risk", "text", "what may still be wrong")
	return cmd
}

func (a *app) accept() *cobra.Command {
	r, outcome := slp.Request{Op: slp.OpAccept}, string(slp.Accepted)
	cmd := a.onItem(&r, "accept <id>", "As its reviewer, accept a RETURNED item, or cancel one",
		"maestro work accept w2\nmaestro work accept w3 --outcome cancelled --reason \"no longer needed\"", func() error {
			r.Flag = slp.Flag(strings.ToLower(outcome))
			return operate(a, r, a.showResult(func(w slp.ItemView) string { return string(w.State) + ": " + string(w.AcceptanceOutcome) }))
		})
	flag(cmd, &outcome, "outcome", "outcome", "accepted (the default) or cancelled", string(slp.Accepted), string(slp.Cancelled))
	flag(cmd, &r.Reason, "reason", "text", "what you checked, or why it is cancelled")
	return cmd
}

func (a *app) decide() *cobra.Command {
	r, scope := slp.Request{Op: slp.OpDecide}, ""
	cmd := command("decide <choice>", "Record a settled choice", `maestro decide "Store prices in cents" --why "no rounding" --work w2`,
		func(_ *cobra.Command, args []string) error {
			r.Text, r.Scope = args[0], slp.Scope(strings.ToLower(scope))
			return operate(a, r, func(result slp.DecisionResult) {
				told := ""
				if result.Decision.WorkID != "" && !inSeat() {
					told = ", and the Team Supervisor is told"
				}
				a.printf("%s decided (%s)%s\n", result.Decision.ID, decisionLinks(result.Decision), told)
				a.showNext(result.Guide)
			})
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
	r := slp.Request{Op: slp.OpStatus}
	cmd := command("status [<id>]", "Show what needs you, or an item or decision in full", "maestro status\nmaestro status shop:w3",
		func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return operate(a, r, func(status slp.Status) { a.showStatus(status, r.All) })
			}
			r.Subject = args[0]
			ref, err := slp.ParseRef(r.Subject, "wdh")
			switch {
			case err != nil:
				return err
			case ref.Kind == slp.WorkRecord:
				return operate(a, r, a.showRecord)
			}
			return operate(a, r, func(result slp.DecisionResult) {
				showDecision(a.out, result.Decision)
				a.showNext(result.Guide)
			})
		})
	cmd.Flags().BoolVar(&r.All, "all", false, "add stopped generations; in a seat, DONE items and standing decisions")
	flag(cmd, &r.Ready, "ready", "challenge", "as a seat, answer the first prompt")
	cmd.ValidArgsFunction = firstArgument(a.workIDs)
	return cmd
}
