package process

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// members is a session, the daemons that left it, and the descendants of both.
type members struct {
	leader entry
	mark   string
	// known keeps a member that has since lost the parent that gave it away.
	known map[identity]bool
}

// identity tells a process from a later one with its ID. Born is in ticks since boot.
type identity struct{ id, born int }

// entry is a row of the process table.
type entry struct {
	identity
	parent, session int
	dead            bool
}

// attributes also has the program killed if this process is, and so cannot clean up.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
}

func newMembers(leader int, mark string) *members {
	m := &members{mark: mark, known: map[identity]bool{}}
	m.leader, _ = readEntry(strconv.Itoa(leader))
	m.leader.id = leader
	return m
}

func (m *members) signal(signal syscall.Signal) bool {
	running := m.find()
	if len(running) == 0 {
		return false
	}
	// The group comes first, and as one, so that no member outlives another for long enough to act on it.
	_ = syscall.Kill(-m.leader.id, signal)
	for _, member := range running {
		if group, _ := syscall.Getpgid(member.id); group != m.leader.id {
			_ = syscall.Kill(member.id, signal)
		}
	}
	return true
}

// find returns the members that are running.
func (m *members) find() []entry {
	young := map[int]entry{}
	names, _ := os.ReadDir("/proc")
	for _, name := range names {
		if process, ok := readEntry(name.Name()); ok && process.born >= m.leader.born {
			young[process.id] = process
		}
	}
	var found []entry
	children := map[int][]entry{}
	for _, process := range young {
		_, parentIsYoung := young[process.parent]
		if process.session == m.leader.id || m.known[process.identity] || !parentIsYoung && m.marks(process) {
			found = append(found, process)
		} else {
			children[process.parent] = append(children[process.parent], process)
		}
	}
	for i := 0; i < len(found); i++ {
		m.known[found[i].identity] = true
		found = append(found, children[found[i].id]...)
	}
	return slices.DeleteFunc(found, func(process entry) bool { return process.dead })
}

// marks reports whether an orphan came from the tree. This process's own children are other trees.
func (m *members) marks(orphan entry) bool {
	if m.mark == "" || orphan.parent == os.Getpid() && os.Getpid() != 1 {
		return false
	}
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(orphan.id) + "/environ")
	return slices.Contains(strings.Split(string(environment), "\x00"), m.mark)
}

// readEntry parses /proc/ID/stat, as proc_pid_stat(5) describes it.
func readEntry(name string) (process entry, ok bool) {
	const state, parent, session, threads, startTime = 0, 1, 3, 17, 19 // counted from after the command's name
	id, err := strconv.Atoi(name)
	if err != nil {
		return process, false
	}
	stat, _ := os.ReadFile("/proc/" + name + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTime {
		return process, false
	}
	number := func(field int) int {
		value, _ := strconv.Atoi(fields[field])
		return value
	}
	// The state is the first thread's. The files stay open until the last one has ended.
	dead := fields[state] == "Z" && number(threads) <= 1
	return entry{identity{id, number(startTime)}, number(parent), number(session), dead}, true
}
