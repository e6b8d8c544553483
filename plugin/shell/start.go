package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// A Start is how a shell starts one launch's harness, so that an alias or a function of the
// harness's name applies. The shell sources a script, which takes one of three ways:
//
//  1. The name is a plain program. The launcher runs, and becomes it.
//  2. It is an alias or a function. The shell runs that, with a stand-in first on PATH. The stand-in
//     is the launcher, which so gets the person's flags and variables, inside whatever wraps them.
//  3. That has gone past PATH to the harness itself, which has only printed its version. The shell
//     saves its definitions as a script, and the launcher takes that script for the harness.
type Start struct {
	Folder   string // for the start's own files
	Instance string
	Program  string // the harness's name in a shell
}

// Script is the file that the shell sources. The launcher removes it, so that it runs once.
func (s Start) Script() string { return filepath.Join(s.Folder, s.Instance) }

// Saved is the script of the third way.
func (s Start) Saved() string { return filepath.Join(s.Folder, "saved", s.Program) }

func (s Start) seat() string     { return filepath.Join(s.Folder, "seat") }
func (s Start) standIns() string { return filepath.Join(s.Folder, "bin") }

// Probe is what the person's command is given. It is harmless to a harness, and tells the
// stand-in that it is meant.
func (s Start) Probe() []string { return []string{"--version", s.Instance} }

// OwnFlags returns what the person's command has added to the probe, if the arguments hold one.
func (s Start) OwnFlags(args []string) (flags []string, probed bool) {
	probe := s.Probe()
	for at := range args {
		end := min(at+len(probe), len(args))
		if slices.Equal(args[at:end], probe) {
			return slices.Concat(args[:at], args[end:]), true
		}
	}
	return nil, false
}

// PathWithoutStandIn returns a value of PATH as the person has it.
func (s Start) PathWithoutStandIn(path string) string {
	folders := slices.DeleteFunc(filepath.SplitList(path), func(folder string) bool { return folder == s.standIns() })
	return strings.Join(folders, string(os.PathListSeparator))
}

// Write writes the start's files, and returns the line to type. launcher is a path to maestro.
func (s Start) Write(dialect Dialect, launcher string) (line string, err error) {
	// sh runs the launcher for every dialect, so that each has only one path to quote.
	seat := s.seat()
	command := fmt.Sprintf("exec %s slp seat %s %s %s", slp.ShellQuote(launcher), s.Instance, s.Program, slp.ShellQuote(s.Folder))
	quote := dialect.quote
	script, source := startScript(dialect)
	probe := "'" + strings.Join(s.Probe(), "' '") + "'" // or nu may read an id as a number or a size
	script = strings.NewReplacer(
		"PROGRAM", s.Program, "PROBE", probe,
		"SEAT", quote(seat), "SCRIPT", quote(s.Script()), "STAND_INS", quote(s.standIns()), "SAVED", quote(s.Saved()),
	).Replace(script)

	for path, content := range map[string]string{
		seat:                                   "#!/bin/sh\n" + command + ` "$@"` + "\n",
		filepath.Join(s.standIns(), s.Program): "#!/bin/sh\n" + command + ` --stand-in -- "$@"` + "\n",
		s.Saved():                              "",
		s.Script():                             script,
	} {
		if err := files.Write(path, []byte(content), 0o700); err != nil {
			return "", err
		}
	}
	return linePrefix + source + " " + quote(s.Script()), nil
}

// The spaces keep a line out of the history. They and the no-op feed a question that reads a key,
// which in fish may skip spaces: a lost quote would swallow every later line.
const linePrefix = "    true; "
