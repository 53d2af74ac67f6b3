package fault

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/control"
)

// Firing is one rule firing on one request or webhook.
type Firing struct {
	*Rule
	id   string
	held *atomic.Int32
	// gate is taken as the rule fires, so a release just before the wait begins is not missed.
	gate *gate
}

// Hit returns the record of the firing.
func (f *Firing) Hit() control.Hit { return control.Hit{Fault: f.id, At: f.At, Do: f.Do} }

// Hold counts the caller as held by the rule until it calls leave, which it must do promptly once
// Wait has returned: a release waits for that.
func (f *Firing) Hold() (leave func()) {
	f.held.Add(1)
	entered := f.gate.enter()
	return func() {
		f.held.Add(-1)
		if entered {
			f.gate.inside.Done()
		}
	}
}

// HoldFor is Hold and Wait for a caller that has no goroutine to spare. Wake is called, perhaps twice,
// when the span of real time, unless it is zero, is over or the rule is released or removed. Leave must
// then follow promptly.
func (f *Firing) HoldFor(span time.Duration, wake func()) (leave func()) {
	left, timer, stop := f.Hold(), time.AfterFunc(cmp.Or(span, math.MaxInt64), wake), context.AfterFunc(f.gate.opened, wake)
	return func() {
		timer.Stop()
		stop()
		left()
	}
}

// Wait blocks for a span of real time, or for ever if it is zero. It ends early, and returns false,
// if the rule is released or removed or if interrupt, which may be nil, closes.
func (f *Firing) Wait(span time.Duration, interrupt <-chan struct{}) (elapsed bool) {
	var timeout <-chan time.Time
	if span > 0 {
		timer := time.NewTimer(span)
		defer timer.Stop()
		timeout = timer.C
	}
	select {
	case <-timeout:
		return true
	case <-f.gate.opened.Done():
	case <-interrupt:
	}
	return false
}

// gate is what the firings between two releases wait on. It opens once.
type gate struct {
	opened context.Context
	unlock context.CancelFunc
	mu     sync.Mutex // orders enter before open, as WaitGroup requires
	inside sync.WaitGroup
}

func newGate() *gate {
	g := &gate{}
	g.opened, g.unlock = context.WithCancel(context.Background())
	return g
}

func (g *gate) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	select {
	case <-g.opened.Done():
		return false
	default:
		g.inside.Add(1)
		return true
	}
}

func (g *gate) open() {
	g.mu.Lock()
	g.unlock()
	g.mu.Unlock()
	g.inside.Wait()
}
