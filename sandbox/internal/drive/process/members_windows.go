package process

import (
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// members is a job object, which every process that a member starts is put in.
type members struct{ job windows.Handle }

const shell = "cmd.exe"

// Shell returns the arguments that have the system's shell run a line.
func Shell(line string) []string { return []string{shell, "/S", "/C", line} }

// Windows has no signal that asks a process to end, and ending a job ends all its members.
func (m *members) terminate() bool { return true }
func (m *members) alive() bool     { return false }
func (m *members) release()        { _ = windows.CloseHandle(m.job) }
func (m *members) kill() bool {
	_ = windows.TerminateJobObject(m.job, 1)
	return false
}

// guard does nothing here.
func guard(int, string) (dismiss func()) { return func() {} }

// start keeps the program suspended until it is in the job, so that no child of it can be missed.
func start(cmd *exec.Cmd, _ string) (*members, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	m := &members{job}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if len(cmd.Args) == 4 && cmd.Args[0] == shell && cmd.Args[1] == "/S" {
		// cmd.exe does not undo the quoting that exec would apply.
		cmd.SysProcAttr.CmdLine = shell + ` /S /C "` + cmd.Args[3] + `"`
	}
	if err := cmd.Start(); err != nil {
		m.release()
		return nil, err
	}
	id := uint32(cmd.Process.Pid)
	if err = m.enrol(id); err == nil {
		err = resume(id)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		m.release()
		return nil, err
	}
	return m, nil
}

func (m *members) enrol(id uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, id)
	if err != nil {
		return err
	}
	return errors.Join(windows.AssignProcessToJobObject(m.job, process), windows.CloseHandle(process))
}

// resume finds the one thread of a suspended process, whose handle exec does not keep.
func resume(id uint32) error {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(snapshot) }()
	entry := windows.ThreadEntry32{Size: uint32(binary.Size(windows.ThreadEntry32{}))}
	err = windows.Thread32First(snapshot, &entry)
	for err == nil && entry.OwnerProcessID != id {
		err = windows.Thread32Next(snapshot, &entry)
	}
	if err != nil {
		return err
	}
	thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
	if err != nil {
		return err
	}
	_, err = windows.ResumeThread(thread)
	return errors.Join(err, windows.CloseHandle(thread))
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
