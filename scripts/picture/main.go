// Picture draws the README's picture: the real maestro board, over a few scripted teams.
//
//	go run ./scripts/picture docs/board.svg
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"maestro/scripts/rig"
	"maestro/scripts/rig/model"
)

const columns, rows = 100, 46

// cues are all on the board once every seat has played its part.
var cues = []string{"2 teams need you", "make migrate", "w5  OPEN", "✓ infra", "● billing", "● peer-ui", "○ lead", "Working…"}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: picture <file.svg>")
		os.Exit(2)
	}
	if err := rig.Run(func(t rig.T) { picture(t, os.Args[1]) }); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func picture(t rig.T, path string) {
	w := rig.New(t, rig.Options{Script: model.Ready(play), Config: "dialog_after: 1s\n"})
	for _, team := range teams {
		project := w.Project
		if team.name != rig.Team {
			project = w.NewProject(team.name)
		}
		w.Hub.Must("team", "start", project, team.objective)
	}

	board := w.Hub.Board(columns, rows)
	var screen string
	w.Wait("the board to show "+strings.Join(cues, ", "), func() bool {
		screen = board.Render()
		text := ansi.Strip(screen)
		return !strings.Contains(text, "? tok") && !slices.ContainsFunc(cues, func(cue string) bool { return !strings.Contains(text, cue) })
	})
	if strings.Contains(screen, w.Dir) {
		t.Fatalf("the board shows a path of this machine:\n%s", ansi.Strip(screen))
	}
	w.Check(os.WriteFile(path, []byte(svg(screen, columns, rows)), 0o644))
}
