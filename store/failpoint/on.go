//go:build failpoints

package failpoint

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

var counting sync.Mutex

// Hit follows $MAESTRO_HOME/failpoint, if it is there. Each hit is added to it as a line. Its
// first line may say "<name> <marks>": the process dies at the hit of that name for the last mark.
func Hit(name string) {
	counting.Lock()
	defer counting.Unlock()
	path := filepath.Join(os.Getenv("MAESTRO_HOME"), "failpoint")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return
	}
	_, _ = file.WriteString(name + "\n")
	file.Close()
	text, _ := os.ReadFile(path)
	order, hits, _ := strings.Cut(string(text), "\n")
	if order == name+" "+strings.Repeat("*", strings.Count(hits, name+"\n")) {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}
