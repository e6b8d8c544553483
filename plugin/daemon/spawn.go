package daemon

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"maestro/plugin/git"
	"maestro/plugin/notify"
	"maestro/profiles"
	"maestro/runtime/slp"
)

// Whoever starts the plugin process takes the room's lock first, and hands it over as standard
// input. So after a crash, when every caller comes here at once, only one process is made.

// Start starts the plugin process, or reports that one is already there.
func Start(room slp.Room) (there bool, err error) {
	if err := os.Mkdir(room.Private(), 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return false, cannotStart(err)
	}
	lock, err := takeLock(room)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	} else if err != nil {
		return false, cannotStart(err)
	}
	defer lock.Close()
	return false, spawn(room, lock)
}

// Running reports whether a plugin process holds the room.
func Running(room slp.Room) bool {
	lock, err := takeLock(room)
	if err == nil {
		lock.Close()
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

func takeLock(room slp.Room) (*os.File, error) {
	lock, err := os.OpenFile(room.Lock(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// holdsLock reports whether this process was handed the lock, and that is still the room's.
func holdsLock(room slp.Room) bool {
	handed, handedErr := os.Stdin.Stat()
	named, namedErr := os.Stat(room.Lock())
	return handedErr == nil && namedErr == nil && os.SameFile(handed, named)
}

func spawn(room slp.Room, lock *os.File) error {
	binary := room.Binary()
	if _, err := os.Stat(binary); err != nil {
		binary, err = os.Executable()
		if err != nil {
			return cannotStart(err)
		}
	}
	log, err := openLog(room.Log())
	if err != nil {
		return cannotStart(err)
	}
	defer log.Close()
	cmd := exec.Command(binary, "slp", "serve")
	cmd.Env = environment(room)
	cmd.Dir = "/"
	cmd.Stdin = lock
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it outlives the pane that started it
	if err := cmd.Start(); err != nil {
		return cannotStart(err)
	}
	go cmd.Wait() //nolint:errcheck // only so that a long-lived caller leaves no zombie
	return nil
}

// environment passes on only what the plugin process needs, and no seat's identity or keys.
func environment(room slp.Room) []string {
	names := []string{"LANG", "XDG_STATE_HOME", "GORACE"}
	names = append(names, profiles.ConfigVariables()...)
	env := append(git.Environment(os.Environ()), slp.EnvHome+"="+string(room))
	env = append(env, notify.Environment(os.Environ())...)
	for _, name := range names {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func cannotStart(err error) error {
	return slp.Errorf(slp.PluginUnavailable, "cannot start the plugin process: %v", err).Hintf("maestro install")
}
