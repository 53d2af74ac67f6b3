package c2c

import (
	"slices"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// Reach implements provider.Steerable.
func (o *order) Reach(name string, at time.Time, revive bool) bool {
	defer o.scope.lock().Unlock()
	target := status(name)
	if o.status != target && (revive || slices.Contains(o.status.next(), target)) {
		o.become(target, target.firstStage(), max(at.UnixNano(), o.updatedAt))
	}
	return o.status == target
}

// Pretend implements provider.Steerable.
func (o *order) Pretend(name string, at time.Time) []provider.Webhook {
	defer o.scope.lock().Unlock()
	moved := *o
	moved.status, moved.stage, moved.updatedAt = status(name), status(name).firstStage(), at.UnixNano()
	return moved.callbacks()
}
