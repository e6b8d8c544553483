package herdrtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"maestro/plugin/herdr"
)

// CLI is the herdr command. It takes the arguments after the program's name and returns the exit
// status. As with the real one, plugin link, list and uninstall work with no server running, and
// plugin unlink does not.
func CLI(args []string) int {
	client, plugins := herdr.Client{Socket: herdr.SocketPath(os.Getenv)}, registry{os.Getenv}
	is := func(words string, more int) bool {
		n := len(args) - more
		return n >= 0 && strings.Join(args[:n], " ") == words
	}
	switch {
	case is("--version", 0):
		version, _ := client.Version()
		fmt.Println("herdr", cmp.Or(version, oldVersion))
		return 0
	case is("plugin list --json", 0):
		return report(plugins.list(&params{}))
	case is("plugin link", 1):
		path, _ := filepath.Abs(args[2])
		return report(plugins.link(&params{Path: path}))
	case is("plugin uninstall", 1):
		if removed, err := plugins.replace(args[2]); err != nil || !removed {
			fmt.Fprintln(os.Stderr, cmp.Or(err, fmt.Errorf("plugin not installed: %s", args[2])))
			return 1
		}
		fmt.Printf("Uninstalled %s.\n", args[2])
		return 0
	case is("plugin unlink", 1):
		return report(ask(client, "plugin.unlink", object{"plugin_id": args[2]}))
	case is("agent list", 0):
		return report(ask(client, "agent.list", object{}))
	case is("agent prompt", 2):
		return report(ask(client, "agent.prompt", object{"target": args[2], "text": args[3]}))
	}
	fmt.Fprintf(os.Stderr, "the stand-in for herdr has no command %q\n", args)
	return 2
}

func ask(client herdr.Client, method string, in object) (result object, err error) {
	if err = client.Call(method, in, &result); herdr.Down(err) {
		err = refuse("server_not_running", "nothing listens on %s", client.Socket)
	}
	return result, err
}

func report(result object, err error) int {
	out, status := os.Stdout, 0
	if err != nil {
		out, status = os.Stderr, 1
	}
	_ = json.NewEncoder(out).Encode(reply("cli", result, err))
	return status
}
