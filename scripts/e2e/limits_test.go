package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"maestro/runtime/slp"
	"maestro/scripts/rig"
)

func TestTheDocsStateTheLimits(t *testing.T) {
	page, _ := os.ReadFile("../../docs/limits.md")
	for _, row := range []string{
		fmt.Sprintf("decision | %d MiB", slp.MaxText>>20), fmt.Sprintf("teammate | %d KiB", slp.MaxTalk>>10),
		fmt.Sprintf("`config.yaml` | %d KiB", slp.MaxOwnerFile>>10), fmt.Sprintf("`extends` | %d profiles", slp.MaxExtends),
		fmt.Sprintf("generation | %d |", slp.MaxPeers), fmt.Sprintf("profile | %d characters", slp.MaxName),
		fmt.Sprintf("channel | %d MiB", slp.MaxRequest>>20), fmt.Sprintf("summary | %d characters", slp.SummaryLength),
	} {
		if !strings.Contains(string(page), row) {
			t.Errorf("docs/limits.md lacks %q", row)
		}
	}
}

// peakFile, if set in the environment, makes the test binary run its arguments and write their
// peak memory there. A child's peak starts from its parent's, so the parent must be a fresh process.
const peakFile = "E2E_PEAK_FILE"

func runAndWritePeak(file string, args []string) (exit int) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	_ = cmd.Run()
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	_ = os.WriteFile(file, fmt.Append(nil, peak), 0o600)
	return cmd.ProcessState.ExitCode()
}

func TestInputPastALimitIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	refused := func(want string, args ...string) {
		t.Helper()
		const most = 100 << 20 // the race detector's share included
		endless, err := os.Open("/dev/zero")
		w.Check(err)
		defer endless.Close()
		self, err := os.Executable()
		w.Check(err)
		file := filepath.Join(t.TempDir(), "peak")
		cmd := w.Hub.With(peakFile + "=" + file).Command(args...)
		cmd.Path = self
		cmd.Args = append([]string{self}, cmd.Args...)
		cmd.Stdin = endless
		output, _ := cmd.CombinedOutput()
		peak, err := strconv.Atoi(w.Read(file))
		w.Check(err)
		t.Logf("%.40q: %d MiB", args, peak>>20)
		if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), want) || peak > most {
			t.Errorf("%.40q took %d MiB, and said: %.400s", args, peak>>20, output)
		}
	}
	refused("longer than 1 MiB", "work", "note", "w1", "-")
	refused("at most 16 KiB", "slp", "herdr", "agent", "prompt", "lead", strings.Repeat("x", slp.MaxTalk+1))

	bomb := "[&a [x, x]"
	for c := 'b'; c <= 'z'; c++ {
		bomb += fmt.Sprintf(", &%c [%s]", c, strings.Repeat(fmt.Sprintf("*%c, ", c-1), 9))
	}
	for file, key := range map[string]string{"config.yaml": "idle_after", "profiles/deep.yaml": "mandate"} {
		path := w.Write("maestro/"+file, key+": "+bomb+"]")
		refused(key+" must be text", "doctor")
		w.Check(os.Truncate(path, 1<<34))
		refused("larger than 64 KiB", "doctor")
		w.Check(os.Remove(path))
	}
}
