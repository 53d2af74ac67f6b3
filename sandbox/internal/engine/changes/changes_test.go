package changes

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestEachWaiterLeavesAtItsOwnConditionOrWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var signal Signal
		var count, left atomic.Int32
		ctx, cancel := context.WithCancel(t.Context())
		for goal := range int32(4) {
			go func() {
				signal.Await(ctx, func() bool { return count.Load() >= goal })
				left.Add(1)
			}()
		}
		step := func() { count.Add(1); signal.Tell() }
		for before, change := range []func(){signal.Tell, step, step, cancel} {
			change()
			synctest.Wait()
			if got := int(left.Load()); got != before+1 {
				t.Errorf("after change %d, %d waiters have left", before+1, got)
			}
		}
	})
}

// A miss would leave the bubble in deadlock, which fails the test.
func TestAChangeJustAfterTheLookIsNotMissed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var signal Signal
		looks := 0
		signal.Await(t.Context(), func() bool {
			looks++
			signal.Tell()
			return looks == 2
		})
	})
}
