// Maestro runs supervised teams of coding agents in Herdr.
package main

import (
	"os"

	"maestro/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
