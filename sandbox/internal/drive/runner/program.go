package runner

import (
	"context"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/internal/drive/process"
)

// program is the client under test, through all its restarts in one scenario.
type program struct {
	output process.Tail

	mu      sync.Mutex // held while the tree is started or crashed, so that a restart waits for the crash
	tree    *process.Tree
	crashed bool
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
		if _, crashed := p.state(); !crashed {
			return tree.Code(), restarts, nil
		}
	}
	return 0, restarts, ctx.Err()
}

func (p *program) start(command process.Command) (_ *process.Tree, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tree, err = process.Start(command)
	p.crashed = false
	return p.tree, err
}

func (p *program) state() (tree *process.Tree, crashed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tree, p.crashed
}

// crash carries out restartClient. It returns once the program is dead.
func (p *program) crash() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tree != nil {
		p.tree.Kill()
		p.crashed = true
	}
}

func (p *program) stop() {
	if tree, _ := p.state(); tree != nil {
		tree.Stop()
	}
}
