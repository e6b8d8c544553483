package appserver

import "os/exec"

// endWithParent can do nothing on macOS. A TUI whose parent is killed loses its server, and ends with the pane.
func endWithParent(*exec.Cmd) {}
