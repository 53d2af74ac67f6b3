package clock

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAJumpFiresInOrderWithEachTasksOwnInstant(t *testing.T) {
	c := New()
	defer c.Close()
	c.SetFrozen(true)
	start := c.Now()
	var fired []time.Duration
	record := Func(func(due time.Time) { fired = append(fired, due.Sub(start)/time.Second) })
	for i, second := range []time.Duration{7, 3, 10, 1, 11} {
		c.At(start.Add(second*time.Second), Purpose(i%2), record)
	}
	c.At(start.Add(2*time.Second), Progress, Func(func(due time.Time) { c.At(due.Add(2*time.Second), Expiry, record) }))

	if err := c.Advance(10 * time.Second); err != nil {
		t.Fatal(err)
	}
	if want := []time.Duration{1, 3, 4, 7, 10}; !slices.Equal(fired, want) {
		t.Fatalf("fired at seconds %d, want %d", fired, want)
	}
}

func TestTasksFireInRealTimeUnlessFrozen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New()
		defer c.Close()
		var fired atomic.Bool
		c.At(c.Now().Add(5*time.Second), Progress, Func(func(time.Time) { fired.Store(true) }))
		time.Sleep(4 * time.Second)
		c.SetFrozen(true)
		time.Sleep(time.Hour)
		if fired.Load() {
			t.Fatal("a task fired on a frozen clock")
		}
		c.SetFrozen(false)
		time.Sleep(time.Second)
		synctest.Wait()
		if !fired.Load() {
			t.Fatal("the task did not fire after five running seconds")
		}
	})
}

func TestNextProgressIsNeverAnExpiry(t *testing.T) {
	c := New()
	defer c.Close()
	c.SetFrozen(true)
	start := c.Now()
	for _, after := range []time.Duration{time.Second, time.Hour} {
		c.At(start.Add(after), Expiry, Func(func(time.Time) {}))
	}
	c.At(start.Add(5*time.Second), Progress, Func(func(time.Time) {}))
	if got := c.NextProgress().Sub(start); got != 5*time.Second {
		t.Errorf("the next is in %v, want 5s", got)
	}
	if err := c.Advance(5 * time.Second); err != nil || !c.NextProgress().IsZero() {
		t.Errorf("got %v and %v, want none left", err, c.NextProgress())
	}
}

func TestAdvanceStopsShortOfOverflow(t *testing.T) {
	c := New()
	defer c.Close()
	const sixtyYears = 60 * 365 * 24 * time.Hour
	if err := c.Advance(sixtyYears); err != nil {
		t.Fatal(err)
	}
	if err := c.Advance(sixtyYears); !errors.Is(err, errTooFar) {
		t.Fatalf("got %v, want errTooFar", err)
	}
}

func TestCatchUpWaitsForATaskThatAnotherGoroutineIsFiring(t *testing.T) {
	c := New()
	defer c.Close()
	var settled atomic.Bool
	started, read := make(chan struct{}), make(chan struct{})
	c.At(c.Now(), Progress, Func(func(time.Time) {
		close(started)
		select {
		case <-read:
		case <-time.After(50 * time.Millisecond): // a correct CatchUp is still waiting
		}
		settled.Store(true)
	}))
	<-started
	c.CatchUp()
	if !settled.Load() {
		t.Error("CatchUp returned before the due task had finished")
	}
	close(read)
}
