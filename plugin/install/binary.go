package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"

	"maestro/runtime/slp"
	"maestro/store/files"
)

// A binary is the running program, and the path at which it is to stay.
type binary struct{ running, path string }

func userBinary() string { return filepath.Join(os.Getenv("HOME"), ".local", "bin", "maestro") }

// locate keeps the program where it is if PATH finds it there. Any other folder may be gone tomorrow.
func (h Host) locate() (binary, error) {
	running, err := os.Executable()
	if err != nil {
		return binary{}, fileError(err)
	}
	if onPath := h.maestroOnPath(); files.Same(onPath, running) {
		return binary{running: running, path: onPath}, nil
	}
	if isOtherProgram(userBinary()) {
		return binary{}, slp.Errorf(slp.InstallFailed, "%s is another program", userBinary()).
			Hintf("move it away, or put this binary first on your PATH, then run: %s", installCommand)
	}
	return binary{running: running, path: userBinary()}, nil
}

// maestroOnPath returns the maestro that a shell finds, looking past the room's own link to it, or "".
func (h Host) maestroOnPath() string {
	found, err := exec.LookPath("maestro")
	if err != nil {
		return ""
	}
	if files.Same(filepath.Dir(found), h.Room.Bin()) {
		target, _ := os.Readlink(found)
		return target
	}
	return found
}

// place copies the program to where it is to stay, if it is not there yet.
func (b binary) place() (Check, error) {
	if files.Same(b.running, b.path) {
		return passed("Binary", "%s", b.path), nil
	}
	content, err := os.ReadFile(b.running)
	if err != nil {
		return Check{}, fileError(err)
	}
	if err := write(b.path, content, 0o755); err != nil {
		return Check{}, err
	}
	return passed("Binary", "copied to %s, so that it outlives %s", b.path, filepath.Dir(b.running)), nil
}

// checkPath compares the maestro that a shell finds with the one that teams run.
func (h Host) checkPath() Check {
	installed, err := os.Readlink(h.Room.Binary())
	if err != nil || !resolves(installed) {
		return Check{Name: "PATH", Detail: "no binary is installed", Fix: installCommand}
	}
	folder := slp.ShellQuote(filepath.Dir(installed))
	addToPath := "add this line to your shell's rc file: export PATH=" + folder + `:"$PATH"`
	if filepath.Base(os.Getenv("SHELL")) == "fish" {
		addToPath = "fish_add_path " + folder
	}
	found, err := exec.LookPath("maestro")
	switch {
	case err != nil:
		return Check{Name: "PATH", Detail: filepath.Dir(installed) + " is not on PATH", Fix: addToPath}
	case !files.Same(found, installed):
		return Check{Name: "PATH", Detail: "maestro is " + found + ", but teams run " + installed, Fix: "remove the first, or " + addToPath}
	default:
		return passed("PATH", "maestro is %s", found)
	}
}

// Namesake returns the first program on PATH that is named maestro and is not Maestro, or "".
func Namesake() string {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(folder, "maestro"))
		if err == nil && filepath.IsAbs(path) && isOtherProgram(path) {
			return path
		}
	}
	return ""
}

// isOtherProgram reports whether a file is neither a script of install's nor a Maestro binary,
// which holds the scripts' text.
func isOtherProgram(path string) bool {
	content, _ := os.ReadFile(path)
	return resolves(path) && !bytes.Contains(content, []byte(scriptHead))
}
