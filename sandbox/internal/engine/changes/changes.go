// Package changes lets goroutines wait until some state meets a condition. Unlike with sync.Cond, a
// context can end the wait.
package changes

import (
	"context"
	"sync/atomic"
)

// Signal is ready to use, and safe for concurrent use. Telling it costs one load while no one waits.
type Signal struct {
	next atomic.Pointer[chan struct{}]
}

// Tell wakes whoever waits. Call it after the change, or under the lock that guards the state.
func (s *Signal) Tell() {
	if next := s.next.Load(); next != nil && s.next.CompareAndSwap(next, nil) {
		close(*next)
	}
}

// Await calls done now and after each Tell, until it returns true or the context ends.
func (s *Signal) Await(ctx context.Context, done func() bool) {
	for {
		// The channel comes first, so that a change just after the look at the state is not missed.
		changed := s.subscribe()
		if done() {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Signal) subscribe() <-chan struct{} {
	for {
		if next := s.next.Load(); next != nil {
			return *next
		}
		s.next.CompareAndSwap(nil, new(make(chan struct{})))
	}
}
