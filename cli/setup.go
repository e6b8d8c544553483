package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"maestro/plugin/daemon"
	"maestro/plugin/install"
	"maestro/runtime/api"
	"maestro/runtime/show"
	"maestro/runtime/slp"
)

func (a *app) install() *cobra.Command {
	var noLink bool
	cmd := command("install", "Set up the Hub room, the profiles and the Herdr plugin", "maestro install", func(*cobra.Command, []string) error {
		checks, err := a.host().Install(!noLink)
		if err == nil {
			a.showChecks(checks, "\nnext: in a pane of Herdr's, maestro --hub team start <project> \"<objective>\"\n")
		}
		return err
	})
	cmd.Flags().BoolVar(&noLink, "no-link", false, "leave the plugin's registration to herdr plugin install")
	return cmd
}

func (a *app) uninstall() *cobra.Command {
	return command("uninstall", "Remove what install set up, and keep every record", "maestro uninstall", func(*cobra.Command, []string) error {
		checks, err := a.host().Uninstall()
		if err == nil {
			a.showChecks(checks, "")
		}
		return err
	})
}

func (a *app) doctor() *cobra.Command {
	return command("doctor", "Check the whole set-up, and name the fix for each failure", "maestro doctor", func(*cobra.Command, []string) error {
		checks := a.host().Doctor()
		at := slices.IndexFunc(checks, func(check install.Check) bool { return !check.OK })
		if at < 0 || !a.json {
			a.showChecks(checks, "")
		}
		if at < 0 {
			return nil
		}
		return &slp.Error{Code: slp.CheckFailed, Message: checks[at].Name + ": " + checks[at].Detail, Hint: checks[at].Fix, Checks: checks}
	})
}

func (a *app) showChecks(checks []install.Check, foot string) {
	out := &a.out
	width := 0
	for _, check := range checks {
		width = max(width, len(check.Name))
	}
	out.Either(map[string]any{"checks": checks}, func() {
		for _, check := range checks {
			verdict := out.Paint(show.Green, "ok  ")
			if !check.OK {
				verdict = out.Paint(show.Red, "FAIL")
			} else if check.Fix != "" {
				verdict = out.Paint(show.Yellow, "note")
			}
			out.Printf("%s  %-*s  %s\n", verdict, width, check.Name, show.Indented(check.Detail))
			if check.Fix != "" {
				out.Printf("%*s%s\n", width+8, "", out.Paint(show.Yellow, "→ "+show.Indented(check.Fix)))
			}
		}
		out.WriteString(foot)
	})
}

func (a *app) host() install.Host {
	return install.Host{
		Room: a.room,
		Health: func(thorough bool) (api.Health, error) {
			return call[api.Health](context.Background(), a, &api.HealthRequest{Thorough: thorough})
		},
		Quit: a.quitPlugin,
	}
}

// quitPlugin ends the plugin process if it runs, and waits for it to go.
func (a *app) quitPlugin() error {
	deadline := time.Now().Add(30 * time.Second)
	for daemon.Running(a.room) {
		if time.Now().After(deadline) {
			return slp.Errorf(slp.PluginUnavailable, "the plugin process does not end").Hintf("end the pid that maestro slp status shows")
		}
		_, _ = a.send(context.Background(), &api.QuitRequest{}) // a late hook may have started another
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}
