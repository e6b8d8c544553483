package install

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"

	"maestro/runtime/slp"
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
	found, err := exec.LookPath("maestro")
	if err == nil && sameFile(filepath.Dir(found), h.Room.Bin()) {
		found, err = os.Readlink(found)
	}
	if err == nil && sameFile(found, running) {
		return binary{running, found}, nil
	}
	if foreign(userBinary()) {
		return binary{}, slp.Errorf(slp.InstallFailed, "%s is another program", userBinary()).
			Hintf("move it away, or put this binary first on your PATH, then run: %s", again)
	}
	return binary{running, userBinary()}, nil
}

func (b binary) place() (Check, error) {
	if sameFile(b.running, b.path) {
		return passed("Binary", "%s", b.path), nil
	}
	content, err := os.ReadFile(b.running)
	if err != nil {
		return Check{}, fileError(err)
	}
	return passed("Binary", "copied to %s, so that it outlives %s", b.path, filepath.Dir(b.running)), write(b.path, content, 0o755)
}

// checkPath compares the maestro that a shell finds with the one that teams run.
func (h Host) checkPath() Check {
	installed, err := os.Readlink(h.Room.Binary())
	if err != nil || !resolves(installed) {
		return Check{Name: "PATH", Detail: "no binary is installed", Fix: again}
	}
	folder := slp.ShellQuote(filepath.Dir(installed))
	line := "add this line to your shell's rc file: export PATH=" + folder + `:"$PATH"`
	if filepath.Base(os.Getenv("SHELL")) == "fish" {
		line = "fish_add_path " + folder
	}
	switch found, err := exec.LookPath("maestro"); {
	case err != nil:
		return Check{Name: "PATH", Detail: filepath.Dir(installed) + " is not on PATH", Fix: line}
	case !sameFile(found, installed):
		return Check{Name: "PATH", Detail: "maestro is " + found + ", but teams run " + installed, Fix: "remove the first, or " + line}
	default:
		return passed("PATH", "maestro is %s", found)
	}
}

// foreign reports whether a file is neither a script of install's nor a Maestro binary, which
// holds the scripts' text.
func foreign(path string) bool {
	b, _ := os.ReadFile(path)
	return resolves(path) && !bytes.Contains(b, []byte(scriptHead))
}

// resolves follows links, where files.Exists does not.
func resolves(path string) bool { return sameFile(path, path) }

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
