package bob

import (
	"strconv"
	"time"

	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

// quota counts requests in fixed windows. Each subject's window opens with its first request.
type quota struct {
	windows map[string]window
	sweepAt instant
}

type window struct {
	ends instant
	used int
}

// take counts a request, and returns the headers that tell the client where it stands. A nil limit
// lets everything through (BOB-LIMIT-4).
func (q *quota) take(limit *rateLimit, subject string, now instant) ([]provider.Field, *refusal) {
	if limit == nil {
		return nil, nil
	}
	length := time.Duration(limit.Window)
	if now >= q.sweepAt {
		q.sweep(now)
		q.sweepAt = now.add(length)
	}
	w := q.windows[subject]
	if now >= w.ends {
		w = window{ends: now.add(length)}
	}
	w.used++
	q.windows[subject] = w

	header := []provider.Field{
		{Name: "X-Ratelimit-Limit", Value: strconv.Itoa(limit.Limit)},
		{Name: "X-Ratelimit-Remaining", Value: strconv.Itoa(max(0, limit.Limit-w.used))},
		{Name: "X-Ratelimit-Reset", Value: wholeSeconds(w.ends)},
	}
	if w.used <= limit.Limit {
		return header, nil
	}
	header = append(header, provider.Field{Name: "Retry-After", Value: wholeSeconds(w.ends - now)})
	return header, errRateLimit.because("the fixtures' rateLimits allow %d of these requests in %s of sandbox time", limit.Limit, limit.Window)
}

// sweep forgets the windows that are over.
func (q *quota) sweep(now instant) {
	open := map[string]window{}
	for subject, w := range q.windows {
		if now < w.ends {
			open[subject] = w
		}
	}
	q.windows = open
}

// wholeSeconds rounds up, so that a client which waits that long is let in.
func wholeSeconds(milliseconds instant) string {
	return strconv.FormatInt((int64(milliseconds)+999)/1000, 10)
}
