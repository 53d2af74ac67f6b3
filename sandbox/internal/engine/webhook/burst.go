package webhook

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// stallTime is how long a burst waits for one more connection, beyond twice what its first took.
	// A receiver whose backlog is full, or that shakes hands with one client at a time, takes no more.
	stallTime = 200 * time.Millisecond
	// headerTime lets a receiver on a busy machine accept the connections and read the headers.
	headerTime = 100 * time.Millisecond
)

// postBurst makes the first attempt of each delivery. Those that the receiver has no room for follow
// in another wave, once it has answered.
func (s *Sender) postBurst(burst []*Delivery) (results []result) {
	for len(results) < len(burst) {
		results = append(results, s.postWave(burst[len(results):])...)
	}
	return results
}

// postWave sends all but the last byte of one delivery after another, until it has no more or a
// connection stalls. Then it sends the last bytes together.
func (s *Sender) postWave(deliveries []*Delivery) []result {
	ctx, cancel := context.WithCancelCause(s.life)
	defer cancel(nil)
	// Each step restarts the time to answer, since a receiver may serve the copies one by one.
	timeout := time.AfterFunc(AnswerTime, func() { cancel(context.DeadlineExceeded) })
	defer timeout.Stop()

	var posts sync.WaitGroup
	results, open := make([]result, len(deliveries)), make(chan struct{})
	began, patience := time.Now(), AnswerTime
	for i, d := range deliveries {
		ready, markReady := context.WithTimeout(ctx, patience)
		posts.Go(func() {
			defer markReady()
			results[i] = s.post(ctx, d, &gate{markReady, open})
			timeout.Reset(AnswerTime)
		})
		<-ready.Done()
		if ready.Err() == context.DeadlineExceeded || ctx.Err() != nil {
			deliveries = deliveries[:i+1]
			break
		}
		timeout.Reset(AnswerTime)
		if i == 0 {
			patience = stallTime + 2*time.Since(began)
		}
	}
	select {
	case <-time.After(headerTime):
	case <-ctx.Done():
	}
	close(open)
	posts.Wait()
	return results[:len(deliveries)]
}

// gate keeps one request of a burst back, until the others are ready too.
type gate struct {
	markReady func()
	open      <-chan struct{}
}

// pass returns once the gate is open, which it always is in the end.
func (g *gate) pass() {
	g.markReady()
	<-g.open
}

// gatedBody is a request's body whose last byte waits at a gate.
type gatedBody struct {
	rest  []byte
	gate  *gate
	whole atomic.Bool
}

func (b *gatedBody) Read(into []byte) (int, error) {
	part := b.rest
	switch len(part) {
	case 0:
		return 0, io.EOF
	case 1:
		b.gate.pass()
		b.whole.Store(true)
	default:
		part = part[:len(part)-1]
	}
	n := copy(into, part)
	b.rest = b.rest[n:]
	return n, nil
}
