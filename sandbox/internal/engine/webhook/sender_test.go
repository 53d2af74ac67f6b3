package webhook

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/paysandbox/paysandbox/internal/testing/testkit"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/clock"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/fault"
	"github.com/paysandbox/paysandbox/sandbox/internal/engine/journal"
	"github.com/paysandbox/paysandbox/sandbox/internal/provider"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties()
	goleak.VerifyTestMain(m)
}

// plain is a channel that signs nothing, and retries once, after a second.
type plain struct{}

func (plain) Seal(body []byte, _ time.Time, _ bool) ([]byte, http.Header) { return body, nil }
func (plain) Signed() bool                                                { return false }
func (plain) Timestamped() bool                                           { return false }
func (plain) Accepts(status int) bool                                     { return status == http.StatusOK }
func (plain) Backoff() []time.Duration                                    { return []time.Duration{time.Second} }

func newSender(t *testing.T, limit int, post func(context.Context, Request) (Answer, error)) *Sender {
	s := NewSender(Config{Clock: clock.New(), Journal: journal.New(1, 1), Faults: fault.NewSet(1, 1), Limit: limit, Post: post})
	t.Cleanup(s.config.Clock.Close)
	t.Cleanup(s.Close)
	return s
}

func (s *Sender) send(url, payment string) {
	s.Notify(&provider.API{}, provider.Webhook{URL: url, Payment: payment, Channel: plain{}, Body: func() []byte { return nil }})
}

// network never answers a URL with "slow" in it, and counts the attempts that it keeps waiting.
type network struct {
	mu      sync.Mutex
	waiting int
}

func (n *network) post(ctx context.Context, request Request) (Answer, error) {
	if !strings.Contains(request.URL, "slow") {
		return Answer{Status: http.StatusOK}, nil
	}
	n.add(1)
	defer n.add(-1)
	<-ctx.Done()
	return Answer{}, ctx.Err()
}

func (n *network) add(change int) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.waiting += change
	return n.waiting
}

func TestAReceiverHasTenSecondsAndThenAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var n network
		s := newSender(t, 10, n.post)
		s.send("http://slow", "a")
		time.Sleep(time.Minute)
		all, _ := s.All()
		got := all[0].View()
		if got.State != failed || len(got.Attempts) != 2 || got.Attempts[1].SentAt.Sub(got.Attempts[0].SentAt) != 11*time.Second {
			t.Errorf("got %+v", got)
		}
	})
}

func TestASlowReceiverHoldsUpNoOtherAndGetsFewConnections(t *testing.T) {
	for _, test := range []struct {
		slow, fast  string
		connections int
	}{
		{"http://shop/slow?order=%d", "http://shop/fast", slots(byReceiver)},
		{"http://shop/slow/%d", "http://shop:81/fast", slots(byHost)},
	} {
		synctest.Test(t, func(t *testing.T) {
			var n network
			s := newSender(t, 2000, n.post)
			for i := range 1000 {
				s.send(fmt.Sprintf(test.slow, i), strconv.Itoa(i))
			}
			s.send(test.fast, "0")
			synctest.Wait()
			if all, _ := s.All(); all[1000].State() != delivered || n.add(0) != test.connections {
				t.Errorf("%s: the other's webhook is %s, with %d attempts under way", test.slow, all[1000].State(), n.add(0))
			}
			if s.Close(); n.add(0) != 0 {
				t.Error("attempts outlived Close")
			}
		})
	}
}

func TestWhatIsDroppedLeavesTheQueues(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var n network
		s := newSender(t, 20, n.post)
		for i := range 1000 {
			s.send("http://slow", strconv.Itoa(i/2))
		}
		waiting := 0
		for _, l := range s.queues.active {
			waiting += l.waiting.Len()
		}
		if all, dropped := s.All(); len(all) != 20 || dropped != 980 || waiting != 20 {
			t.Errorf("%d kept, %d dropped, %d waiting", len(all), dropped, waiting)
		}
		time.Sleep(time.Hour)
		if all, _ := s.All(); !s.Idle() || all[19].State() != failed {
			t.Errorf("the queues are stuck: %+v", all[19].View())
		}
	})
}

func TestQueuesKeepEachPaymentInOrderAndLoseNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var all, running []*Delivery
		started, latest := map[*Delivery]bool{}, map[queueKey]ID{}
		q := queues{active: map[queueKey]*queue{}, start: func(d *Delivery) {
			if started[d] || latest[d.queueKey(byPayment)] > d.ID {
				t.Fatalf("%v started twice, after it was cancelled, or out of order", d.ID)
			}
			started[d], latest[d.queueKey(byPayment)], running = true, d.ID, append(running, d)
		}}
		finishOne := func() {
			d := running[0]
			running = running[1:]
			q.leave(d)
		}
		for _, step := range rapid.SliceOfN(rapid.IntRange(0, 9999), 150, 300).Draw(t, "steps") {
			switch {
			case step%10 == 8 && len(running) > 0:
				finishOne()
			case step%10 == 9 && len(all) > 0:
				d := all[step/10%len(all)]
				started[d] = true
				q.cancel(d)
			default:
				d := &Delivery{ID: ID(len(all))}
				d.URL, d.Payment = fmt.Sprint("http://shop/", step%11), strconv.Itoa(step%13)
				all = append(all, d)
				q.join(d)
			}
		}
		for len(running) > 0 {
			finishOne()
		}
		if len(started) != len(all) || len(q.active) != 0 {
			t.Fatalf("%d of %d had their turn, and %d queues are left", len(started), len(all), len(q.active))
		}
	})
}
