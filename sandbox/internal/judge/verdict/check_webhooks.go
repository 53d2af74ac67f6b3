package verdict

import (
	"github.com/paysandbox/paysandbox/sandbox/control"
	"github.com/paysandbox/paysandbox/sandbox/internal/judge/history"
)

// acceptedBadWebhooks finds the forged and stale copies that got a 2xx.
func acceptedBadWebhooks(h *history.History) (facts []fact) {
	for _, d := range h.Deliveries {
		if d.Invalid && d.Accepted() {
			facts = append(facts, fact{tell: func() control.Finding { return tellAccepted(d) }})
		}
	}
	return facts
}

// refusedGoodWebhooks finds the valid webhooks that never got a 2xx. A receiver that is merely down
// has until the last retry to come back.
func refusedGoodWebhooks(h *history.History) (facts []fact) {
	for _, d := range h.Deliveries {
		if !d.Invalid && !d.Accepted() && !h.Ignores(d.Payment) && (d.Reached() || !d.Pending && len(d.Answers) > 0) {
			facts = append(facts, fact{tell: func() control.Finding { return tellRefused(d) }})
		}
	}
	return facts
}
