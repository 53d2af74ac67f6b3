//go:build unix && !linux

package process

import "syscall"

// members is a process group. Without /proc, a process that leaves the group is not followed.
type members struct{ group int }

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func newMembers(leader int, _ string) *members { return &members{group: leader} }

func (m *members) signal(signal syscall.Signal) bool { return syscall.Kill(-m.group, signal) == nil }
