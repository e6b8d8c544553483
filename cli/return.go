package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"maestro/cli/check"
	"maestro/runtime/api"
	"maestro/runtime/slp"
)

// runReturn sends a return. If only the team's check stands in its way, it runs that and sends
// the return again, with the result.
func (a *app) runReturn(ctx context.Context, opts *api.ReturnRequest) error {
	err := a.operate(ctx, opts, &opts.Result, &opts.Proof, &opts.Blocker, &opts.Risk)
	if err == nil {
		return nil
	}
	order := slp.AsError(err).CheckDue
	if order == nil {
		return err
	}
	// A harness may kill a slow command with no warning, so the way on is printed beforehand.
	slow := time.AfterFunc(time.Second, func() {
		fmt.Fprintln(os.Stderr, "the team's check is running; wait for its result. If your tool's time limit ends it, nothing is returned: "+
			"return again with a longer limit, or in the background")
	})
	result, err := check.Run(ctx, *order)
	slow.Stop()
	if err != nil {
		return slp.Errorf(slp.CheckFailed, "%s was not returned, since the team's check could not run in %s: %v", opts.Item, order.Dir, err).
			Hintf(`mend that and return again, or ask: maestro work note %s "<what is wrong>" --blocked`, opts.Item)
	}
	opts.Check = &result
	return a.operate(ctx, opts)
}
