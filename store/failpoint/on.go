//go:build failpoints

package failpoint

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
)

var counting sync.Mutex

// Hit counts down the number in $MAESTRO_HOME/failpoint. At zero it replaces the number with
// the point's name, and kills the process.
func Hit(name string) {
	counting.Lock()
	defer counting.Unlock()
	file := filepath.Join(os.Getenv("MAESTRO_HOME"), "failpoint")
	text, _ := os.ReadFile(file)
	left, err := strconv.Atoi(string(text))
	if err != nil {
		return
	}
	if left > 1 {
		_ = os.WriteFile(file, []byte(strconv.Itoa(left-1)), 0o600)
		return
	}
	_ = os.WriteFile(file, []byte(name), 0o600)
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}
