package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// The variables that name what bash and zsh read before a command.
const (
	bashEnv = "BASH_ENV"
	zshDir  = "ZDOTDIR"
)

// Startup returns those of the person's variables that SeatEnv takes over.
func Startup(getenv func(string) string) map[string]string {
	return map[string]string{bashEnv: getenv(bashEnv), zshDir: getenv(zshDir)}
}

// SeatEnv returns the variables under which a seat's commands find the room's maestro and herdr,
// though the person's start-up files reorder path. It writes start-up files of its own to folder,
// which read the person's and hand the variables back, so that the project's scripts see no change.
func SeatEnv(room slp.Room, folder, path string, startup map[string]string) (map[string]string, error) {
	// A later start-up file may reorder PATH again, but a function outranks it.
	first := fmt.Sprintf(`case $PATH in %[1]s:*) ;; *) PATH=%[1]s:$PATH ;; esac
function maestro { %[1]s/maestro "$@"; }
function herdr { %[1]s/herdr "$@"; }
`, slp.ShellQuote(room.Bin()))
	restore := func(name string) string {
		if startup[name] == "" {
			return "unset " + name + "\n"
		}
		return name + "=" + slp.ShellQuote(startup[name]) + "\n"
	}
	bashFile := filepath.Join(folder, "bashenv")
	for file, text := range map[string]string{
		bashFile:                         restore(bashEnv) + `eval "_own=\"${BASH_ENV-}\""; if [ -r "$_own" ]; then . "$_own"; fi; unset _own`,
		filepath.Join(folder, ".zshenv"): restore(zshDir) + `if [ -r "${ZDOTDIR:-$HOME}/.zshenv" ]; then . "${ZDOTDIR:-$HOME}/.zshenv"; fi`,
	} {
		if err := files.Write(file, []byte(text+"\n"+first), 0o600); err != nil {
			return nil, err
		}
	}
	// bash expands its variable as if it stood in double quotes.
	literal := strings.NewReplacer(`\`, `\\`, `$`, `\$`, "`", "\\`")
	return map[string]string{
		slp.EnvHome: string(room),
		"PATH":      room.Bin() + string(os.PathListSeparator) + path,
		bashEnv:     literal.Replace(bashFile),
		zshDir:      folder,
	}, nil
}
