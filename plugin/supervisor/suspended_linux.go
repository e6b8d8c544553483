package supervisor

import (
	"bytes"
	"fmt"
	"os"
)

func suspended(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return bytes.Contains(status, []byte("\nState:\tT"))
}
