//go:build unix

package process

import (
	"os/exec"
	"strconv"
	"syscall"
)

// guard has a process group killed if this process dies with no chance to clean up, as on SIGKILL.
// A shell waits on a pipe that only this process holds open. Without a shell there is no guard.
func guard(group int) (dismiss func()) {
	waiter := exec.Command("/bin/sh", "-c", `read -r _; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	waiter.Env, waiter.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	if _, err := waiter.StdinPipe(); err != nil || waiter.Start() != nil {
		return func() {}
	}
	return func() {
		_ = waiter.Process.Kill()
		_ = waiter.Wait()
	}
}
