// Package process runs a program, keeps the end of its output, and ends it with all that it started.
package process

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// graceTime lets a program clean up after a request to stop, as `docker run` must.
	graceTime = 2 * time.Second
	// drainTime bounds the wait for output from a process that got out of the tree.
	drainTime = time.Second
	// deathTime bounds the wait for killed processes, which the kernel may be unable to end.
	deathTime    = 2 * time.Second
	pollInterval = time.Millisecond
)

// Command says what to run.
type Command struct {
	Args []string
	Env  []string
	// Dir, if empty, is the current folder.
	Dir string
	// Mark is an entry of Env that no process outside the tree has. On Linux it gives away a daemon
	// that has left both its session and its parent.
	Mark string
	// Input, if nil, is empty.
	Input *os.File
	// Output gets standard error and, unless Stdout is set, standard output.
	Output, Stdout io.Writer
}

// Tree is a program and all that it started.
type Tree struct {
	members *members
	// pipes holds the ends that its output is read from.
	pipes        []*os.File
	draining     sync.WaitGroup
	dismissGuard func()
	exited       chan struct{}
	code         int

	ending sync.Once
}

// Start starts a program. The caller must call Stop or Kill, even after the program has exited.
func Start(command Command) (*Tree, error) {
	t := &Tree{exited: make(chan struct{})}
	cmd := exec.Command(command.Args[0], command.Args[1:]...)
	cmd.Env, cmd.Dir = command.Env, command.Dir
	if command.Input != nil {
		cmd.Stdin = command.Input
	}
	output, err := t.pipe(cmp.Or(command.Output, io.Discard))
	if err != nil {
		return nil, err
	}
	defer output.Close()
	if cmd.Stdout, cmd.Stderr = output, output; command.Stdout != nil {
		stdout, err := t.pipe(command.Stdout)
		if err != nil {
			return nil, err
		}
		defer stdout.Close()
		cmd.Stdout = stdout
	}
	if t.members, err = start(cmd, command.Mark); err != nil {
		return nil, err
	}
	t.dismissGuard = guard(cmd.Process.Pid, command.Mark)
	go func() {
		defer close(t.exited)
		_ = cmd.Wait()
		t.code = exitCode(cmd.ProcessState)
	}()
	return t, nil
}

// pipe returns a file whose bytes go to a writer. With a pipe of its own making, exec would wait for
// every process that inherited it.
func (t *Tree) pipe(to io.Writer) (*os.File, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	t.pipes = append(t.pipes, reader)
	t.draining.Go(func() {
		_, _ = io.Copy(to, reader)
		_ = reader.Close()
	})
	return writer, nil
}

// Exited is closed once the program itself has ended. What it started may still run.
func (t *Tree) Exited() <-chan struct{} { return t.exited }

// Code waits for the program's exit status. Death by a signal reads as in a shell: 128 and its number.
func (t *Tree) Code() int {
	<-t.exited
	return t.code
}

// Stop asks the tree to end, kills what is left after a moment, and returns when nothing runs.
func (t *Tree) Stop() { t.end(graceTime) }

// Kill is Stop with no warning, as in a crash.
func (t *Tree) Kill() { t.end(0) }

func (t *Tree) end(grace time.Duration) {
	t.ending.Do(func() {
		if grace == 0 || t.members.terminate() {
			while(t.members.alive, grace)
			while(t.members.kill, deathTime)
		}
		t.members.release()
		t.dismissGuard()
		<-t.exited
		giveUp := time.AfterFunc(drainTime, func() {
			for _, pipe := range t.pipes {
				_ = pipe.Close()
			}
		})
		defer giveUp.Stop()
		t.draining.Wait()
	})
}

// while polls, since a process can wait only for its own children.
func while(condition func() bool, limit time.Duration) {
	deadline := time.Now().Add(limit)
	for pause := pollInterval; time.Now().Before(deadline) && condition(); pause = min(2*pause, 50*pollInterval) {
		time.Sleep(pause)
	}
}
