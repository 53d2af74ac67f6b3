//go:build unix

package process

import (
	"os/exec"
	"strconv"
	"syscall"
)

// guardScript waits for its input to end. Then it kills a process group and, where there is a /proc,
// whatever has left the group and still has the mark.
const guardScript = `read -r _
kill -s KILL -- "-$0"
[ -z "$1" ] || for file in $(grep -lzxF -e "$1" /proc/[0-9]*/environ); do
	id=${file#/proc/}
	kill -s KILL "${id%/environ}"
done`

// guard has a tree killed if this process dies with no chance to clean up, as on SIGKILL.
// A shell waits on a pipe that only this process holds open. Without a shell there is no guard.
func guard(group int, mark string) (dismiss func()) {
	waiter := exec.Command("/bin/sh", "-c", guardScript, strconv.Itoa(group), mark)
	waiter.Env, waiter.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	if _, err := waiter.StdinPipe(); err != nil || waiter.Start() != nil {
		return func() {}
	}
	return func() {
		_ = waiter.Process.Kill()
		_ = waiter.Wait()
	}
}
