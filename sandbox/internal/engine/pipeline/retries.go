package pipeline

import (
	"slices"
	"sync"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// retryKey is equal for the attempts that `commitAfter: retry` ties together.
type retryKey struct {
	route      *provider.Route
	scope, key string
}

func (x *exchange) retryKey() retryKey {
	key := retryKey{route: x.Request.Route, key: x.Request.Key}
	if x.entry.Caller != nil {
		key.scope = x.entry.Caller.Scope
	}
	return key
}

// retries holds the late work that waits for the next attempt with its key. The zero value is ready.
type retries struct {
	mu      sync.Mutex
	pending map[retryKey][]*lateWork
	waiters map[retryKey]int
}

// enqueue keeps late work until withdraw is called. If a hedged attempt already waits, it starts at once.
func (r *retries) enqueue(key retryKey, added *lateWork) (withdraw func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending == nil {
		r.pending = map[retryKey][]*lateWork{}
	}
	r.pending[key] = append(r.pending[key], added)
	if r.waiters[key] > 0 {
		added.start()
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.pending[key] = slices.DeleteFunc(r.pending[key], func(t *lateWork) bool { return t == added }); len(r.pending[key]) == 0 {
			delete(r.pending, key)
		}
	}
}

// run starts each queued work in turn, oldest first.
func (r *retries) run(key retryKey) {
	r.mu.Lock()
	pending := slices.Clone(r.pending[key])
	r.mu.Unlock()
	for _, next := range pending {
		next.start()
		<-next.yielded
	}
}

// beginWait runs the queued work, and any that is queued before stop is called.
func (r *retries) beginWait(key retryKey) (stop func()) {
	r.mu.Lock()
	if r.waiters == nil {
		r.waiters = map[retryKey]int{}
	}
	r.waiters[key]++
	r.mu.Unlock()
	r.run(key)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.waiters[key]--; r.waiters[key] == 0 {
			delete(r.waiters, key)
		}
	}
}
