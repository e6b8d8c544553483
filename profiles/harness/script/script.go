// Package script holds what the harnesses share that are linked by a script on Node or Bun, and
// whose screens Maestro does not read.
//
// Write puts such a script beside link.mjs, which speaks the link's protocol, and seat.mjs, which
// tells it of its launch. Decode adds up the events that it reports, and Hook says which commands
// need no approval.
package script

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"maestro/profiles/harness"
	"maestro/runtime/slp"
)

//go:embed *.mjs
var shared embed.FS

// A launch is what a script, and Hook, are told of theirs.
type launch struct {
	Link         string   `json:"link"`
	Role         slp.Role `json:"role"`
	Room         string   `json:"room"` // set for the Hub
	Instructions string   `json:"instructions"`
	Conversation string   `json:"conversation"`
	Model        string   `json:"model"`
	Effort       string   `json:"effort"`
	Hook         []string `json:"hook"`
	Allow        []string `json:"allow"`
	Check        string   `json:"check"`
}

func launchFile(seatFolder string) string { return filepath.Join(seatFolder, "script", "seat.json") }

// Folder returns where Write puts the harness's own files, given the seat's address file.
func Folder(addressFile string) string { return filepath.Join(filepath.Dir(addressFile), "harness") }

// Write copies a harness's files into the seat's folder, and returns where they are. They import
// the shared ones from ../script, as they do in this tree.
//
// The first prompt goes through the script too. On a command line, these harnesses read an @ in it as a file.
func Write(seat harness.Seat, files fs.FS) (folder string, err error) {
	if seat.Link == "" {
		return "", errors.New("this harness cannot be launched without a link")
	}
	all := scriptFiles(seat.Folder, files, launch{
		Link:         seat.Link,
		Role:         seat.Role,
		Instructions: seat.Instructions,
		Conversation: seat.Resume,
		Model:        seat.Profile.Model,
		Effort:       seat.Profile.Effort,
		Hook:         HookCommand(seat.Env[slp.EnvHome], seat.Profile.Harness, seat.Link),
		Allow:        slices.Concat(harness.SeatCommands(), seat.Allow),
		Check:        seat.Check,
	})
	all[filepath.Join(seat.Folder, "script", "prompt.txt")] = []byte(seat.Prompt)
	for path, content := range all {
		if err := harness.WriteFile(path, content); err != nil {
			return "", err
		}
	}
	return Folder(seat.Link), nil
}

// HubFiles is Write for a folder of the Hub room, and returns the files by path. The Hub's agent has its
// role from the room's guide. entries maps each file that the harness looks for to the one of its own that it loads.
func HubFiles(folder string, files fs.FS, entries map[string]string, room, harnessName, addressFile string) map[string][]byte {
	all := scriptFiles(folder, files, launch{
		Link:  addressFile,
		Role:  slp.RoleHub,
		Room:  room,
		Hook:  HookCommand(room, harnessName, addressFile),
		Allow: harness.HubCommands(),
	})
	all[launchFile(filepath.Dir(addressFile))] = all[launchFile(folder)] // where Hook looks
	for entry, own := range entries {
		all[filepath.Join(folder, entry)] = fmt.Appendf(nil, "import * as own from \"./harness/%s\";\nexport default own.default;\n", own)
	}
	return all
}

func scriptFiles(folder string, own fs.FS, l launch) map[string][]byte {
	all := map[string][]byte{}
	all[launchFile(folder)], _ = json.Marshal(l)
	for name, files := range map[string]fs.FS{"harness": own, "script": shared} {
		_ = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() {
				all[filepath.Join(folder, name, path)], _ = fs.ReadFile(files, path)
			}
			return nil
		})
	}
	return all
}
