// Package clock is a namespace's time: it runs with real time, can be frozen or moved forward, and
// fires what falls due in order, from one runtime timer.
package clock

import (
	"container/heap"
	"errors"
	"sync"
	"time"
)

// maxLead keeps the clock well inside the years that Unix nanoseconds can hold.
const maxLead = 100 * 365 * 24 * time.Hour

// errTooFar refuses an advance past maxLead.
var errTooFar = errors.New("the clock cannot run more than 100 years ahead; reset the sandbox to bring it back")

// Task is work that falls due. Fire gets the instant it was due, which after a jump lies before
// Now. It may schedule more tasks, but must not call Advance, CatchUp or Close.
// A task cannot be cancelled: Fire checks whether it still has anything to do.
type Task interface {
	Fire(due time.Time)
}

// Func makes a Task of a function.
type Func func(due time.Time)

// Fire calls f.
func (f Func) Fire(due time.Time) { f(due) }

// Purpose says whether skipping ahead to a task helps a waiting client or harms it.
type Purpose int

// The purposes.
const (
	Progress Purpose = iota // a settlement or a webhook retry
	Expiry
)

// Clock is safe for concurrent use. Now and At may be called with any lock held; the other methods
// fire tasks, so the caller must hold no lock that a task takes.
type Clock struct {
	firing sync.Mutex // held while tasks fire, so that they fire one at a time

	mu       sync.Mutex
	reading  time.Time // what the clock read at the real instant `since`
	since    time.Time
	frozen   bool
	queues   [2]queue // by Purpose
	sequence uint64
	timer    *time.Timer
	closed   bool
	// taskRunning is true while a task that has left its queue may not have finished.
	taskRunning bool
}

// New returns a running clock that reads the real time.
func New() *Clock {
	now := time.Now()
	return &Clock{reading: now.UTC(), since: now}
}

// Now returns the sandbox time, in UTC.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now()
}

func (c *Clock) now() time.Time {
	if c.frozen {
		return c.reading
	}
	return c.reading.Add(time.Since(c.since))
}

// Frozen reports whether the clock stands still.
func (c *Clock) Frozen() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.frozen
}

// SetFrozen stops the clock, or lets it run on from where it stopped.
func (c *Clock) SetFrozen(frozen bool) {
	c.mu.Lock()
	c.reading, c.since, c.frozen = c.now(), time.Now(), frozen
	c.mu.Unlock()
	c.fireDue()
}

// Advance moves the clock forward. When it returns, all that fell due has happened.
func (c *Clock) Advance(by time.Duration) error {
	c.mu.Lock()
	if by > maxLead-time.Until(c.now()).Abs() {
		c.mu.Unlock()
		return errTooFar
	}
	c.reading = c.reading.Add(by)
	c.mu.Unlock()
	c.fireDue()
	return nil
}

// NextProgress returns when the next Progress task is due, or the zero time if there is none.
func (c *Clock) NextProgress() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if waiting := c.queues[Progress]; len(waiting) > 0 {
		return time.Unix(0, waiting[0].due).UTC()
	}
	return time.Time{}
}

// At schedules a task. Tasks due at one instant fire in the order they were scheduled.
// A task that is never due within the clock's reach is dropped.
func (c *Clock) At(due time.Time, purpose Purpose, task Task) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || due.Sub(c.reading) > maxLead {
		return
	}
	c.sequence++
	heap.Push(&c.queues[purpose], item{due: due.UnixNano(), sequence: c.sequence, task: task})
	if (*c.earliest())[0].sequence == c.sequence {
		c.arm()
	}
}

// CatchUp fires what is due, and waits for a task that another goroutine is firing, so that a request
// never sees state that is older than the clock. It returns the time it caught up with.
func (c *Clock) CatchUp() time.Time {
	c.mu.Lock()
	now := c.now()
	behind := c.taskRunning || c.earliest().dueBy(now)
	c.mu.Unlock()
	if behind {
		c.fireDue()
	}
	return now
}

// Close drops every task, and returns once none is firing.
func (c *Clock) Close() {
	c.mu.Lock()
	c.closed, c.queues = true, [2]queue{}
	c.mu.Unlock()
	c.fireDue()
}

func (c *Clock) fireDue() {
	c.firing.Lock()
	defer c.firing.Unlock()
	for {
		c.mu.Lock()
		next := c.earliest()
		c.taskRunning = next.dueBy(c.now())
		if !c.taskRunning {
			c.arm()
			c.mu.Unlock()
			return
		}
		first := heap.Pop(next).(item)
		c.mu.Unlock()
		first.task.Fire(time.Unix(0, first.due).UTC())
	}
}

// earliest returns the queue whose head fires first. It is empty only if both are.
func (c *Clock) earliest() *queue {
	progress, expiry := &c.queues[Progress], &c.queues[Expiry]
	if len(*progress) == 0 || len(*expiry) > 0 && (*expiry)[0].before((*progress)[0]) {
		return expiry
	}
	return progress
}

func (c *Clock) arm() {
	next := *c.earliest()
	if len(next) == 0 {
		c.stopTimer()
		return
	}
	wait := time.Duration(next[0].due - c.now().UnixNano())
	switch {
	case c.frozen && wait > 0:
		c.stopTimer()
	case c.timer == nil:
		c.timer = time.AfterFunc(wait, c.fireDue)
	default:
		c.timer.Reset(wait)
	}
}

func (c *Clock) stopTimer() {
	if c.timer != nil {
		c.timer.Stop()
	}
}
