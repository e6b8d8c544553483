// Helper acts as claude, codex or herdr, by the name that it is run under.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"maestro/plugin/herdr/herdrtest"
	"maestro/scripts/rig/harness"
)

func main() {
	name := filepath.Base(os.Args[0])
	if name == "herdr" {
		os.Exit(herdrtest.CLI(os.Args[1:]))
	}
	if err := harness.Main(name, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}
