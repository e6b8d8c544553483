package shell

import "strings"

// startScript returns a dialect's start script, with names in capitals for Write to fill in, and
// the command that runs it.
func startScript(dialect Dialect) (script, source string) {
	switch dialect {
	case Bash:
		return strings.Replace(posixScript, "DEFINITIONS", bashDefinitions, 1), "."
	case Zsh:
		return strings.Replace(posixScript, "DEFINITIONS", zshDefinitions, 1), "."
	case Posix:
		return strings.Replace(posixScript, "DEFINITIONS", posixDefinitions, 1), "."
	case Fish:
		return fishScript, "source"
	case Nu:
		return nuScript, "source"
	case Csh:
		return cshScript, "source"
	}
	return "exec SEAT\n", "/bin/sh"
}

// A backslash keeps the person's aliases off the script's own commands.
const posixScript = `case $(\command -v PROGRAM) in
/* | '')
	SEAT
	;;
*)
	PATH=STAND_INS:$PATH
	PROGRAM PROBE
	PATH=${PATH#STAND_INS:}
	if \test -e SCRIPT; then
		{
			DEFINITIONS
			\printf '%s\n' 'PROGRAM "$@"'
		} >|SAVED 2>/dev/null
		SEAT --saved
	fi
	;;
esac
`

// namedVariables saves the shell's own variables that the alias or function names.
const namedVariables = `\typeset -p HOME $({ \command -v PROGRAM; \typeset -f PROGRAM; } | \grep -o '\$[{]*[A-Za-z_][A-Za-z0-9_]*' | \tr -d '${')`

const bashDefinitions = `\printf '%s\n' "#!$BASH" 'shopt -s expand_aliases extglob'
			` + namedVariables + `
			\typeset -f
			\alias -p`

const zshDefinitions = `\printf '%s\n' '#!/usr/bin/env zsh' 'setopt extendedglob' "unalias -m '*'"
			` + namedVariables + `
			\typeset -f
			\alias -L`

// Not every such shell can print a function. The saved script must then not run the plain program.
const posixDefinitions = `\printf '%s\n' '#!/bin/sh' 'PROGRAM() { echo "This shell cannot pass on its function PROGRAM: make it a script." >&2; exit 1; }'
			\typeset -f PROGRAM
			\alias PROGRAM >/dev/null && \printf '%s\n' 'unset -f PROGRAM' "alias $(\alias PROGRAM)"`

// In fish an alias is a function, and a script has the person's autoloaded functions.
const fishScript = `if functions -q PROGRAM
	set -gx PATH STAND_INS $PATH
	PROGRAM PROBE
	if test -e SCRIPT
		begin
			echo '#!/usr/bin/env fish'
			functions PROGRAM
			echo 'PROGRAM $argv'
		end >SAVED
		SEAT --saved
	end
else
	SEAT
end
`

// On a busy machine, nu puts a program into the process group of the one just before it, which has
// ended. The second is then not in front, and cannot read.
const nuScript = `if (which PROGRAM | where type != external | is-empty) {
	run-external SEAT
} else {
	try { with-env {PATH: ($env.PATH | prepend STAND_INS)} { PROGRAM PROBE } }
	if (SCRIPT | path exists) {
		[
			$"#!($nu.current-exe)"
			$"source ($nu.config-path | to nuon)"
			'def --wrapped main [...words] { PROGRAM ...$words }'
		] | str join "\n" | save --force --raw SAVED
		run-external SEAT '--saved' '--take-terminal'
	}
}
`

const cshScript = "if ( \"`alias PROGRAM`\" == '' ) then" + `
	SEAT
else
	set path = ( STAND_INS $path:q )
	PROGRAM PROBE
	if ( -e SCRIPT ) then
		echo '#\!/usr/bin/env tcsh' >> SAVED
		echo 'PROGRAM $argv:q' >> SAVED
		SEAT --saved
	endif
endif
`
