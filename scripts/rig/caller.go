package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A Caller runs commands with one environment in one folder, with no model and no sandbox.
type Caller struct {
	Dir   string
	Env   []string
	stdin string
	w     *World
}

// A Result is what a command did. Exit is -1 if it did not start or was killed.
type Result struct {
	Command        string
	Stdout, Stderr string
	Exit           int
}

func (r Result) String() string {
	return fmt.Sprintf("%.300s: exit %d\n%.3000s%.3000s", r.Command, r.Exit, r.Stdout, r.Stderr)
}

// In returns the caller in another folder.
func (c Caller) In(dir string) Caller {
	c.Dir = dir
	return c
}

// With returns the caller with variables set ("NAME=value") or unset ("NAME").
func (c Caller) With(variables ...string) Caller {
	c.Env = slices.Clone(c.Env)
	for _, variable := range variables {
		name, _, set := strings.Cut(variable, "=")
		c.Env = slices.DeleteFunc(c.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
		if set {
			c.Env = append(c.Env, variable)
		}
	}
	return c
}

// Stdin returns the caller with text on its standard input.
func (c Caller) Stdin(text string) Caller {
	c.stdin = text
	return c
}

// Command prepares maestro with the arguments, for a test that starts or kills it by itself.
func (c Caller) Command(args ...string) *exec.Cmd {
	return c.command(context.Background(), c.w.Maestro, args)
}

func (c Caller) command(ctx context.Context, program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Dir, c.With("PWD="+c.Dir).Env, 5*time.Second
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	return cmd
}

// Run runs maestro.
func (c Caller) Run(args ...string) Result { return c.run(c.w.Maestro, args) }

// Sh runs a shell line, which finds programs on the caller's PATH.
func (c Caller) Sh(line string) Result { return c.run("/bin/sh", []string{"-c", line}) }

func (c Caller) run(program string, args []string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), c.w.Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := c.command(ctx, program, args)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() < 0 {
		fmt.Fprintln(&stderr, "rig:", err)
	}
	return Result{cmd.String(), stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must runs maestro, which must succeed, and returns its standard output.
func (c Caller) Must(args ...string) string {
	c.w.t.Helper()
	r := c.Run(args...)
	if r.Exit != 0 {
		c.w.Fatalf("%v", r)
	}
	return r.Stdout
}

// JSON runs maestro with --json, which must succeed, and returns the data.
func (c Caller) JSON(args ...string) Data {
	c.w.t.Helper()
	data, err := ParseData(c.Must(withJSON(args)...))
	c.w.Check(err)
	return data
}

// A Refusal is the error of a failed command.
type Refusal struct{ Code, Message, Hint string }

// Refused runs maestro with --json, which must fail with the code and a hint.
func (c Caller) Refused(code string, args ...string) Refusal {
	c.w.t.Helper()
	r := c.Run(withJSON(args)...)
	last := strings.TrimSpace(r.Stderr)
	last = last[strings.LastIndex(last, "\n")+1:]
	var reply struct{ Error Refusal }
	if json.Unmarshal([]byte(last), &reply) != nil || r.Exit < 1 || reply.Error.Code != code || reply.Error.Hint == "" {
		c.w.Fatalf("want %s with a hint, got %v", code, r)
	}
	return reply.Error
}

// withJSON puts the flag where it is still read as one.
func withJSON(args []string) []string {
	return slices.Insert(slices.Clone(args), slices.Index(append(slices.Clip(args), "--"), "--"), "--json")
}
