package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"maestro/plugin/daemon"
	"maestro/plugin/install"
	"maestro/runtime/slp"
)

func (a *app) install() *cobra.Command {
	var noLink bool
	cmd := command("install", "Set up the Hub room, the profiles and the Herdr plugin", "maestro install", func(*cobra.Command, []string) error {
		checks, err := a.host().Install(!noLink)
		if err != nil {
			return err
		}
		return a.print(map[string]any{"checks": checks}, func() {
			a.showChecks(checks)
			a.printf("\nnext: with Herdr running, cd %s && maestro team start <project> \"<objective>\"\n", slp.ShellQuote(string(a.room)))
		})
	})
	cmd.Flags().BoolVar(&noLink, "no-link", false, "leave the plugin's registration to herdr plugin install")
	return cmd
}

func (a *app) uninstall() *cobra.Command {
	return command("uninstall", "Remove what install set up, and keep every record", "maestro uninstall", func(*cobra.Command, []string) error {
		checks, err := a.host().Uninstall()
		if err != nil {
			return err
		}
		return a.print(map[string]any{"checks": checks}, func() { a.showChecks(checks) })
	})
}

func (a *app) doctor() *cobra.Command {
	return command("doctor", "Check the whole set-up, and name the fix for each failure", "maestro doctor", func(*cobra.Command, []string) error {
		checks := a.host().Doctor()
		var failure *slp.Error
		for _, check := range checks {
			if !check.OK && failure == nil {
				failure = slp.Errorf(slp.CheckFailed, "%s: %s", check.Name, check.Detail).Hintf("%s", check.Fix)
				failure.Checks = checks
			}
		}
		if failure == nil {
			return a.print(map[string]any{"checks": checks}, func() { a.showChecks(checks) })
		}
		if !a.json {
			a.showChecks(checks)
		}
		return failure
	})
}

func (a *app) showChecks(checks []install.Check) {
	width := 0
	for _, check := range checks {
		width = max(width, len(check.Name))
	}
	for _, check := range checks {
		verdict := green.of("ok  ")
		if !check.OK {
			verdict = red.of("FAIL")
		} else if check.Fix != "" {
			verdict = yellow.of("note")
		}
		a.printf("%s  %-*s  %s\n", verdict, width, check.Name, indented(check.Detail))
		if check.Fix != "" {
			a.printf("%*s%s\n", width+8, "", yellow.of("→ "+indented(check.Fix)))
		}
	}
}

func (a *app) host() install.Host {
	return install.Host{
		Room: a.room,
		Health: func() (slp.Health, error) {
			return call[slp.Health](context.Background(), a, slp.Request{Op: slp.OpHealth})
		},
		Quit: a.quitPlugin,
	}
}

// quitPlugin ends the plugin process if it runs, and waits for it to go.
func (a *app) quitPlugin() error {
	if !daemon.Running(a.room) {
		return nil
	}
	_, _ = callWith[slp.Process](context.Background(), a, slp.Request{Op: slp.OpQuit}, nil)
	for deadline := time.Now().Add(30 * time.Second); daemon.Running(a.room); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return slp.Errorf(slp.PluginUnavailable, "the plugin process does not end").Hintf("end the pid that maestro slp status shows")
		}
	}
	return nil
}
