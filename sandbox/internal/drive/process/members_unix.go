//go:build unix

package process

import (
	"os"
	"os/exec"
	"syscall"
)

// Shell returns the arguments that have the system's shell run a line.
func Shell(line string) []string { return []string{"/bin/sh", "-c", line} }

// terminate, kill and alive each report whether any member was running.
func (m *members) terminate() bool { return m.signal(syscall.SIGTERM) }
func (m *members) kill() bool      { return m.signal(syscall.SIGKILL) }
func (m *members) alive() bool     { return m.signal(0) }
func (m *members) release()        {}

// start gives the program a session of its own, and so a process group. It has no terminal there,
// so a prompt fails at once where it would have hung.
func start(cmd *exec.Cmd, mark string) (*members, error) {
	cmd.SysProcAttr = attributes()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return newMembers(cmd.Process.Pid, mark), nil
}

func exitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
