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
	folder = Folder(seat.Link)
	if err := copyFiles(folder, files); err != nil {
		return "", err
	}
	sharedFolder := filepath.Join(seat.Folder, "script")
	if err := copyFiles(sharedFolder, shared); err != nil {
		return "", err
	}
	content, _ := json.Marshal(launch{
		Link:         seat.Link,
		Role:         seat.Role,
		Instructions: seat.Instructions,
		Conversation: seat.Resume,
		Model:        seat.Profile.Model,
		Effort:       seat.Profile.Effort,
		Hook:         HookCommand(seat),
		Allow:        slices.Concat(harness.SeatCommands(), seat.Allow),
		Check:        seat.Check,
	})
	if err := harness.WriteFile(launchFile(seat.Folder), content); err != nil {
		return "", err
	}
	return folder, harness.WriteFile(filepath.Join(sharedFolder, "prompt.txt"), []byte(seat.Prompt))
}

func copyFiles(folder string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		return harness.WriteFile(filepath.Join(folder, path), content)
	})
}
