package runner

import (
	"context"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/internal/drive/process"
)

// program is CMD or a line for the shell, through all its restarts in one scenario.
type program struct {
	output process.Tail

	mu      sync.Mutex // held while the tree is started or crashed, so that a restart waits for the crash
	tree    *process.Tree
	crashed bool
	// over is true once it has exited of its own accord.
	over bool
}

// run returns when the program has exited of its own accord, or with the context's error. Whatever
// it started runs on until stop.
func (p *program) run(ctx context.Context, command process.Command) (code, restarts int, err error) {
	command.Output = &p.output
	for ; ctx.Err() == nil; restarts++ {
		tree, err := p.start(command)
		if err != nil {
			return 0, restarts, err
		}
		select {
		case <-ctx.Done():
			return 0, restarts, ctx.Err()
		case <-tree.Exited():
		}
		if p.finish() {
			return tree.Code(), restarts, nil
		}
	}
	return 0, restarts, ctx.Err()
}

func (p *program) start(command process.Command) (_ *process.Tree, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tree, err = process.Start(command)
	p.crashed, p.over = false, false
	return p.tree, err
}

// finish follows an exit, and reports whether it was the program's own.
func (p *program) finish() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.over = !p.crashed
	return p.over
}

// crash carries out restartClient. It returns once the program is dead. What a program that is over
// has left running is killed too, unless it is to be spared: nothing would start it again.
func (p *program) crash(spare bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tree != nil && (!p.over || !spare) {
		p.tree.Kill()
		p.crashed = true
	}
}

func (p *program) stop() {
	p.mu.Lock()
	tree := p.tree
	p.mu.Unlock()
	if tree != nil {
		tree.Stop()
	}
}
