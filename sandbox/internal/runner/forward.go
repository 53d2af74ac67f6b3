package runner

import (
	"sync"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/namespace"
)

// skipInterval gives a client a moment between one event and the next.
const skipInterval = 20 * time.Millisecond

// fastForward skips the clock ahead whenever no request is running, until it is stopped.
func (s *stage) fastForward() (stop func()) {
	stopped := make(chan struct{})
	var skipping sync.WaitGroup
	skipping.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(skipInterval):
			}
			if in, err := s.server.Namespaces.Get(namespace.Default); err == nil && in.Journal.Idle() {
				in.Clock.SkipToProgress()
			}
		}
	})
	return func() { close(stopped); skipping.Wait() }
}
