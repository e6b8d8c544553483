// Package release finds out and compares the versions of other programs.
package release

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"time"
)

// patience is long, since a harness may be a script on a busy machine.
const patience = 20 * time.Second

// Of asks a program for its version. That is "" if it prints none.
func Of(program string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) { // it has answered, and left a helper running
		err = nil
	}
	return In(string(output)), err
}

// In returns the first version in a text, such as 1.2.3, or "".
func In(text string) string { return regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(text) }

// Older compares two versions by their three numbers.
func Older(version, than string) bool { return slices.Compare(numbers(version), numbers(than)) < 0 }

func numbers(version string) []int {
	n := make([]int, 3)
	_, _ = fmt.Sscanf(version, "%d.%d.%d", &n[0], &n[1], &n[2])
	return n
}
